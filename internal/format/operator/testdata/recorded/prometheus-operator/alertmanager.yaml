apiVersion: monitoring.coreos.com/v1
kind: Alertmanager
metadata:
  name: demo
spec:
  portName: http
  routePrefix: /am
  web: {tlsConfig: {cert: {secret: {name: tls, key: tls.crt}}, keySecret: {name: tls, key: tls.key}}}
---
# What the operator made.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: alertmanager-demo
  ownerReferences: [{apiVersion: monitoring.coreos.com/v1, kind: Alertmanager, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {alertmanager: demo, app.kubernetes.io/instance: demo, app.kubernetes.io/managed-by: prometheus-operator, app.kubernetes.io/name: alertmanager}}
    spec:
      containers:
        - name: alertmanager
          image: example.com/app
          ports: [{name: http, containerPort: 9093}, {name: mesh-tcp, containerPort: 9094}, {name: mesh-udp, containerPort: 9094}]
          livenessProbe: {httpGet: {path: /am/-/healthy, port: http, scheme: HTTPS}, timeoutSeconds: 3, periodSeconds: 10, successThreshold: 1, failureThreshold: 10}
          readinessProbe: {httpGet: {path: /am/-/ready, port: http, scheme: HTTPS}, initialDelaySeconds: 3, timeoutSeconds: 3, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
        - name: config-reloader
          image: example.com/app
          ports: [{name: reloader-web, containerPort: 8080}]
