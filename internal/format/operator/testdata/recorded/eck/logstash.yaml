apiVersion: logstash.k8s.elastic.co/v1alpha1
kind: Logstash
metadata:
  name: demo
spec:
  version: 9.1.0
  count: 1
---
# What the operator made.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: demo-ls
  ownerReferences: [{apiVersion: logstash.k8s.elastic.co/v1alpha1, kind: Logstash, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {common.k8s.elastic.co/type: logstash, logstash.k8s.elastic.co/name: demo, logstash.k8s.elastic.co/statefulset-name: demo-ls}}
    spec:
      containers:
        - name: logstash
          image: example.com/app
          ports: [{name: http, containerPort: 9600}]
          readinessProbe: {httpGet: {path: /, port: 9600, scheme: HTTPS}, initialDelaySeconds: 30, timeoutSeconds: 5, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
