# Written by: patch --set readiness.httpGet.path=/healthz customised.yaml
apiVersion: grafana.integreatly.org/v1beta1
kind: Grafana
metadata:
  name: demo
spec:
  config: {server: {http_port: "3100"}}
  deployment:
    spec:
      template:
        spec:
          containers:
            - name: grafana
              readinessProbe: {httpGet: {path: /healthz, port: 3100}, failureThreshold: 5, timeoutSeconds: 0}
              livenessProbe: {tcpSocket: {port: grafana-http}}
---
# What the operator made.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: demo-deployment
  ownerReferences: [{apiVersion: grafana.integreatly.org/v1beta1, kind: Grafana, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app: demo}}
    spec:
      containers:
        - name: grafana
          image: example.com/app
          ports: [{name: grafana-http, containerPort: 3100}, {name: grafana-alert, containerPort: 9094}]
          livenessProbe: {tcpSocket: {port: grafana-http}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
          readinessProbe: {httpGet: {path: /healthz, port: 3100, scheme: HTTP}, timeoutSeconds: 3, periodSeconds: 10, successThreshold: 1, failureThreshold: 5}
