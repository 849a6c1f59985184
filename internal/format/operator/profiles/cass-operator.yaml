apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: cass-operator
group: cassandra.datastax.com
source: {repository: k8ssandra/cass-operator, commit: d56972905e, verified: Read}
care: Your settings replace the whole probe, and all racks share them
releases:
  - apiVersions: [v1beta1]
    resources:
      - kind: CassandraDatacenter
        plural: cassandradatacenters
        workloads:
          - kind: StatefulSet # one for each rack
            name: "*-{name}-*-sts"
            labels: {cassandra.datastax.com/datacenter: "{name}", app.kubernetes.io/managed-by: cass-operator}
            vars:
              port:
                cel: >-
                  spec.?podTemplateSpec.?spec.?containers.orValue([]).filter(c, c.name == 'cassandra')
                  .map(c, c.?ports.orValue([]))[?0].orValue([]).filter(p, p.?name.orValue('') == 'mgmt-api-http')
                  .map(p, p.containerPort)[?0].orValue(8080)
            containers:
              - name: cassandra
                ports: [{name: native, number: 9042}, {name: internode, number: 7000}, {name: mgmt-api-http, number: 8080}]
                handlers:
                  liveness: {httpGet: {path: /api/v0/probes/liveness, port: {cel: vars.port}}}
                  readiness: {httpGet: {path: /api/v0/probes/readiness, port: {cel: vars.port}}}
                defaults:
                  liveness: {initialDelaySeconds: {default: 15}, timeoutSeconds: {default: 10}, periodSeconds: {default: 15}}
                  readiness: {initialDelaySeconds: {default: 20}, timeoutSeconds: {default: 10}}
                paths: ["spec.podTemplateSpec.spec.containers[name=cassandra].{probe}Probe"]
                settings: {handler: Required, replaces: true, adds: true}
            unknown: {cel: "spec.?managementApiAuth.?manual.hasValue() ? 'with manual managementApiAuth the operator rewrites the probes' : ''"}
