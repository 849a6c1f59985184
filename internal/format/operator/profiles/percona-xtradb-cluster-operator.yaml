apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: percona-xtradb-cluster-operator
group: pxc.percona.com
source: {repository: percona/percona-xtradb-cluster-operator, commit: b3b0b10a7c, verified: Run}
care: The operator always sets its exec handler, and the older livenessDelaySec and readinessDelaySec override initialDelaySeconds
releases:
  - apiVersions: [v1]
    resources:
      - kind: PerconaXtraDBCluster
        plural: perconaxtradbclusters
        workloads:
          - kind: StatefulSet
            name: "{name}-pxc"
            labels: &labels {app.kubernetes.io/name: percona-xtradb-cluster, app.kubernetes.io/instance: "{name}", app.kubernetes.io/component: pxc}
            vars: &vars {version: {cel: "spec.?crVersion.orValue('99.0')"}}
            unknown: {cel: "atLeast(vars.version, '1.14.0') ? '' : 'its crVersion is older than 1.14.0'"}
            containers:
              - name: pxc
                ports: [{name: mysql, number: 3306}, {name: mysql-admin, number: 33062}, {name: mysqlx, number: 33060}]
                handlers:
                  liveness: {exec: {command: [/var/lib/mysql/liveness-check.sh]}}
                  readiness: {exec: {command: [/var/lib/mysql/readiness-check.sh]}}
                defaults:
                  liveness: {initialDelaySeconds: {default: 300}, timeoutSeconds: {default: 5}}
                  readiness: {initialDelaySeconds: {default: 15}, timeoutSeconds: {default: 15}, periodSeconds: {default: 30}, failureThreshold: {default: 5}}
                places:
                  - {path: "spec.pxc.{probe}Probes"}
                  - {keys: {initialDelaySeconds: "spec.pxc.{probe}DelaySec"}, fallback: true, ignoresZero: []}
                settings: &stanza
                  probes: [liveness, readiness]
                  handler: Stacks
                  handlerTypes: [httpGet, tcpSocket, grpc]
                  ignoresZero: [initialDelaySeconds, timeoutSeconds, periodSeconds, successThreshold, failureThreshold]
              - &pmm
                name: pmm-client
                when: spec.pmm.enabled
                handlers: {liveness: &status {httpGet: {path: /local/Status, port: 7777}}}
                defaults: {liveness: {initialDelaySeconds: {default: 60}, timeoutSeconds: {default: 5}}}
                paths: ["spec.pmm.{probe}Probes"]
                settings: {probes: [liveness, readiness], handler: Whole, replaces: true, adds: true, gapHandlers: {readiness: *status}}
          - kind: StatefulSet
            name: "{name}-haproxy"
            when: spec.haproxy.enabled
            labels: {<<: *labels, app.kubernetes.io/component: haproxy}
            vars: {<<: *vars, script: {cel: "atLeast(vars.version, '1.15.0') ? '/opt/percona/haproxy_%_check.sh' : '/usr/local/bin/%-check.sh'"}}
            containers:
              - name: haproxy
                ports: [{name: mysql, number: 3306}, {name: mysql-replicas, number: 3307}, {name: stats, number: 8404}]
                handlers:
                  liveness: {exec: {command: [{cel: "vars.script.replace('%', 'liveness')"}]}}
                  readiness: {exec: {command: [{cel: "vars.script.replace('%', 'readiness')"}]}}
                defaults:
                  liveness: {initialDelaySeconds: {default: 60}, timeoutSeconds: {default: 5}, periodSeconds: {default: 30}, failureThreshold: {default: 4}}
                  readiness: {initialDelaySeconds: {default: 15}, periodSeconds: {default: 5}}
                places:
                  - {path: "spec.haproxy.{probe}Probes"}
                  - {keys: {initialDelaySeconds: "spec.haproxy.{probe}DelaySec"}, fallback: true, ignoresZero: []}
                settings: *stanza
              - *pmm
          - kind: StatefulSet
            name: "{name}-proxysql"
            when: spec.proxysql.enabled
            labels: {<<: *labels, app.kubernetes.io/component: proxysql}
            containers:
              # The schema offers probe settings here, and the container has no probes.
              - {name: proxysql, paths: ["spec.proxysql.{probe}Probes"], settings: {probes: [liveness, readiness]}}
              - *pmm
