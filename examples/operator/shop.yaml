apiVersion: example.probesmith.dev/v1
kind: Shop
metadata:
  name: demo
spec:
  image: example.com/shop:1
  frontend:
    livenessProbe:
      grpc: {}          # evicts the TCP handler, and inherits its port
  cache:
    livenessProbe:
      timeoutSeconds: 8 # the other numbers keep the operator's defaults
  cacheStartSeconds: 600
