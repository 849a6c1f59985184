apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: mongodb-community-operator
group: mongodbcommunity.mongodb.com
source: {repository: mongodb/mongodb-kubernetes-operator, commit: f6a53c9612, verified: Read}
care: Readiness is on the agent, and mongod has no probes
releases:
  - apiVersions: [v1]
    resources:
      - kind: MongoDBCommunity
        plural: mongodbcommunity
        workloads:
          - &members
            kind: StatefulSet
            name: "{name}"
            containers:
              - name: mongod
                paths: ["spec.statefulSet.spec.template.spec.containers[name=mongod].{probe}Probe"]
                settings: &whole {handler: Required, adds: true, schemaless: true}
              - name: mongodb-agent
                handlers: {readiness: {exec: {command: [/opt/scripts/readinessprobe]}}}
                defaults: {readiness: {initialDelaySeconds: {default: 5}, failureThreshold: {default: 40}}}
                places:
                  - path: &agent spec.statefulSet.spec.template.spec.containers[name=mongodb-agent].{probe}Probe
                    probes: [liveness, startup]
                  - path: *agent
                    probes: [readiness]
                    handler: Stacks
                    handlerTypes: [exec, httpGet, tcpSocket]
                    fields: &timings [initialDelaySeconds, timeoutSeconds, periodSeconds, successThreshold, failureThreshold]
                    ignoresZero: *timings
                settings: *whole
          - {<<: *members, name: "{name}-arb", when: {cel: "spec.?arbiters.orValue(0) > 0"}}
