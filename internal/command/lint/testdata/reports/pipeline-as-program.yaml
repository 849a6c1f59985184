# https://github.com/SQLJames/factorio-server-charts/pull/26
# A pipeline is given as the name of a program.
# Explained by: exec-one-string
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
          image: factorio
          livenessProbe: {exec: {command: [/bin/ps aux | /bin/grep factorio]}, timeoutSeconds: 5}
