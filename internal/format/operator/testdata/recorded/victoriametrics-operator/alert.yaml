apiVersion: operator.victoriametrics.com/v1beta1
kind: VMAlert
metadata:
  name: demo
spec:
  datasource: {url: "http://127.0.0.1:1"}
  notifier: {url: "http://127.0.0.1:1"}
  selectAllByDefault: true
---
# What the operator made.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vmalert-demo
  ownerReferences: [{apiVersion: operator.victoriametrics.com/v1beta1, kind: VMAlert, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: monitoring, app.kubernetes.io/instance: demo, app.kubernetes.io/name: vmalert, managed-by: vm-operator}}
    spec:
      containers:
        - name: vmalert
          image: example.com/app
          ports: [{name: http, containerPort: 8080}]
          livenessProbe: {httpGet: {path: /health, port: 8080, scheme: HTTP}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
          readinessProbe: {httpGet: {path: /health, port: 8080, scheme: HTTP}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
        - name: config-reloader
          image: example.com/app
          ports: [{name: reloader-http, containerPort: 8435}]
          livenessProbe: {httpGet: {path: /health, port: 8435, scheme: HTTP}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
          readinessProbe: {httpGet: {path: /health, port: 8435, scheme: HTTP}, initialDelaySeconds: 5, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
