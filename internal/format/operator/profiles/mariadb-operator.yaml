apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: mariadb-operator
group: k8s.mariadb.com
source: {repository: mariadb-operator/mariadb-operator, commit: 8970edf836, verified: Run}
care: Setting a handler drops the default timings; with Galera or replication the handler is ignored
releases:
  - apiVersions: [v1alpha1]
    resources:
      - kind: MariaDB
        plural: mariadbs
        workloads:
          - kind: StatefulSet
            name: "{name}"
            labels: {app.kubernetes.io/name: mariadb, app.kubernetes.io/instance: "{name}"}
            vars:
              isGalera: {cel: "spec.?galera.?enabled.orValue(false)"}
              hasAgent: {cel: "vars.isGalera || spec.?replication.?enabled.orValue(false)"}
              agentTellsLiveness: {cel: "vars.hasAgent && !spec.?replication.?standaloneProbes.orValue(false)"}
              agentPort: {cel: "(vars.isGalera ? spec.?galera : spec.?replication).?agent.?probePort.orValue(5566)"}
              query: {exec: {command: [bash, -c, 'mariadb -u root -p"${MARIADB_ROOT_PASSWORD}" -e "SELECT 1;"']}}
            containers:
              - name: mariadb
                ports: [{name: mariadb, number: 3306, from: spec.port}]
                handlers:
                  liveness: &live {cel: "vars.agentTellsLiveness ? {'httpGet': {'path': '/liveness', 'port': vars.agentPort}} : vars.query"}
                  readiness: {cel: "vars.hasAgent ? {'httpGet': {'path': '/readiness', 'port': vars.agentPort}} : vars.query"}
                  startup: *live
                defaults: &defaults {liveness: &usual {initialDelaySeconds: {default: 20}, timeoutSeconds: {default: 5}}, readiness: *usual, startup: *usual}
                places:
                  - {path: "spec.{probe}Probe", probes: [liveness, startup], handler: {cel: "vars.agentTellsLiveness ? '' : 'Whole'"}}
                  - {path: "spec.{probe}Probe", probes: [readiness], handler: {cel: "vars.hasAgent ? '' : 'Whole'"}}
                settings: &stanza
                  handler: Whole
                  handlerTypes: [exec, httpGet, tcpSocket]
                  replacesWithHandler: true
                  fields: &timings [initialDelaySeconds, timeoutSeconds, periodSeconds, successThreshold, failureThreshold]
                  ignoresZero: *timings
              - name: agent
                when: {cel: vars.hasAgent}
                handlers: {liveness: &health {httpGet: {path: /health, port: {cel: vars.agentPort}}}, readiness: *health}
                paths: [{cel: "(vars.isGalera ? 'spec.galera' : 'spec.replication') + '.agent.{probe}Probe'"}]
                settings: {fields: [], blocked: the CRD has that field and the operator ignores it}
      - kind: MaxScale
        plural: maxscales
        workloads:
          - kind: StatefulSet
            name: "{name}"
            labels: {app.kubernetes.io/name: maxscale, app.kubernetes.io/instance: "{name}"}
            containers:
              - name: maxscale
                ports: [{name: admin, number: 8989, from: spec.admin.port}]
                handlers: {liveness: &tcp {tcpSocket: {port: {cel: "spec.?admin.?port.orValue(8989)"}}}, readiness: *tcp, startup: *tcp}
                defaults: *defaults
                paths: ["spec.{probe}Probe"]
                settings: *stanza
