apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: cloudnative-pg
group: postgresql.cnpg.io
source: {repository: cloudnative-pg/cloudnative-pg, commit: a95a534dbe, verified: Run}
care: Thresholds are derived from startDelay and livenessProbeTimeout
releases:
  - name: v1.26.0 and later
    since: 1.26.0
    image: cloudnative-pg
    apiVersions: [v1]
    crd: {has: [spec.probes.startup.type, spec.pgbouncer]}
    resources:
      - kind: Cluster
        plural: clusters
        workloads:
          - &instances
            kind: Cluster
            name: "{name}"
            labels: {cnpg.io/cluster: "{name}", cnpg.io/podRole: instance}
            restart: &restart
              method: AnnotateResource # the operator takes the replicas first
              annotation: kubectl.kubernetes.io/restartedAt
              primary: {cnpg.io/instanceRole: primary}
              keepsPrimaryWhen: [spec.primaryUpdateStrategy=supervised]
              unready: Delete # the operator never replaces such a pod
            containers:
              - &postgres
                name: postgres
                ports: [{name: postgresql, number: 5432}, {name: metrics, number: 9187}, {name: status, number: 8000}]
                handlers: &handlers
                  startup: {httpGet: {scheme: HTTPS, path: /startupz, port: 8000}}
                  liveness: &healthz {httpGet: {scheme: HTTPS, path: /healthz, port: 8000}}
                  readiness: {httpGet: {scheme: HTTPS, path: /readyz, port: 8000}}
                defaults:
                  startup:
                    timeoutSeconds: {default: 5}
                    failureThreshold: {derive: {from: spec.startDelay, default: 3600, formula: periods}}
                  liveness:
                    timeoutSeconds: {default: 5}
                    failureThreshold: {derive: {from: spec.livenessProbeTimeout, formula: periods}}
                  readiness:
                    timeoutSeconds: {default: 5}
                places:
                  - &probes {path: "spec.probes.{probe}"}
                  - {patch: 'metadata.annotations["cnpg.io/podPatch"]', container: /spec/containers/0, adds: true, keepsRemoved: true}
                settings:
                  documented: true
                  otherKeys: [type, maximumLag, isolationCheck]
                  ignoresZero: [timeoutSeconds, periodSeconds, successThreshold, failureThreshold]
      - kind: Pooler
        plural: poolers
        workloads:
          - kind: Deployment
            name: "{name}"
            labels: {cnpg.io/poolerName: "{name}"}
            restart: {method: Evict}
            containers:
              - name: pgbouncer
                ports: [{name: pgbouncer, number: 5432}, {name: metrics, number: 9127}]
                handlers: {readiness: {tcpSocket: {port: 5432}}}
                defaults: {readiness: {timeoutSeconds: {default: 5}}}
                paths: ["spec.template.spec.containers[name=pgbouncer].{probe}Probe"]
                settings: {handler: Required, replaces: true, adds: true, documented: true}

  - &fieldwise
    name: v1.25.1 to v1.25.x # a CRD does not tell v1.25.1 apart; its image does
    since: 1.25.2
    image: cloudnative-pg
    apiVersions: [v1]
    crd: {has: [spec.probes]}
    resources:
      - kind: Cluster
        plural: clusters
        workloads:
          - &older
            <<: *instances
            containers: [{<<: *postgres, places: [*probes], handlers: {<<: *handlers, startup: *healthz}}]

  # Here the annotation lets the primary restart in place, which keeps its probes.
  - &inPlace
    <<: *fieldwise
    name: v1.25.1
    since: 1.25.1
    resources:
      - kind: Cluster
        plural: clusters
        workloads:
          - <<: *older
            restart: {<<: *restart, keepsPrimaryWhen: [spec.primaryUpdateStrategy=supervised, "!spec.primaryUpdateMethod=switchover"]}

  - {<<: *inPlace, name: v1.25.0, since: 1.25.0, settings: {replaces: true, ignoresZero: []}}
  - {<<: *fieldwise, name: v1.24.3 to v1.24.x, since: 1.24.4}
  - {<<: *inPlace, name: v1.24.3, since: 1.24.3}
  - {<<: *inPlace, name: v1.24.2, since: 1.24.2, settings: {replaces: true, ignoresZero: []}}
  - {<<: *inPlace, name: before v1.24.2, since: "0.0", crd: {lacks: [spec.probes]}, settings: {probes: []}}
