apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: spark-operator
group: sparkoperator.k8s.io
source: {repository: kubeflow/spark-operator, commit: 38082f3318, verified: Read}
care: An application has only the probes in its pod templates
releases:
  - apiVersions: [v1beta2]
    settings: {handler: Required, replaces: true, adds: true, schemaless: true}
    resources:
      - kind: SparkApplication
        plural: sparkapplications
        workloads:
          - &driver
            kind: Pod
            name: "{name}-driver"
            each: spec.driver
            labels: {sparkoperator.k8s.io/app-name: "{name}", spark-role: driver}
            containers:
              - name: spark-kubernetes-driver
                paths: ["{item}.template.spec.containers[name=spark-kubernetes-driver].{probe}Probe"]
          - &executor
            kind: Pod
            name: "{name}-exec-*"
            each: spec.executor
            labels: {sparkoperator.k8s.io/app-name: "{name}", spark-role: executor}
            containers:
              - name: spark-kubernetes-executor
                paths: ["{item}.template.spec.containers[name=spark-kubernetes-executor].{probe}Probe"]
      - kind: ScheduledSparkApplication
        plural: scheduledsparkapplications
        workloads:
          - {<<: *driver, each: spec.template.driver, labels: {spark-role: driver}}
          - {<<: *executor, each: spec.template.executor, labels: {spark-role: executor}}
      - kind: SparkConnect
        plural: sparkconnects
        apiVersions: [v1alpha1]
        workloads:
          - kind: Pod
            name: "{name}-server"
            labels: {spark-role: connect-server}
            vars:
              names: {cel: "spec.?server.?template.?spec.?containers.orValue([]).map(c, c.name)"}
              container: {cel: "'spark-kubernetes-driver' in vars.names || size(vars.names) == 0 ? 'spark-kubernetes-driver' : vars.names[0]"}
            containers:
              - name: {cel: vars.container}
                handlers: {readiness: &tcp {tcpSocket: {port: 15002}}, startup: *tcp}
                defaults: {startup: {initialDelaySeconds: {default: 5}, failureThreshold: {default: 30}}}
                paths: [{cel: "'spec.server.template.spec.containers[name=' + vars.container + '].{probe}Probe'"}]
