web:
  image: example.com/shop:1.4
  health:
    httpGet:
      path: /healthz
      port: 8080
    initialDelaySeconds: 30
    timeoutSeconds: 1
