# Written by: patch --set liveness.timeoutSeconds=7 default.yaml
apiVersion: redis.redis.opstreelabs.in/v1beta2
kind: Redis
metadata:
  name: demo
spec:
  kubernetesConfig: {image: "redis:7"}
  livenessProbe: {timeoutSeconds: 7}
---
# What the operator made.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: demo
  ownerReferences: [{apiVersion: redis.redis.opstreelabs.in/v1beta2, kind: Redis, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app: demo, redis_setup_type: standalone, role: standalone}}
    spec:
      containers:
        - name: demo
          image: example.com/app
          livenessProbe: {exec: {command: [sh, -ec, 'if [ -n "${REDISCLI_AUTH:-}" ]; then REDISCLI_AUTH="$(printf %s "$REDISCLI_AUTH" | tr -d ''\r\n'')"; export REDISCLI_AUTH; fi

        RESP="$(redis-cli -h $(hostname) -p ${REDIS_PORT} ping)"

        [ "$RESP" = "PONG" ]']}, timeoutSeconds: 7, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
          readinessProbe: {exec: {command: [sh, -ec, 'if [ -n "${REDISCLI_AUTH:-}" ]; then REDISCLI_AUTH="$(printf %s "$REDISCLI_AUTH" | tr -d ''\r\n'')"; export REDISCLI_AUTH; fi

        RESP="$(redis-cli -h $(hostname) -p ${REDIS_PORT} ping)"

        [ "$RESP" = "PONG" ]']}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
