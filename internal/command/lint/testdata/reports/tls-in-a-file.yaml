# https://github.com/TwiN/helm-charts/issues/45
# A configuration file switches TLS on.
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
      volumes: [{name: files, configMap: {name: files}}]
      containers:
        - name: app
          image: gatus
          volumeMounts: [{name: files, mountPath: /config}]
          readinessProbe: {httpGet: {path: /health, port: 8080}, timeoutSeconds: 5}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: files}
data:
  config.yaml: |
    web:
      tls: {certificate-file: /tls/tls.crt, private-key-file: /tls/tls.key}
