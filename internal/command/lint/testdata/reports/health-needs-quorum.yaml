# https://github.com/clastix/kamaji/issues/110
# Members restart while there is no leader.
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
          image: quay.io/coreos/etcd:v3.5.4
          livenessProbe: {httpGet: {path: /health, port: 2381}, timeoutSeconds: 5}
