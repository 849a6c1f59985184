# https://github.com/Apicurio/apicurio-registry-operator/issues/215
# The liveness endpoint itself fails while the database is down.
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
          image: apicurio-registry
          env: [{name: REGISTRY_DATASOURCE_URL, value: 'jdbc:postgresql://db/registry'}]
          livenessProbe: {httpGet: {path: /health/live, port: 8080}, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /health/ready, port: 8080}, timeoutSeconds: 5}
