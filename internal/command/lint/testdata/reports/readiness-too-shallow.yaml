# https://github.com/8gears/n8n-helm-chart/issues/308
# Readiness asks an endpoint that stays 200 without the database.
# Explained by: nothing
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  selector: {matchLabels: {app: app}}
  template:
    metadata:
      labels: {app: app}
    spec:
      containers:
        - name: app
          image: n8n
          env: [{name: DB_POSTGRESDB_HOST, value: db}]
          livenessProbe: {httpGet: {path: /healthz, port: 5678}, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /healthz, port: 5678}, timeoutSeconds: 5}
