# Types whose controllers do not run here.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: redis.redis.redis.opstreelabs.in}
spec:
  group: redis.redis.opstreelabs.in
  names: {kind: Redis, plural: redis}
  scope: Namespaced
  versions:
    - name: v1beta2
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                livenessProbe: &probe
                  type: object
                  properties:
                    exec: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    periodSeconds: {type: integer}
                    timeoutSeconds: {type: integer}
                    failureThreshold: {type: integer}
                readinessProbe: *probe
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: rollouts.argoproj.io}
spec:
  group: argoproj.io
  names: {kind: Rollout, plural: rollouts}
  scope: Namespaced
  versions:
    - {name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
