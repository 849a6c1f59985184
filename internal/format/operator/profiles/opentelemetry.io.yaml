# open-telemetry/opentelemetry-operator, with the handler for the default endpoint of health_check.
apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: opentelemetry-operator
group: opentelemetry.io
releases:
  - name: with API v1beta1
    apiVersions: [v1beta1]
    resources:
      - kind: OpenTelemetryCollector
        plural: opentelemetrycollectors
        workloads:
          - &deployment
            kind: Deployment
            name: "{name}-collector"
            when: spec.mode=deployment|
            labels: {app.kubernetes.io/managed-by: opentelemetry-operator, app.kubernetes.io/component: opentelemetry-collector, app.kubernetes.io/name: "{name}-collector"}
            restart: {method: Evict}
            containers:
              - &collector
                name: otc-container
                probesWhen: spec.config.service.extensions~health_check
                handlers: {liveness: &health {httpGet: {path: /, port: 13133}}, readiness: *health, startup: *health}
                paths: ["spec.{probe}Probe"]
          - {<<: *deployment, kind: StatefulSet, when: spec.mode=statefulset}
          - {<<: *deployment, kind: DaemonSet, when: spec.mode=daemonset}

  - name: with API v1alpha1
    apiVersions: [v1alpha1]
    settings: {probes: [liveness]}
    resources:
      - kind: OpenTelemetryCollector
        plural: opentelemetrycollectors
        workloads:
          - &old {<<: *deployment, containers: [{<<: *collector, probesWhen: spec.config~health_check}]}
          - {<<: *old, kind: StatefulSet, when: spec.mode=statefulset}
          - {<<: *old, kind: DaemonSet, when: spec.mode=daemonset}
