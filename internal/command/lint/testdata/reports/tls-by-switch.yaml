# https://github.com/fleetdm/fleet/issues/6424
# TLS is switched on, and the probes stay with HTTP.
# Explained by: scheme-mismatch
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
          image: fleetdm/fleet
          env: [{name: FLEET_SERVER_TLS, value: 'true'}]
          ports: [{containerPort: 8080}]
          readinessProbe: {httpGet: {path: /healthz, port: 8080}, timeoutSeconds: 5}
