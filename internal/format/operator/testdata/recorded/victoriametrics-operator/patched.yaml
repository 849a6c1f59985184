# Written by: patch --set readiness.timeoutSeconds=12 default.yaml
apiVersion: operator.victoriametrics.com/v1beta1
kind: VMSingle
metadata:
  name: demo
spec:
  retentionPeriod: "1"
  readinessProbe:
    timeoutSeconds: 12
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
          ports: [{name: http, containerPort: 8429}]
          readinessProbe: {httpGet: {path: /health, port: 8429, scheme: HTTP}, timeoutSeconds: 12, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
