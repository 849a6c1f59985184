apiVersion: redis.redis.opstreelabs.in/v1beta1
kind: RedisCluster
metadata: {name: cache, namespace: default, uid: 00000000-0000-0000-0000-000000000001}
spec:
  clusterSize: 3
  kubernetesConfig: {image: "quay.io/opstree/redis:v6.2.5"}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: cache-leader
  namespace: default
  uid: 00000000-0000-0000-0000-000000000002
  ownerReferences:
    - {apiVersion: redis.redis.opstreelabs.in/v1beta1, kind: RedisCluster, name: cache, controller: true, uid: 00000000-0000-0000-0000-000000000001}
spec:
  serviceName: cache-leader-headless
  selector:
    matchLabels: {app: cache-leader, redis_setup_type: cluster, role: leader}
  template:
    metadata:
      labels: {app: cache-leader, redis_setup_type: cluster, role: leader}
    spec:
      containers:
        - name: cache-leader
          image: quay.io/opstree/redis:v6.2.5
          livenessProbe:
            exec: {command: [bash, /usr/bin/healthcheck.sh]}
            initialDelaySeconds: 15
            timeoutSeconds: 5
            periodSeconds: 15
            successThreshold: 1
            failureThreshold: 5
          readinessProbe:
            exec: {command: [bash, /usr/bin/healthcheck.sh]}
            initialDelaySeconds: 15
            timeoutSeconds: 5
            periodSeconds: 15
            successThreshold: 1
            failureThreshold: 5
