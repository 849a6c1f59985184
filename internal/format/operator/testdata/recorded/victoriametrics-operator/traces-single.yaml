apiVersion: operator.victoriametrics.com/v1
kind: VTSingle
metadata:
  name: demo
spec:
  retentionPeriod: "1"
---
# What the operator made.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vtsingle-demo
  ownerReferences: [{apiVersion: operator.victoriametrics.com/v1, kind: VTSingle, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: monitoring, app.kubernetes.io/instance: demo, app.kubernetes.io/name: vtsingle, managed-by: vm-operator}}
    spec:
      containers:
        - name: vtsingle
          image: example.com/app
          ports: [{name: http, containerPort: 10428}]
          readinessProbe: {httpGet: {path: /health, port: 10428, scheme: HTTP}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
