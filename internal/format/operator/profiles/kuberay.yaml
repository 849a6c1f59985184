apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: kuberay
group: ray.io
source: {repository: ray-project/kuberay, commit: feeaf72fac, verified: Run}
care: Probes are set on the first container of each group, whatever its name
releases:
  - apiVersions: [v1]
    resources:
      - kind: RayCluster
        plural: rayclusters
        workloads:
          - &head
            kind: Pod
            name: "{name}-head"
            each: spec.headGroupSpec
            labels: {ray.io/cluster: "{name}", ray.io/node-type: head}
            vars: &vars
              version: {cel: "spec.?rayClusterConfig.or(spec.?rayClusterSpec).orValue(spec).?rayVersion.orValue('')"}
              isHTTP: {cel: "vars.version.matches('^v?[0-9]+[.][0-9]') && atLeast(vars.version, '2.53.0')"}
              agentPort: {cel: "int(item.?rayStartParams[?'dashboard-agent-listen-port'].orValue(52365))"}
              raylet: {cel: "'wget --tries 1 -T 2 -q -O- http://localhost:' + string(vars.agentPort) + '/api/local_raylet_healthz | grep success'"}
              gcs:
                cel: >-
                  'wget --tries 1 -T 10 -q -O- http://localhost:' + string(item.?rayStartParams[?'dashboard-port'].orValue(8265)) +
                  '/api/gcs_healthz | grep success'
              serve:
                cel: >-
                  'wget --tries 1 -T 10 -q -O- http://localhost:' + string(item.template.spec.containers[0].?ports.orValue([])
                  .filter(p, p.?name.orValue('') == 'serve').map(p, p.containerPort)[?0].orValue(8000)) + '/-/healthz | grep success'
              script: {cel: "vars.raylet + ' && ' + vars.gcs"}
              # A RayCluster that a RayService has made says so in a label.
              serves: {cel: "has(spec.rayClusterConfig) || metadata.?labels[?'ray.io/originated-from-crd'].orValue('') == 'RayService'"}
            containers:
              - &ray
                name: {cel: "item.?template.?spec.?containers[?0].?name"}
                probesWhen:
                  cel: >-
                    !objects['Deployment/ENABLE_PROBES_INJECTION'].exists(d, d.spec.template.spec.containers.exists(c,
                    c.?env.orValue([]).exists(e, e.name == 'ENABLE_PROBES_INJECTION' && e.?value.orValue('').lowerAscii() == 'false')))
                ports: [{name: metrics, number: 8080}]
                handlers:
                  liveness: &check
                    httpGet: {cel: "vars.isHTTP ? {'path': '/api/healthz', 'port': vars.agentPort} : dyn(null)"}
                    exec: {cel: "vars.isHTTP ? dyn(null) : {'command': ['bash', '-c', vars.script]}"}
                  readiness: *check
                defaults:
                  liveness: {initialDelaySeconds: {default: 30}, timeoutSeconds: {default: 5}, periodSeconds: {default: 5}, failureThreshold: {default: 120}}
                  readiness: {initialDelaySeconds: {default: 10}, timeoutSeconds: {default: 5}, periodSeconds: {default: 5}, failureThreshold: {default: 10}}
                paths: ["{item}.template.spec.containers[0].{probe}Probe"]
                settings: {handler: Required, replaces: true, adds: true}
          - &workers
            kind: Pod
            name: "{name}-{item.groupName}-worker"
            each: spec.workerGroupSpecs
            labels: {ray.io/cluster: "{name}", ray.io/node-type: worker, ray.io/group: "{item.groupName}"}
            vars: {<<: *vars, script: {cel: vars.raylet}}
            containers:
              - <<: *ray
                handlers:
                  liveness: *check
                  readiness:
                    httpGet: {cel: "vars.isHTTP && !vars.serves ? {'path': '/api/healthz', 'port': vars.agentPort} : dyn(null)"}
                    exec:
                      cel: >-
                        vars.isHTTP && !vars.serves ? dyn(null) :
                        {'command': ['bash', '-c', vars.raylet + (vars.serves ? ' && ' + vars.serve : '')]}
                defaults:
                  liveness: {initialDelaySeconds: {default: 30}, timeoutSeconds: {default: 2}, periodSeconds: {default: 5}, failureThreshold: {default: 120}}
                  readiness:
                    initialDelaySeconds: {default: 10}
                    timeoutSeconds: {default: 2}
                    periodSeconds: {default: 5}
                    failureThreshold: {default: {cel: "vars.serves ? 1 : 10"}}
      - kind: RayService
        plural: rayservices
        workloads:
          - {<<: *head, each: spec.rayClusterConfig.headGroupSpec, labels: &ofHead {ray.io/node-type: head}}
          - <<: *workers
            each: spec.rayClusterConfig.workerGroupSpecs
            labels: &ofWorkers {ray.io/node-type: worker, ray.io/group: "{item.groupName}"}
      - kind: RayJob
        plural: rayjobs
        workloads:
          - {<<: *head, each: spec.rayClusterSpec.headGroupSpec, labels: *ofHead}
          - {<<: *workers, each: spec.rayClusterSpec.workerGroupSpecs, labels: *ofWorkers}
