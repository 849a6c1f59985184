apiVersion: operator.victoriametrics.com/v1beta1
kind: VMSingle
metadata:
  name: demo
spec:
  port: "9000"
  extraArgs: {http.pathPrefix: /vm}
  readinessProbe: {httpGet: {httpHeaders: [{name: A, value: b}]}, timeoutSeconds: 9}
  livenessProbe: {periodSeconds: 9}
  startupProbe: {failureThreshold: 100}
---
# What the operator made.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vmsingle-demo
  ownerReferences: [{apiVersion: operator.victoriametrics.com/v1beta1, kind: VMSingle, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: monitoring, app.kubernetes.io/instance: demo, app.kubernetes.io/name: vmsingle, managed-by: vm-operator}}
    spec:
      containers:
        - name: vmsingle
          image: example.com/app
          ports: [{name: http, containerPort: 9000}]
          readinessProbe: {httpGet: {path: /vm/health, port: 9000, scheme: HTTP, httpHeaders: [{name: A, value: b}]}, timeoutSeconds: 9, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
          startupProbe: {tcpSocket: {port: 9000}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 100}
