# Written by: patch --workload demo-masters --set readiness.initialDelaySeconds=90 customised.yaml
apiVersion: opensearch.org/v1
kind: OpenSearchCluster
metadata:
  name: demo
spec:
  general: {serviceName: demo, version: 3.1.0, httpPort: 9201}
  security: {tls: {http: {generate: true}, transport: {generate: true}}}
  dashboards: {enable: true, version: 3.1.0, replicas: 1, basePath: /os}
  nodePools:
    - {component: masters, replicas: 1, roles: [cluster_manager, data], persistence: {emptyDir: {}}, probes: {readiness: {initialDelaySeconds: 90}}}
    - {component: data, replicas: 1, roles: [cluster_manager, data], persistence: {emptyDir: {}}, probes: {liveness: {periodSeconds: 9, timeoutSeconds: 0}, readiness: {command: [ready], failureThreshold: 2}}}
---
# What the operator made.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: demo-data
  ownerReferences: [{apiVersion: opensearch.org/v1, kind: OpenSearchCluster, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {opensearch.org/opensearch-cluster: demo, opensearch.org/opensearch-nodepool: data, opensearch.role: cluster_manager}}
    spec:
      containers:
        - name: opensearch
          image: example.com/app
          ports: [{name: http, containerPort: 9201}, {name: transport, containerPort: 9300}]
          livenessProbe: {tcpSocket: {port: 9201}, initialDelaySeconds: 10, timeoutSeconds: 5, periodSeconds: 9, successThreshold: 1, failureThreshold: 10}
          readinessProbe: {exec: {command: [ready]}, initialDelaySeconds: 60, timeoutSeconds: 30, periodSeconds: 30, successThreshold: 1, failureThreshold: 2}
          startupProbe: {exec: {command: [/bin/bash, -c, 'curl -k -u "$(cat /mnt/admin-credentials/username):$(cat /mnt/admin-credentials/password)" --silent --fail ''https://localhost:9201''']}, initialDelaySeconds: 10, timeoutSeconds: 30, periodSeconds: 30, successThreshold: 1, failureThreshold: 10}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: demo-masters
  ownerReferences: [{apiVersion: opensearch.org/v1, kind: OpenSearchCluster, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {opensearch.org/opensearch-cluster: demo, opensearch.org/opensearch-nodepool: masters, opensearch.role: cluster_manager}}
    spec:
      containers:
        - name: opensearch
          image: example.com/app
          ports: [{name: http, containerPort: 9201}, {name: transport, containerPort: 9300}]
          livenessProbe: {tcpSocket: {port: 9201}, initialDelaySeconds: 10, timeoutSeconds: 5, periodSeconds: 20, successThreshold: 1, failureThreshold: 10}
          readinessProbe: {exec: {command: [/bin/bash, -c, 'curl -k -u "$(cat /mnt/admin-credentials/username):$(cat /mnt/admin-credentials/password)" --silent --fail ''https://localhost:9201''']}, initialDelaySeconds: 90, timeoutSeconds: 30, periodSeconds: 30, successThreshold: 1, failureThreshold: 5}
          startupProbe: {exec: {command: [/bin/bash, -c, 'curl -k -u "$(cat /mnt/admin-credentials/username):$(cat /mnt/admin-credentials/password)" --silent --fail ''https://localhost:9201''']}, initialDelaySeconds: 10, timeoutSeconds: 30, periodSeconds: 30, successThreshold: 1, failureThreshold: 10}
