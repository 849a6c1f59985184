apiVersion: redis.redis.opstreelabs.in/v1beta2
kind: RedisReplication
metadata:
  name: demo
spec:
  kubernetesConfig: {image: "redis:7"}
  clusterSize: 2
  livenessProbe: {tcpSocket: {port: 6379}, periodSeconds: 9}
---
# What the operator made.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: demo
  ownerReferences: [{apiVersion: redis.redis.opstreelabs.in/v1beta2, kind: RedisReplication, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app: demo, redis_setup_type: replication, role: replication}}
    spec:
      containers:
        - name: demo
          image: example.com/app
          livenessProbe: {tcpSocket: {port: 6379}, timeoutSeconds: 1, periodSeconds: 9, successThreshold: 1, failureThreshold: 3}
          readinessProbe: {exec: {command: [sh, -ec, 'if [ -n "${REDISCLI_AUTH:-}" ]; then REDISCLI_AUTH="$(printf %s "$REDISCLI_AUTH" | tr -d ''\r\n'')"; export REDISCLI_AUTH; fi

        RESP="$(redis-cli -h $(hostname) -p ${REDIS_PORT} ping)"

        [ "$RESP" = "PONG" ]']}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
