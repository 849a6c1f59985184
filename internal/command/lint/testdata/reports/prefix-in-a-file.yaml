# https://github.com/bitnami/charts/issues/16995
# A configuration file moves the management API.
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
          image: rabbitmq
          volumeMounts: [{name: files, mountPath: /etc/rabbitmq}]
          livenessProbe:
            exec: {command: [curl, -f, '127.0.0.1:15672/api/health/checks/virtual-hosts']}
            timeoutSeconds: 20
---
apiVersion: v1
kind: ConfigMap
metadata: {name: files}
data:
  rabbitmq.conf: |
    management.path_prefix = /rabbitmq/
