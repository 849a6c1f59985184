# Written by: patch --set readiness.failureThreshold=4 --set startup.from=readiness --set startup.budgetSeconds=300 default.yaml
apiVersion: grafana.integreatly.org/v1beta1
kind: Grafana
metadata:
  name: demo
spec:
  config: {log: {mode: console}}
  deployment:
    spec:
      template:
        spec:
          containers:
            - name: grafana
              readinessProbe:
                failureThreshold: 4
              startupProbe:
                httpGet:
                  path: /api/health
                  port: 3000
                timeoutSeconds: 3
                failureThreshold: 31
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
          ports: [{name: grafana-http, containerPort: 3000}, {name: grafana-alert, containerPort: 9094}]
          readinessProbe: {httpGet: {path: /api/health, port: 3000, scheme: HTTP}, timeoutSeconds: 3, periodSeconds: 10, successThreshold: 1, failureThreshold: 4}
          startupProbe: {httpGet: {path: /api/health, port: 3000, scheme: HTTP}, timeoutSeconds: 3, periodSeconds: 10, successThreshold: 1, failureThreshold: 31}
