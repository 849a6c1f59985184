apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
    spec:
      containers:
        - name: web
          image: example.com/shop:1
          livenessProbe:
            tcpSocket:
              port: "8080"
            initialDelaySeconds: 30
            timeoutSeconds: 5
