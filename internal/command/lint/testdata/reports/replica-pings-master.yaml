# https://github.com/helm/charts/issues/18772
# Replicas restart when their master is down.
# Explained by: liveness-dependency
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  selector: {matchLabels: {app: app}}
  template:
    metadata:
      labels: {app: app}
    spec:
      volumes: [{name: files, configMap: {name: files, defaultMode: 0755}}]
      containers:
        - name: app
          image: redis
          env: [{name: MASTER_HOST, value: redis-master-0.redis}]
          volumeMounts: [{name: files, mountPath: /health}]
          livenessProbe: {exec: {command: [sh, -c, /health/both.sh]}, timeoutSeconds: 5}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: files}
data:
  both.sh: |
    set -e
    "$(dirname "$0")/ping.sh" localhost
    "$(dirname "$0")/ping.sh" "$MASTER_HOST"
  ping.sh: |
    test "$(redis-cli -h "$1" ping)" = PONG
