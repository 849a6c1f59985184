# Written by: patch --set readiness.timeoutSeconds=12 default.yaml
apiVersion: elasticsearch.k8s.elastic.co/v1
kind: Elasticsearch
metadata:
  name: demo
spec:
  version: 9.1.0
  nodeSets: [{name: default, count: 1, podTemplate: {spec: {containers: [{name: elasticsearch, readinessProbe: {exec: {command: [bash, -c, /mnt/elastic-internal/scripts/readiness-port-script.sh]}, initialDelaySeconds: 10, periodSeconds: 5, timeoutSeconds: 12}}]}}}]
---
# What the operator made.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: demo-es-default
  ownerReferences: [{apiVersion: elasticsearch.k8s.elastic.co/v1, kind: Elasticsearch, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {common.k8s.elastic.co/type: elasticsearch, eck.k8s.elastic.co/watched: 'true', elasticsearch.k8s.elastic.co/cluster-name: demo, elasticsearch.k8s.elastic.co/http-scheme: https, elasticsearch.k8s.elastic.co/statefulset-name: demo-es-default}}
    spec:
      containers:
        - name: elasticsearch
          image: example.com/app
          ports: [{name: https, containerPort: 9200}, {name: transport, containerPort: 9300}]
          readinessProbe: {exec: {command: [bash, -c, /mnt/elastic-internal/scripts/readiness-port-script.sh]}, initialDelaySeconds: 10, timeoutSeconds: 12, periodSeconds: 5, successThreshold: 1, failureThreshold: 3}
