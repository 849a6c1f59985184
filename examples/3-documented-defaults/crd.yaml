# A cut-down stand-in for the RedisCluster CRD of redis-operator v0.10.0.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: redisclusters.redis.redis.opstreelabs.in
spec:
  group: redis.redis.opstreelabs.in
  names: {kind: RedisCluster, plural: redisclusters}
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                redisLeader:
                  type: object
                  properties:
                    livenessProbe:
                      type: object
                      properties:
                        exec: {type: object, x-kubernetes-preserve-unknown-fields: true}
                        periodSeconds: {type: integer, description: Defaults to 10.}
                        timeoutSeconds: {type: integer, description: Defaults to 1.}
                        failureThreshold: {type: integer, description: Defaults to 3.}
