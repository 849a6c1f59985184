# Written by: patch --workload demo-es-hot -c elasticsearch --set readiness.failureThreshold=6 --set startup.from=readiness --set startup.budgetSeconds=600 customised.yaml
apiVersion: elasticsearch.k8s.elastic.co/v1
kind: Elasticsearch
metadata:
  name: demo
spec:
  version: 7.17.20
  http: {tls: {selfSignedCertificate: {disabled: true}}}
  nodeSets:
    - {name: hot, count: 1, podTemplate: {spec: {containers: [{name: elasticsearch, readinessProbe: {exec: {command: [bash, -c, /mnt/elastic-internal/scripts/readiness-probe-script.sh]}, initialDelaySeconds: 10, periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 6}, startupProbe: {exec: {command: [bash, -c, /mnt/elastic-internal/scripts/readiness-probe-script.sh]}, timeoutSeconds: 5, failureThreshold: 61}}]}}}
    - name: warm
      count: 1
      podTemplate:
        spec:
          containers:
            - name: elasticsearch
              readinessProbe: {tcpSocket: {port: http}, periodSeconds: 7}
              livenessProbe: {tcpSocket: {port: 9300}, failureThreshold: 30}
---
# What the operator made.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: demo-es-hot
  ownerReferences: [{apiVersion: elasticsearch.k8s.elastic.co/v1, kind: Elasticsearch, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {common.k8s.elastic.co/type: elasticsearch, eck.k8s.elastic.co/watched: 'true', elasticsearch.k8s.elastic.co/cluster-name: demo, elasticsearch.k8s.elastic.co/http-scheme: http, elasticsearch.k8s.elastic.co/statefulset-name: demo-es-hot}}
    spec:
      containers:
        - name: elasticsearch
          image: example.com/app
          ports: [{name: http, containerPort: 9200}, {name: transport, containerPort: 9300}]
          readinessProbe: {exec: {command: [bash, -c, /mnt/elastic-internal/scripts/readiness-probe-script.sh]}, initialDelaySeconds: 10, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 6}
          startupProbe: {exec: {command: [bash, -c, /mnt/elastic-internal/scripts/readiness-probe-script.sh]}, timeoutSeconds: 5, periodSeconds: 10, successThreshold: 1, failureThreshold: 61}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: demo-es-warm
  ownerReferences: [{apiVersion: elasticsearch.k8s.elastic.co/v1, kind: Elasticsearch, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {common.k8s.elastic.co/type: elasticsearch, eck.k8s.elastic.co/watched: 'true', elasticsearch.k8s.elastic.co/cluster-name: demo, elasticsearch.k8s.elastic.co/http-scheme: http, elasticsearch.k8s.elastic.co/statefulset-name: demo-es-warm}}
    spec:
      containers:
        - name: elasticsearch
          image: example.com/app
          ports: [{name: http, containerPort: 9200}, {name: transport, containerPort: 9300}]
          livenessProbe: {tcpSocket: {port: 9300}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 30}
          readinessProbe: {tcpSocket: {port: http}, timeoutSeconds: 1, periodSeconds: 7, successThreshold: 1, failureThreshold: 3}
