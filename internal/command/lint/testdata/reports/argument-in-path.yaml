# https://github.com/kubernetes/kubernetes/issues/76453
# A script's path and its argument are one word.
# Explained by: exec-cannot-pass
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
          image: worker
          livenessProbe: {exec: {command: [/bin/sh, /checks/workers.sh mail]}, timeoutSeconds: 5}
