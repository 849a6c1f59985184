apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: opensearch-operator
group: opensearch.org
source: {repository: opensearch-project/opensearch-k8s-operator, commit: ef6502ab27, verified: Run}
care: It takes timings, and a command for readiness and startup
releases:
  - apiVersions: [v1]
    resources:
      - &cluster
        kind: OpenSearchCluster
        plural: opensearchclusters
        workloads:
          - kind: StatefulSet
            name: "{name}-{item.component}"
            each: spec.nodePools
            vars:
              port: {cel: "spec.?general.?httpPort.orValue(9200)"}
              scheme: {cel: "spec.?security.?tls.?http.optMap(http, http.?enabled.orValue(true)).orValue(false) ? 'https' : 'http'"}
            containers:
              - name: opensearch
                ports: [{name: http, number: {cel: vars.port}}, {name: transport, number: 9300}]
                handlers:
                  liveness: {tcpSocket: {port: {cel: vars.port}}}
                  readiness: &curl
                    exec:
                      command:
                        - /bin/bash
                        - -c
                        - cel: >-
                            'curl -k -u "$(cat /mnt/admin-credentials/username):$(cat /mnt/admin-credentials/password)" --silent --fail ' +
                            "'" + vars.scheme + '://localhost:' + string(vars.port) + "'"
                  startup: *curl
                defaults:
                  liveness: {initialDelaySeconds: {default: 10}, timeoutSeconds: {default: 5}, periodSeconds: {default: 20}, failureThreshold: {default: 10}}
                  readiness: {initialDelaySeconds: {default: 60}, timeoutSeconds: {default: 30}, periodSeconds: {default: 30}, failureThreshold: {default: 5}}
                  startup: {initialDelaySeconds: {default: 10}, timeoutSeconds: {default: 30}, periodSeconds: {default: 30}, failureThreshold: {default: 10}}
                places:
                  - {path: "{item}.probes.{probe}", otherKeys: [command]}
                  - {keys: {command: "{item}.probes.{probe}.command"}, probes: [readiness, startup], fallback: true}
                settings:
                  fields: &timings [initialDelaySeconds, timeoutSeconds, periodSeconds, successThreshold, failureThreshold]
                  ignoresZero: *timings
          - kind: Deployment
            name: "{name}-dashboards"
            when: spec.dashboards.enable
            notes: ["this workload was read from the operator's source, and not checked against the running operator"]
            containers:
              - name: dashboards
                ports: [{name: http, number: 5601}]
                handlers:
                  liveness: &stats
                    httpGet:
                      path: {cel: "spec.?dashboards.?basePath.orValue('') + '/api/reporting/stats'"}
                      port: 5601
                      scheme: {cel: "spec.?dashboards.?tls.?enable.orValue(false) ? 'HTTPS' : 'HTTP'"}
                  readiness: *stats
                  startup: *stats
                defaults: {liveness: &usual {initialDelaySeconds: {default: 10}, timeoutSeconds: {default: 5}, periodSeconds: {default: 20}, failureThreshold: {default: 10}}, readiness: *usual, startup: *usual}
      - {<<: *cluster, group: opensearch.opster.io, verified: Read}
