# https://github.com/super-productivity/super-productivity/issues/9599
# Liveness shares an endpoint that queries the database.
# Explained by: liveness-equals-readiness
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
          image: supersync
          env: [{name: DATABASE_URL, valueFrom: {secretKeyRef: {name: db, key: url}}}]
          livenessProbe: {httpGet: {path: /health, port: 1900}, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /health, port: 1900}, timeoutSeconds: 5}
