apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: flink-kubernetes-operator
group: flink.apache.org
source: {repository: apache/flink-kubernetes-operator, commit: 6e9caeb481, verified: Read}
care: The lists of its pod templates are merged by position, not by name
releases:
  - apiVersions: [v1beta1]
    resources:
      - kind: FlinkDeployment
        plural: flinkdeployments
        workloads:
          - &jobManager
            kind: Deployment
            name: "{name}"
            labels: {app: "{name}", component: jobmanager, type: flink-native-kubernetes}
            vars: &vars
              common: {cel: "spec.?podTemplate.?spec.?containers.orValue([])"}
              own: {cel: "spec.?jobManager.?podTemplate.?spec.?containers.orValue([])"}
              options: {cel: "spec.?flinkConfiguration.orValue({})"}
              isByName: {cel: "string(vars.options[?'kubernetes.operator.pod-template.merge-arrays-by-name'].orValue(false)) == 'true'"}
              isOffInOperator:
                cel: >-
                  objects['ConfigMap/jm-deployment.startup.probe.enabled'].exists(m, m.data.exists(key,
                  m.data[key].matches('(?m)^kubernetes.operator.jm-deployment.startup.probe.enabled: *.?false')))
            unknown:
              cel: >-
                !vars.isByName && [0, 1, 2, 3, 4, 5, 6, 7].exists(i, i < size(vars.common) && i < size(vars.own) &&
                vars.common[i].name != vars.own[i].name) ? 'its pod templates list their containers in different orders' : ''
            containers:
              - name: flink-main-container
                probesWhen:
                  cel: >-
                    string(vars.options[?'kubernetes.operator.jm-deployment.startup.probe.enabled'].orValue(!vars.isOffInOperator)) == 'true' &&
                    !(vars.common + vars.own).exists(c, c.name == 'flink-main-container' && has(c.startupProbe))
                ports: [{name: rest, number: 8081}, {name: jobmanager-rpc, number: 6123}, {name: blobserver, number: 6124}]
                handlers: {startup: {httpGet: {path: /config, port: rest}}}
                defaults: {startup: {periodSeconds: {default: 1}, failureThreshold: {default: 2147483647}}}
                paths:
                  - &common spec.podTemplate.spec.containers[name=flink-main-container].{probe}Probe
                  - spec.jobManager.podTemplate.spec.containers[name=flink-main-container].{probe}Probe
                settings: &merge {handler: Stacks, adds: true}
          - <<: *jobManager
            kind: Pod
            name: "{name}-taskmanager-*"
            labels: {app: "{name}", component: taskmanager, type: flink-native-kubernetes}
            vars: {<<: *vars, own: {cel: "spec.?taskManager.?podTemplate.?spec.?containers.orValue([])"}}
            containers:
              - name: flink-main-container
                ports: [{name: taskmanager-rpc, number: 6122}]
                paths: [*common, "spec.taskManager.podTemplate.spec.containers[name=flink-main-container].{probe}Probe"]
                settings: *merge
