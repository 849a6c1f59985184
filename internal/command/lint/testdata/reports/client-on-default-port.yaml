# https://github.com/helm/charts/issues/9521
# The server's port is changed, and its client asks the default.
# Explained by: port-mismatch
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
          image: consul
          command: [consul, agent, -http-port=18500]
          livenessProbe: {exec: {command: [consul, members]}, timeoutSeconds: 5}
