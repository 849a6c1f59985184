apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: percona-postgresql-operator
group: pgv2.percona.com
source: {repository: percona/percona-postgresql-operator, commit: adafb34ff1, verified: Read}
care: The timings follow Patroni's syncPeriodSeconds and leaderLeaseDurationSeconds
releases:
  - apiVersions: [v2]
    resources:
      - kind: PerconaPGCluster
        plural: perconapgclusters
        workloads:
          - kind: StatefulSet # one for each instance
            name: {cel: "'{name}-' + item.?name.orValue('*') + '-*'"}
            each: spec.instances
            labels: {postgres-operator.crunchydata.com/data: postgres, postgres-operator.crunchydata.com/instance-set: "{item.name}"}
            vars:
              period: {cel: "spec.?patroni.?syncPeriodSeconds.orValue(10)"}
              lease: {cel: "spec.?patroni.?leaderLeaseDurationSeconds.orValue(30)"}
              port: {cel: "spec.?patroni.?port.orValue(8008)"}
            containers:
              - name: database
                ports: [{name: postgres, number: 5432, from: spec.port}]
                handlers:
                  liveness:
                    cel: >-
                      atLeast(spec.?crVersion.orValue('99.0'), '2.7.0')
                      ? dyn({'exec': {'command': ['bash', '-c', '/opt/crunchy/bin/postgres-liveness-check.sh']}})
                      : {'httpGet': {'scheme': 'HTTPS', 'path': '/liveness', 'port': vars.port}}
                  readiness:
                    cel: >-
                      atLeast(spec.?crVersion.orValue('99.0'), '2.7.0')
                      ? dyn({'exec': {'command': ['bash', '-c', '/opt/crunchy/bin/postgres-readiness-check.sh']}})
                      : {'httpGet': {'scheme': 'HTTPS', 'path': '/readiness', 'port': vars.port}}
                defaults:
                  liveness: &patroni
                    initialDelaySeconds: {default: 3}
                    timeoutSeconds: {default: {cel: "vars.period < 2 ? 1 : vars.period / 2"}}
                    periodSeconds: {default: {cel: vars.period}}
                    failureThreshold: {default: {cel: "vars.lease < vars.period ? 1 : vars.lease / vars.period"}}
                  readiness: *patroni
