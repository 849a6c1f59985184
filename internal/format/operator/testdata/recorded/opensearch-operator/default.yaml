apiVersion: opensearch.org/v1
kind: OpenSearchCluster
metadata:
  name: demo
spec:
  general: {serviceName: demo, version: 3.1.0}
  nodePools:
    - {component: nodes, replicas: 1, roles: [cluster_manager, data], persistence: {emptyDir: {}}}
---
# What the operator made.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: demo-nodes
  ownerReferences: [{apiVersion: opensearch.org/v1, kind: OpenSearchCluster, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {opensearch.org/opensearch-cluster: demo, opensearch.org/opensearch-nodepool: nodes, opensearch.role: cluster_manager}}
    spec:
      containers:
        - name: opensearch
          image: example.com/app
          ports: [{name: http, containerPort: 9200}, {name: transport, containerPort: 9300}]
          livenessProbe: {tcpSocket: {port: 9200}, initialDelaySeconds: 10, timeoutSeconds: 5, periodSeconds: 20, successThreshold: 1, failureThreshold: 10}
          readinessProbe: {exec: {command: [/bin/bash, -c, 'curl -k -u "$(cat /mnt/admin-credentials/username):$(cat /mnt/admin-credentials/password)" --silent --fail ''http://localhost:9200''']}, initialDelaySeconds: 60, timeoutSeconds: 30, periodSeconds: 30, successThreshold: 1, failureThreshold: 5}
          startupProbe: {exec: {command: [/bin/bash, -c, 'curl -k -u "$(cat /mnt/admin-credentials/username):$(cat /mnt/admin-credentials/password)" --silent --fail ''http://localhost:9200''']}, initialDelaySeconds: 10, timeoutSeconds: 30, periodSeconds: 30, successThreshold: 1, failureThreshold: 10}
