# https://github.com/adobe/cluster-registry/pull/83
# The health server and the probes have different defaults.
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
          image: cluster-registry-client
          args: ['--health-probe-bind-address=:8081']
          readinessProbe: {httpGet: {path: /readyz, port: 9091}, timeoutSeconds: 5}
