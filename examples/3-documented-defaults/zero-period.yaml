apiVersion: redis.redis.opstreelabs.in/v1beta1
kind: RedisCluster
metadata: {name: zero}
spec:
  clusterSize: 3
  kubernetesConfig: {image: "quay.io/opstree/redis:v6.2.5"}
  redisLeader:
    livenessProbe:
      exec: {command: [bash, /usr/bin/healthcheck.sh]}
      periodSeconds: 0
