apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: crunchy-pgo
group: postgres-operator.crunchydata.com
source: {repository: CrunchyData/postgres-operator, commit: 0fbac3062d, verified: Read}
care: The timings follow Patroni's syncPeriodSeconds and leaderLeaseDurationSeconds
releases:
  - apiVersions: [v1, v1beta1]
    resources:
      - kind: PostgresCluster
        plural: postgresclusters
        workloads:
          - kind: StatefulSet # one for each instance
            name: {cel: "'{name}-' + item.?name.orValue('*') + '-*'"}
            each: spec.instances
            labels: {postgres-operator.crunchydata.com/cluster: "{name}", postgres-operator.crunchydata.com/data: postgres, postgres-operator.crunchydata.com/instance-set: "{item.name}"}
            vars:
              period: {cel: "spec.?patroni.?syncPeriodSeconds.orValue(10)"}
              lease: {cel: "spec.?patroni.?leaderLeaseDurationSeconds.orValue(30)"}
              port: {cel: "spec.?patroni.?port.orValue(8008)"}
            containers:
              - name: database
                ports: [{name: postgres, number: 5432, from: spec.port}]
                handlers:
                  liveness: {httpGet: {scheme: HTTPS, path: /liveness, port: {cel: vars.port}}}
                  readiness: {httpGet: {scheme: HTTPS, path: /readiness, port: {cel: vars.port}}}
                defaults:
                  liveness: &patroni
                    initialDelaySeconds: {default: 3}
                    timeoutSeconds: {default: {cel: "vars.period < 2 ? 1 : vars.period / 2"}}
                    periodSeconds: {default: {cel: vars.period}}
                    failureThreshold: {default: {cel: "vars.lease < vars.period ? 1 : vars.lease / vars.period"}}
                  readiness: *patroni
              - &backups
                name: pgbackrest
                when: spec.backups.pgbackrest.repos
                handlers: {liveness: {exec: {command: [pgbackrest, server-ping]}}}
          - kind: StatefulSet
            name: "{name}-repo-host"
            when: spec.backups.pgbackrest.repos~volume
            containers: [*backups]
