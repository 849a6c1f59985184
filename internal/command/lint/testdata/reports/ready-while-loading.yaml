# https://github.com/OT-CONTAINER-KIT/redis-operator/issues/1567
# redis-cli exits with 0 on LOADING.
# Explained by: exec-weak-check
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
          image: redis
          readinessProbe: {exec: {command: [sh, -c, 'redis-cli -h $(hostname) -p 6379 ping']}, timeoutSeconds: 5}
