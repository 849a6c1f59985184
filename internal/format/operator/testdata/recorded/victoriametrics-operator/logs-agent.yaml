apiVersion: operator.victoriametrics.com/v1
kind: VLAgent
metadata:
  name: demo
spec:
  remoteWrite: [{url: "http://127.0.0.1:1/write"}]
---
# What the operator made.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: vlagent-demo
  ownerReferences: [{apiVersion: operator.victoriametrics.com/v1, kind: VLAgent, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: monitoring, app.kubernetes.io/instance: demo, app.kubernetes.io/name: vlagent, managed-by: vm-operator}}
    spec:
      containers:
        - name: vlagent
          image: example.com/app
          ports: [{name: http, containerPort: 9429}]
          livenessProbe: {httpGet: {path: /health, port: 9429, scheme: HTTP}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
          readinessProbe: {httpGet: {path: /health, port: 9429, scheme: HTTP}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
