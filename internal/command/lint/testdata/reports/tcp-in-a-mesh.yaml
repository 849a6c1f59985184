# https://github.com/linkerd/linkerd2/issues/7777
# A TCP probe passes although nothing listens.
# Explained by: mesh-tcp-probe
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  selector: {matchLabels: {app: app}}
  template:
    metadata:
      labels: {app: app}
      annotations: {linkerd.io/inject: enabled}
    spec:
      containers:
        - name: app
          image: busybox
          livenessProbe: {tcpSocket: {port: 8080}}
