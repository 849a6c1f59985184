apiVersion: operator.victoriametrics.com/v1beta1
kind: VMAlertmanager
metadata:
  name: demo
spec:
  routePrefix: /am
  portName: http
---
# What the operator made.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: vmalertmanager-demo
  ownerReferences: [{apiVersion: operator.victoriametrics.com/v1beta1, kind: VMAlertmanager, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: monitoring, app.kubernetes.io/instance: demo, app.kubernetes.io/name: vmalertmanager, managed-by: vm-operator}}
    spec:
      containers:
        - name: alertmanager
          image: example.com/app
          ports: [{name: http, containerPort: 9093}, {name: mesh-tcp, containerPort: 9094}, {name: mesh-udp, containerPort: 9094}]
          livenessProbe: {httpGet: {path: /am/-/healthy, port: http, scheme: HTTP}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
          readinessProbe: {httpGet: {path: /am/-/healthy, port: http, scheme: HTTP}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
        - name: config-reloader
          image: example.com/app
          ports: [{name: reloader-http, containerPort: 8435}]
          livenessProbe: {httpGet: {path: /health, port: 8435, scheme: HTTP}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
          readinessProbe: {httpGet: {path: /health, port: 8435, scheme: HTTP}, initialDelaySeconds: 5, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
