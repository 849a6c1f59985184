apiVersion: redis.redis.opstreelabs.in/v1beta2
kind: RedisCluster
metadata:
  name: demo
spec:
  kubernetesConfig: {image: "redis:7"}
  clusterSize: 3
  redisLeader: {readinessProbe: {timeoutSeconds: 4}}
---
# What the operator made.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: demo-follower
  ownerReferences: [{apiVersion: redis.redis.opstreelabs.in/v1beta2, kind: RedisCluster, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app: demo-follower, cluster: demo, redis_setup_type: cluster, role: follower}}
    spec:
      containers:
        - name: demo-follower
          image: example.com/app
          livenessProbe: {exec: {command: [sh, -ec, 'if [ -n "${REDISCLI_AUTH:-}" ]; then REDISCLI_AUTH="$(printf %s "$REDISCLI_AUTH" | tr -d ''\r\n'')"; export REDISCLI_AUTH; fi

        RESP="$(redis-cli -h $(hostname) -p ${REDIS_PORT} ping)"

        [ "$RESP" = "PONG" ]']}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
          readinessProbe: {exec: {command: [sh, -ec, 'if [ -n "${REDISCLI_AUTH:-}" ]; then REDISCLI_AUTH="$(printf %s "$REDISCLI_AUTH" | tr -d ''\r\n'')"; export REDISCLI_AUTH; fi

        RESP="$(redis-cli -h $(hostname) -p ${REDIS_PORT} ping)"

        [ "$RESP" = "PONG" ]']}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: demo-leader
  ownerReferences: [{apiVersion: redis.redis.opstreelabs.in/v1beta2, kind: RedisCluster, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app: demo-leader, cluster: demo, redis_setup_type: cluster, role: leader}}
    spec:
      containers:
        - name: demo-leader
          image: example.com/app
          livenessProbe: {exec: {command: [sh, -ec, 'if [ -n "${REDISCLI_AUTH:-}" ]; then REDISCLI_AUTH="$(printf %s "$REDISCLI_AUTH" | tr -d ''\r\n'')"; export REDISCLI_AUTH; fi

        RESP="$(redis-cli -h $(hostname) -p ${REDIS_PORT} ping)"

        [ "$RESP" = "PONG" ]']}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
          readinessProbe: {exec: {command: [sh, -ec, 'if [ -n "${REDISCLI_AUTH:-}" ]; then REDISCLI_AUTH="$(printf %s "$REDISCLI_AUTH" | tr -d ''\r\n'')"; export REDISCLI_AUTH; fi

        RESP="$(redis-cli -h $(hostname) -p ${REDIS_PORT} ping)"

        [ "$RESP" = "PONG" ]']}, timeoutSeconds: 4, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
