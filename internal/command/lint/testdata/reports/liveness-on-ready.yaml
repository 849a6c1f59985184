# https://github.com/grafana/loki/issues/24396
# Liveness asks /ready, which fails while the log is replayed.
# Explained by: liveness-deep-path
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
          image: grafana/loki
          livenessProbe: {httpGet: {path: /ready, port: 3100}, timeoutSeconds: 5}
