apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: percona-server-mongodb-operator
group: psmdb.percona.com
source: {repository: percona/percona-server-mongodb-operator, commit: b15af50030, verified: Run}
care: Non-voting and hidden members inherit the timings of their replica set
releases:
  - apiVersions: [v1]
    resources:
      - kind: PerconaServerMongoDB
        plural: perconaservermongodbs
        workloads:
          - &members
            kind: StatefulSet
            name: "{name}-{item.name}"
            each: spec.replsets
            labels: &labels
              app.kubernetes.io/name: percona-server-mongodb
              app.kubernetes.io/instance: "{name}"
              app.kubernetes.io/replset: "{item.name}"
              app.kubernetes.io/component: mongod
            vars: &vars
              version: {cel: "spec.?crVersion.orValue('99.0')"}
              program: [/opt/percona/mongodb-healthcheck, k8s]
              tlsFlags: [--ssl, --sslInsecure, --sslCAFile, /etc/mongodb-ssl/ca.crt, --sslPEMKeyFile, /tmp/tls.pem]
              tls: {cel: "spec.?tls.?mode.orValue('') == 'disabled' ? [] : vars.tlsFlags"}
              delay: {cel: "item.?livenessProbe.?startupDelaySeconds.orValue(7200)"}
              failures: 8
            unknown: {cel: "atLeast(vars.version, '1.15.0') ? '' : 'its crVersion is older than 1.15.0'"}
            containers:
              - &mongod
                name: mongod
                ports: [{name: mongodb, number: 27017}]
                handlers:
                  liveness: {exec: {command: {cel: "vars.program + ['liveness'] + vars.tls + ['--startupDelaySeconds', string(vars.delay)]"}}}
                  readiness:
                    exec:
                      command: {cel: "vars.program + ['readiness', '--component', 'mongod'] + (atLeast(vars.version, '1.22.0') ? vars.tls : [])"}
                defaults:
                  liveness: &live {initialDelaySeconds: {default: 60}, timeoutSeconds: {default: 10}, periodSeconds: {default: 30}, failureThreshold: {default: 4}}
                  readiness:
                    initialDelaySeconds: {default: 10}
                    timeoutSeconds: {default: 2}
                    periodSeconds: {default: 3}
                    failureThreshold: {default: {cel: vars.failures}}
                places:
                  - &ownLiveness {path: "{item}.livenessProbe", probes: [liveness]}
                  - {path: "{item}.readinessProbe", probes: [readiness], handler: Evicts, stacks: [httpGet, grpc]}
                settings:
                  handler: Stacks
                  otherKeys: [startupDelaySeconds]
                  ignoresZero: [initialDelaySeconds, timeoutSeconds, periodSeconds, successThreshold, failureThreshold]
          - <<: *members
            name: "{name}-{item.name}-arbiter"
            when: "{item}.arbiter.enabled"
            labels: {<<: *labels, app.kubernetes.io/component: arbiter}
            containers: [{<<: *mongod, name: mongod-arbiter}]
          - <<: *members
            name: "{name}-{item.name}-nv"
            when: "{item}.nonvoting.enabled"
            labels: {<<: *labels, app.kubernetes.io/component: nonVoting}
            vars:
              <<: *vars
              delay: {cel: "item.?nonvoting.?livenessProbe.?startupDelaySeconds.or(item.?livenessProbe.?startupDelaySeconds).orValue(7200)"}
            containers:
              - <<: *mongod
                name: mongod-nv
                places:
                  - &inherited
                    path: "{item}.{probe}Probe"
                    probes: [liveness, readiness]
                    inherited: true
                    handler: ""
                    fields: [initialDelaySeconds, timeoutSeconds, periodSeconds, failureThreshold]
                  - {path: "{item}.nonvoting.livenessProbe", probes: [liveness], handlerTypes: &others [httpGet, tcpSocket, grpc]}
                  - {path: "{item}.nonvoting.readinessProbe", probes: [readiness], handler: Evicts, stacks: [httpGet, grpc]}
          - <<: *members
            name: "{name}-{item.name}-hidden"
            when: "{item}.hidden.enabled"
            labels: {<<: *labels, app.kubernetes.io/component: hidden}
            vars:
              <<: *vars
              delay: {cel: "item.?hidden.?livenessProbe.?startupDelaySeconds.or(item.?livenessProbe.?startupDelaySeconds).orValue(7200)"}
            containers:
              - <<: *mongod
                name: mongod-hidden
                places:
                  - *inherited
                  - {path: "{item}.hidden.livenessProbe", probes: [liveness], handlerTypes: *others}
                  - {path: "{item}.hidden.readinessProbe", probes: [readiness], handler: Evicts, stacks: [httpGet, grpc]}
          - <<: *members
            name: "{name}-cfg"
            each: spec.sharding.configsvrReplSet
            when: spec.sharding.enabled
            labels: {<<: *labels, app.kubernetes.io/replset: cfg, app.kubernetes.io/component: cfg}
            vars: {<<: *vars, failures: 3}
          - <<: *members
            name: "{name}-mongos"
            each: spec.sharding.mongos
            notes: ["this workload was read from the operator's source, and not checked against the running operator"]
            when: spec.sharding.enabled
            labels: {app.kubernetes.io/name: percona-server-mongodb, app.kubernetes.io/instance: "{name}", app.kubernetes.io/component: mongos}
            vars: {<<: *vars, delay: {cel: "item.?livenessProbe.?startupDelaySeconds.orValue(10)"}}
            containers:
              - <<: *mongod
                name: mongos
                ports: [{name: mongos, number: 27017}]
                handlers:
                  liveness:
                    exec:
                      command:
                        cel: "vars.program + ['liveness', '--component', 'mongos'] + vars.tls + ['--startupDelaySeconds', string(vars.delay)]"
                  readiness: {exec: {command: {cel: "vars.program + ['readiness', '--component', 'mongos'] + vars.tls"}}}
                defaults: {liveness: *live, readiness: {initialDelaySeconds: {default: 10}, periodSeconds: {default: 1}}}
                places: [*ownLiveness, {path: "{item}.readinessProbe", probes: [readiness]}]
