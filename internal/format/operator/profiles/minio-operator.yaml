apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: minio-operator
group: minio.min.io
source: {repository: minio/operator, commit: 0ee2c25467, verified: Read}
care: The server has no probes until the Tenant gives it some, and all pools share them
releases:
  - apiVersions: [v2]
    resources:
      - kind: Tenant
        plural: tenants
        workloads:
          - kind: StatefulSet
            name: "{name}-{item.name}"
            each: spec.pools
            labels: {v1.min.io/tenant: "{name}", v1.min.io/pool: "{item.name}"}
            containers:
              - name: minio
                paths: ["spec.{probe}"]
                settings: {handler: Required, replaces: true, adds: true}
              - name: sidecar
                handlers: {readiness: {httpGet: {path: /ready, port: 4444}}}
                defaults: {readiness: {initialDelaySeconds: {default: 5}, periodSeconds: {default: 1}, failureThreshold: {default: 1}}}
