apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: opentelemetry-operator
group: opentelemetry.io
source: {repository: open-telemetry/opentelemetry-operator, commit: 543148991f, verified: Run}
care: There are no probes without the health_check extension, and no startup probe before v0.137.0
releases:
  - name: v0.137.0 and later
    since: 0.137.0
    image: opentelemetry-operator
    apiVersions: [v1beta1]
    crd: {has: [spec.startupProbe, spec.allocationStrategy]}
    resources:
      - kind: OpenTelemetryCollector
        plural: opentelemetrycollectors
        workloads:
          - &deployment
            kind: Deployment
            name: "{name}-collector"
            when: spec.mode=deployment|
            labels:
              app.kubernetes.io/managed-by: opentelemetry-operator
              app.kubernetes.io/component: opentelemetry-collector
              app.kubernetes.io/name: "{name}-collector"
            restart: {method: Evict}
            vars:
              enabled: {cel: "spec.?config.?service.?extensions.orValue([]).filter(name, name.split('/')[0] == 'health_check')"}
              check: {cel: "spec.config.extensions[?vars.enabled[0]].orValue({})"}
              endpoint: {cel: "vars.check.?endpoint.orValue('')"}
              ports: {cel: "vars.endpoint.split(':').filter(part, part.matches('^[0-9]+$'))"}
            unknown: {cel: "spec.?config.optMap(c, type(c) == map && size(vars.enabled) > 1).orValue(false) ? 'its config enables several health_check extensions' : ''"}
            containers:
              - &collector
                name: otc-container
                probesWhen: {cel: "size(vars.enabled) > 0 && has(spec.config.extensions)"}
                listensOn: {cel: vars.endpoint}
                handlers:
                  liveness: &health {httpGet: {path: {cel: "vars.check.?path.orValue('/')"}, port: {cel: "int(vars.ports[?0].orValue(13133))"}}}
                  readiness: *health
                  startup: *health
                paths: ["spec.{probe}Probe"]
          - {<<: *deployment, kind: StatefulSet, when: spec.mode=statefulset}
          - {<<: *deployment, kind: DaemonSet, when: spec.mode=daemonset}
          - &allocator
            kind: Deployment
            name: "{name}-targetallocator"
            when: spec.targetAllocator.enabled
            containers:
              - &ta
                name: ta-container
                ports: [{name: http, number: 8080}]
                handlers: {liveness: {httpGet: {path: /livez, port: 8080}}, readiness: {httpGet: {path: /readyz, port: 8080}}}
      - kind: TargetAllocator
        plural: targetallocators
        apiVersions: [v1alpha1]
        workloads:
          - <<: *allocator
            when: null
            containers: [{<<: *ta, paths: ["spec.{probe}Probe"], settings: {probes: [liveness, readiness], handler: Required, replaces: true}}]

  - name: before v0.137.0
    image: opentelemetry-operator
    apiVersions: [v1beta1]
    crd: {lacks: [spec.startupProbe]}
    resources:
      - kind: OpenTelemetryCollector
        plural: opentelemetrycollectors
        workloads:
          - &older {<<: *deployment, containers: [{<<: *collector, handlers: {liveness: *health, readiness: *health}}]}
          - {<<: *older, kind: StatefulSet, when: spec.mode=statefulset}
          - {<<: *older, kind: DaemonSet, when: spec.mode=daemonset}
          - *allocator

  # Here the configuration is one string, so the handler is not read from it.
  - name: with API v1alpha1
    apiVersions: [v1alpha1]
    resources:
      - kind: OpenTelemetryCollector
        plural: opentelemetrycollectors
        verified: Read
        workloads:
          - &text
            <<: *deployment
            unknown: ""
            containers:
              - name: otc-container
                probesWhen: spec.config~health_check
                handlers: {liveness: {}, readiness: {}}
                paths: [spec.livenessProbe]
                settings: {probes: [liveness]}
          - {<<: *text, kind: StatefulSet, when: spec.mode=statefulset}
          - {<<: *text, kind: DaemonSet, when: spec.mode=daemonset}
