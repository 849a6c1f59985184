apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: zalando-postgres-operator
group: acid.zalan.do
source: {repository: zalando/postgres-operator, commit: a7aaad0a0b, verified: Run}
care: Only liveness has a setting; readiness is a switch in the operator's configuration
releases:
  - apiVersions: [v1]
    resources:
      - kind: postgresql
        plural: postgresqls
        workloads:
          - kind: StatefulSet
            name: "{name}"
            labels: {application: spilo, cluster-name: "{name}"}
            ownerless: true
            vars:
              configurations: {cel: "objects.OperatorConfiguration.filter(c, c.apiVersion.startsWith('acid.zalan.do/')).map(c, c.configuration.?kubernetes.orValue({}))"}
              maps: {cel: "objects['ConfigMap/enable_readiness_probe'].filter(m, has(m.data.enable_readiness_probe)).map(m, m.data)"}
              config: {cel: "(vars.configurations + vars.maps)[?0].orValue({})"}
            notes:
              - cel: >-
                  size(vars.configurations + vars.maps) > 0 ? '' :
                  'assumed the default configuration of the operator, which adds no probe; give its OperatorConfiguration to be sure'
            containers:
              - name: postgres
                probesWhen: {cel: "string(vars.config.?enable_readiness_probe.orValue(false)) == 'true'"}
                handlers: {readiness: {httpGet: {path: /readiness, port: 8008}}}
                defaults: {readiness: {initialDelaySeconds: {default: 6}, timeoutSeconds: {default: 5}}}
                inherits: {liveness: {cel: "vars.config.?liveness_probe"}}
                paths: [spec.livenessProbe]
                settings: {probes: [liveness], handler: Required, replaces: true, adds: true}
          - &pooler
            kind: Deployment
            name: "{name}-pooler"
            when: {cel: "spec.?enableConnectionPooler.orValue(has(spec.connectionPooler))"}
            labels: {application: db-connection-pooler, cluster-name: "{name}", spilo-role: master}
            containers: [{name: connection-pooler, handlers: {readiness: {tcpSocket: {port: 5432}}}}]
          - <<: *pooler
            name: "{name}-pooler-repl"
            when: spec.enableReplicaConnectionPooler
            labels: {application: db-connection-pooler, cluster-name: "{name}", spilo-role: replica}
