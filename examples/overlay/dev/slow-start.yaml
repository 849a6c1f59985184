apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      containers:
        - name: app
          livenessProbe:
            initialDelaySeconds: 90 # debug builds start slowly
