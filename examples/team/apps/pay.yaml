apiVersion: apps/v1
kind: Deployment
metadata: {name: pay}
spec:
  selector: {matchLabels: {app: pay}}
  template:
    metadata: {labels: {app: pay}}
    spec:
      containers:
        - name: api
          image: example.com/pay:1
          livenessProbe:
            grpc: {port: 7000}
            timeoutSeconds: 2
