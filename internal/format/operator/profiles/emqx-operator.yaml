apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: emqx-operator
group: apps.emqx.io
source: {repository: emqx/emqx-operator, commit: 2ca6a10d73, verified: Read}
care: The defaults come from the CRD, and setting any field of a probe drops them
releases:
  - apiVersions: [v2beta1]
    resources:
      - kind: EMQX
        plural: emqxes
        workloads:
          - kind: StatefulSet
            name: "{name}-core-*"
            labels: {apps.emqx.io/instance: "{name}", apps.emqx.io/db-role: core}
            containers:
              - &emqx
                name: emqx
                ports: [{name: dashboard, number: 18083}]
                handlers: {liveness: &status {httpGet: {path: /status, port: dashboard}}, readiness: *status}
                defaults:
                  liveness: {initialDelaySeconds: {default: 60}, periodSeconds: {default: 30}}
                  readiness: {initialDelaySeconds: {default: 10}, periodSeconds: {default: 5}, failureThreshold: {default: 12}}
                paths: ["spec.coreTemplate.spec.{probe}Probe"]
                settings:
                  <<: &whole {handler: Required, replaces: true, adds: true}
                  # The CRD gives one core node where coreTemplate is absent, and two where only replicas is.
                  needs: {cel: "has(spec.coreTemplate) ? {} : {'spec.coreTemplate.spec.replicas': 1}"}
          - kind: ReplicaSet
            name: "{name}-replicant-*"
            when: spec.replicantTemplate
            labels: {apps.emqx.io/instance: "{name}", apps.emqx.io/db-role: replicant}
            containers: [{<<: *emqx, paths: ["spec.replicantTemplate.spec.{probe}Probe"], settings: *whole}]
