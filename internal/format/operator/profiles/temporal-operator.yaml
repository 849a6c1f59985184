# The operator decodes the patched Deployment over the old one, so a key that is merely absent keeps its value.
apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: temporal-operator
group: temporal.io
source: {repository: alexandrevilain/temporal-operator, commit: 0b07bcd4d9, verified: Run}
care: A new handler needs a null, which only kubectl apply --server-side keeps
releases:
  - name: v0.19.0 and later
    since: 0.19.0
    image: temporal-operator
    apiVersions: [v1beta1]
    resources: &resources
      - kind: TemporalCluster
        plural: temporalclusters
        workloads:
          - kind: Deployment
            name: "{name}-frontend"
            labels: {app.kubernetes.io/part-of: temporal, app.kubernetes.io/name: "{name}", app.kubernetes.io/component: frontend}
            restart: &restart {method: Evict}
            containers:
              - name: service
                ports:
                  - {name: rpc, number: 7233, from: spec.services.frontend.port}
                  - {name: membership, number: 6933, from: spec.services.frontend.membershipPort}
                  - {name: http, number: 7243, from: spec.services.frontend.httpPort}
                handlers: &tcp {liveness: {tcpSocket: {port: rpc}}}
                defaults: &slow {liveness: {initialDelaySeconds: {default: 150}}}
                places:
                  - &all {path: "spec.services.overrides.deployment.spec.template.spec.containers[name=service].{probe}Probe"}
                  - &patch {patch: spec.services.overrides.deployment.jsonPatch, container: /spec/template/spec/containers/0, keepsRemoved: true}
                  - {path: "spec.services.frontend.overrides.deployment.spec.template.spec.containers[name=service].{probe}Probe"}
                  - {<<: *patch, patch: spec.services.frontend.overrides.deployment.jsonPatch}
                settings: {<<: &merge {handler: NeedsNull, adds: true, schemaless: true, otherKeys: [$patch]}, excludes: spec.services.frontend.overrides.deployment.jsonPatch}
          - kind: Deployment
            name: "{name}-internal-frontend"
            when: spec.services.internalFrontend.enabled
            labels: {app.kubernetes.io/part-of: temporal, app.kubernetes.io/name: "{name}", app.kubernetes.io/component: internal-frontend}
            restart: *restart
            containers:
              - name: service
                ports:
                  - {name: rpc, number: 7236, from: spec.services.internalFrontend.port}
                  - {name: membership, number: 6936, from: spec.services.internalFrontend.membershipPort}
                handlers: *tcp
                defaults: *slow
                places:
                  - *all
                  - *patch
                  - {path: "spec.services.internalFrontend.overrides.deployment.spec.template.spec.containers[name=service].{probe}Probe"}
                  - {<<: *patch, patch: spec.services.internalFrontend.overrides.deployment.jsonPatch}
                settings: {<<: *merge, excludes: spec.services.internalFrontend.overrides.deployment.jsonPatch}
          - kind: Deployment
            name: "{name}-history"
            labels: {app.kubernetes.io/part-of: temporal, app.kubernetes.io/name: "{name}", app.kubernetes.io/component: history}
            restart: *restart
            containers:
              - name: service
                ports:
                  - {name: rpc, number: 7234, from: spec.services.history.port}
                  - {name: membership, number: 6934, from: spec.services.history.membershipPort}
                handlers: *tcp
                defaults: *slow
                places:
                  - *all
                  - *patch
                  - {path: "spec.services.history.overrides.deployment.spec.template.spec.containers[name=service].{probe}Probe"}
                  - {<<: *patch, patch: spec.services.history.overrides.deployment.jsonPatch}
                settings: {<<: *merge, excludes: spec.services.history.overrides.deployment.jsonPatch}
          - kind: Deployment
            name: "{name}-matching"
            labels: {app.kubernetes.io/part-of: temporal, app.kubernetes.io/name: "{name}", app.kubernetes.io/component: matching}
            restart: *restart
            containers:
              - name: service
                ports:
                  - {name: rpc, number: 7235, from: spec.services.matching.port}
                  - {name: membership, number: 6935, from: spec.services.matching.membershipPort}
                handlers: *tcp
                defaults: *slow
                places:
                  - *all
                  - *patch
                  - {path: "spec.services.matching.overrides.deployment.spec.template.spec.containers[name=service].{probe}Probe"}
                  - {<<: *patch, patch: spec.services.matching.overrides.deployment.jsonPatch}
                settings: {<<: *merge, excludes: spec.services.matching.overrides.deployment.jsonPatch}
          - kind: Deployment
            name: "{name}-worker"
            labels: {app.kubernetes.io/part-of: temporal, app.kubernetes.io/name: "{name}", app.kubernetes.io/component: worker}
            restart: *restart
            containers:
              - name: service
                ports:
                  - {name: rpc, number: 7239, from: spec.services.worker.port}
                  - {name: membership, number: 6939, from: spec.services.worker.membershipPort}
                places:
                  - *all
                  - *patch
                  - {path: "spec.services.worker.overrides.deployment.spec.template.spec.containers[name=service].{probe}Probe"}
                  - {<<: *patch, patch: spec.services.worker.overrides.deployment.jsonPatch}
                settings: {<<: *merge, excludes: spec.services.worker.overrides.deployment.jsonPatch}
          - kind: Deployment
            name: "{name}-admintools"
            when: spec.admintools.enabled
            labels: {app.kubernetes.io/part-of: temporal, app.kubernetes.io/name: "{name}", app.kubernetes.io/component: admintools}
            restart: *restart
            containers:
              - name: admintools
                handlers: {liveness: {exec: {command: [ls, /]}}}
                defaults: {liveness: {initialDelaySeconds: {default: 5}, periodSeconds: {default: 5}}}
                places:
                  - {path: "spec.admintools.overrides.deployment.spec.template.spec.containers[name=admintools].{probe}Probe"}
                  - {<<: *patch, patch: spec.admintools.overrides.deployment.jsonPatch}
                settings: *merge
          - kind: Deployment
            name: "{name}-ui"
            when: spec.ui.enabled
            labels: {app.kubernetes.io/part-of: temporal, app.kubernetes.io/name: "{name}", app.kubernetes.io/component: ui}
            restart: *restart
            containers:
              - name: ui
                ports: [{name: http, number: 8080}]
                places:
                  - {path: "spec.ui.overrides.deployment.spec.template.spec.containers[name=ui].{probe}Probe"}
                  - {<<: *patch, patch: spec.ui.overrides.deployment.jsonPatch}
                settings: *merge

  # The override went through a typed struct, which lost the null.
  - name: up to v0.18
    image: temporal-operator
    apiVersions: [v1beta1]
    resources: *resources
    settings: {handler: Stacks}
