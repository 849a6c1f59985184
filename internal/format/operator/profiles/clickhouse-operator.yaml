apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: clickhouse-operator
group: clickhouse.altinity.com
source: {repository: Altinity/clickhouse-operator, commit: 50e8d04906, verified: Read}
care: Probes are set in the pod template that a cluster names
releases:
  - apiVersions: [v1]
    resources:
      - kind: ClickHouseInstallation
        plural: clickhouseinstallations
        workloads:
          - &hosts
            kind: StatefulSet # one for each host
            name: "chi-{name}-{item.name}-*"
            each: spec.configuration.clusters
            labels: {clickhouse.altinity.com/chi: "{name}", clickhouse.altinity.com/cluster: "{item.name}"}
            vars: &vars
              truths: ["1", "true", "yes", "on", enable, enabled]
              template: {cel: "item.?templates.?podTemplate.or(spec.?defaults.?templates.?podTemplate).orValue('')"}
              found: {cel: "spec.?templates.?podTemplates.orValue([]).filter(t, t.name == vars.template)"}
              containers: {cel: "vars.found[?0].?spec.?containers.orValue([])"}
              container: {cel: "vars.containers.exists(c, c.name == 'clickhouse') ? 'clickhouse' : vars.containers[?0].?name.orValue('clickhouse')"}
              isPlain: {cel: "string(item.?insecure.orValue(true)).lowerAscii() in vars.truths"}
              runs: {cel: "!(string(spec.?troubleshoot.orValue(false)).lowerAscii() in vars.truths)"}
            unknown:
              cel: >-
                has(spec.useTemplates) || (vars.template != '' && size(vars.found) == 0) ? 'the probes may come from a template outside the resource' :
                (item.?layout.?shards.orValue([]) + item.?layout.?replicas.orValue([])).exists(part, part.?templates.?podTemplate.hasValue() ||
                (part.?replicas.orValue([]) + part.?shards.orValue([])).exists(host, host.?templates.?podTemplate.hasValue()))
                ? 'its shards or replicas have pod templates of their own' : ''
            containers:
              - &server
                name: {cel: vars.container}
                probesWhen:
                  liveness: {cel: vars.runs}
                  readiness: {cel: vars.runs}
                  startup: {cel: "string(item.?reconcile.?host.?wait.?probes.?startup.or(spec.?reconcile.?host.?wait.?probes.?startup).orValue(false)).lowerAscii() in vars.truths"}
                ports: [{name: http, number: 8123}, {name: tcp, number: 9000}, {name: interserver, number: 9009}, {name: https, number: 8443}]
                handlers:
                  liveness: &ping {httpGet: {path: /ping, port: {cel: "vars.isPlain ? 'http' : 'https'"}, scheme: {cel: "vars.isPlain ? 'HTTP' : 'HTTPS'"}}}
                  readiness: *ping
                  startup: *ping
                defaults:
                  liveness: &patient {initialDelaySeconds: {default: 60}, periodSeconds: {default: 3}, failureThreshold: {default: 10}}
                  readiness: {initialDelaySeconds: {default: 10}, periodSeconds: {default: 3}}
                  startup: *patient
                paths:
                  - cel: >-
                      'spec.templates.podTemplates[name=' + (vars.template == '' ? 'TEMPLATE' : vars.template) +
                      '].spec.containers[name=' + vars.container + '].{probe}Probe'
                settings:
                  handler: Required
                  replaces: true
                  adds: true
                  schemaless: true
                  blocked: {cel: "size(vars.containers) == 0 ? 'the cluster first needs a pod template that has the container and its image' : ''"}
          - <<: *hosts
            name: "chi-{name}-*"
            each: null
            when: {cel: "size(spec.?configuration.?clusters.orValue([])) == 0"}
            labels: {clickhouse.altinity.com/chi: "{name}"}
      - kind: ClickHouseKeeperInstallation
        group: clickhouse-keeper.altinity.com
        plural: clickhousekeeperinstallations
        workloads:
          - <<: *hosts
            name: "chk-{name}-{item.name}-*"
            labels: {clickhouse-keeper.altinity.com/chk: "{name}", clickhouse-keeper.altinity.com/cluster: "{item.name}"}
            vars:
              <<: *vars
              container: clickhouse-keeper
              containers: {cel: "vars.found[?0].?spec.?containers.orValue([]).filter(c, c.name == vars.container)"}
            containers:
              - <<: *server
                probesWhen: {cel: vars.runs}
                ports: [{name: zk, number: 2181}, {name: raft, number: 9444}]
                handlers: {liveness: {exec: {}}, readiness: {httpGet: {path: /ready, port: 9182}}}
                defaults: {liveness: &keeper {initialDelaySeconds: {default: 5}, periodSeconds: {default: 5}, failureThreshold: {default: 12}}, readiness: *keeper}
