apiVersion: apm.k8s.elastic.co/v1
kind: ApmServer
metadata:
  name: demo
spec:
  version: 9.1.0
  count: 1
---
# What the operator made.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: demo-apm-server
  ownerReferences: [{apiVersion: apm.k8s.elastic.co/v1, kind: ApmServer, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {apm.k8s.elastic.co/name: demo, common.k8s.elastic.co/type: apm-server}}
    spec:
      containers:
        - name: apm-server
          image: example.com/app
          ports: [{name: https, containerPort: 8200}]
          readinessProbe: {httpGet: {path: /, port: 8200, scheme: HTTPS}, initialDelaySeconds: 10, timeoutSeconds: 5, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
