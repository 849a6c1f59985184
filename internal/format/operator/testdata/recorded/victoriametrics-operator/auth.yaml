apiVersion: operator.victoriametrics.com/v1beta1
kind: VMAuth
metadata:
  name: demo
spec:
  selectAllByDefault: true
  internalListenPort: "8426"
---
# What the operator made.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vmauth-demo
  ownerReferences: [{apiVersion: operator.victoriametrics.com/v1beta1, kind: VMAuth, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: monitoring, app.kubernetes.io/instance: demo, app.kubernetes.io/name: vmauth, managed-by: vm-operator}}
    spec:
      containers:
        - name: vmauth
          image: example.com/app
          ports: [{name: http, containerPort: 8427}, {name: internal, containerPort: 8426}]
          livenessProbe: {httpGet: {path: /health, port: 8426, scheme: HTTP}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
          readinessProbe: {httpGet: {path: /health, port: 8426, scheme: HTTP}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
        - name: config-reloader
          image: example.com/app
          ports: [{name: reloader-http, containerPort: 8435}]
          livenessProbe: {httpGet: {path: /health, port: 8435, scheme: HTTP}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
          readinessProbe: {httpGet: {path: /health, port: 8435, scheme: HTTP}, initialDelaySeconds: 5, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
