# https://github.com/quarkusio/quarkus/issues/6833
# The root path moves the health endpoint. The report sets it in a file inside the image.
# Explained by: path-mismatch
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
          image: app
          env: [{name: QUARKUS_HTTP_ROOT_PATH, value: /api}]
          livenessProbe: {httpGet: {path: /health/live, port: 8080}, timeoutSeconds: 5}
