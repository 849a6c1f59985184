apiVersion: apps/v1
kind: Deployment
metadata:
  name: pay
spec:
  selector:
    matchLabels: {app: pay}
  template:
    metadata:
      labels: {app: pay}
    spec:
      containers:
        - name: app
          image: example.com/pay:1.4
          livenessProbe:
            httpGet:
              path: /healthz
              port: 8080
            initialDelaySeconds: ${START_SECONDS:=30}
            timeoutSeconds: 2
