# strimzi/strimzi-kafka-operator.
apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: strimzi
group: kafka.strimzi.io
releases:
  - name: current
    apiVersions: [v1, v1beta2]
    resources:
      - kind: Kafka
        plural: kafkas
        workloads:
          - kind: StrimziPodSet # one for each node pool
            name: "{name}-*"
            labels: {strimzi.io/kind: Kafka, strimzi.io/cluster: "{name}", strimzi.io/component-type: kafka}
            restart: &roll {method: AnnotatePod, annotation: strimzi.io/manual-rolling-update, value: "true"}
            containers:
              - name: kafka
                handlers:
                  liveness: {exec: {command: [/opt/kafka/kafka_liveness.sh]}}
                  readiness: {exec: {command: [/opt/kafka/kafka_readiness.sh]}}
                defaults: {liveness: &usual {initialDelaySeconds: {default: 15}, timeoutSeconds: {default: 5}}, readiness: *usual}
                paths: ["spec.kafka.{probe}Probe"]
                settings: &stanza
                  probes: [liveness, readiness]
                  fields: [initialDelaySeconds, timeoutSeconds, periodSeconds, successThreshold, failureThreshold]
                  replaces: true
                  gaps: *usual
          - kind: Deployment
            name: "{name}-cruise-control"
            when: spec.cruiseControl
            labels: {strimzi.io/kind: Kafka, strimzi.io/cluster: "{name}", strimzi.io/component-type: cruise-control}
            restart: {method: Evict}
            containers:
              - name: cruise-control
                handlers:
                  liveness: {exec: {command: [/opt/cruise-control/cruise_control_healthcheck.sh]}}
                  readiness: {exec: {command: [/opt/cruise-control/cruise_control_healthcheck.sh]}}
                defaults: {liveness: *usual, readiness: *usual}
                paths: ["spec.cruiseControl.{probe}Probe"]
                settings: *stanza
          - kind: Deployment
            name: "{name}-kafka-exporter"
            when: spec.kafkaExporter
            labels: {strimzi.io/kind: Kafka, strimzi.io/cluster: "{name}", strimzi.io/component-type: kafka-exporter}
            restart: {method: Evict}
            containers:
              - name: "{name}-kafka-exporter"
                ports: [{name: tcp-prometheus, number: 9404}]
                handlers:
                  liveness: {httpGet: {path: /healthz, port: tcp-prometheus}}
                  readiness: {httpGet: {path: /healthz, port: tcp-prometheus}}
                defaults: {liveness: &exporter {initialDelaySeconds: {default: 15}, timeoutSeconds: {default: 15}, periodSeconds: {default: 30}}, readiness: *exporter}
                paths: ["spec.kafkaExporter.{probe}Probe"]
                settings: *stanza
          - kind: Deployment
            name: "{name}-entity-operator"
            when: spec.entityOperator
            labels: {strimzi.io/kind: Kafka, strimzi.io/cluster: "{name}", strimzi.io/component-type: entity-operator}
            restart: {method: Evict}
            containers:
              - name: topic-operator
                when: spec.entityOperator.topicOperator
                ports: [{name: healthcheck, number: 8080}]
                handlers:
                  liveness: {httpGet: {path: /healthy, port: healthcheck}}
                  readiness: {httpGet: {path: /ready, port: healthcheck}}
                  startup: {httpGet: {path: /healthy, port: healthcheck}}
                defaults:
                  liveness: &entity {initialDelaySeconds: {default: 10}, timeoutSeconds: {default: 5}}
                  readiness: *entity
                  startup: {<<: *usual, failureThreshold: {default: 12}}
                paths: ["spec.entityOperator.topicOperator.{probe}Probe"]
                settings: {<<: *stanza, probes: [liveness, readiness, startup]}
              - name: user-operator
                when: spec.entityOperator.userOperator
                ports: [{name: healthcheck, number: 8081}]
                handlers:
                  liveness: {httpGet: {path: /healthy, port: healthcheck}}
                  readiness: {httpGet: {path: /ready, port: healthcheck}}
                defaults: {liveness: *entity, readiness: *entity}
                paths: ["spec.entityOperator.userOperator.{probe}Probe"]
                settings: *stanza
      - kind: KafkaConnect
        plural: kafkaconnects
        workloads:
          - kind: StrimziPodSet
            name: "{name}-connect"
            labels: {strimzi.io/kind: KafkaConnect, strimzi.io/cluster: "{name}", strimzi.io/component-type: kafka-connect}
            restart: *roll
            containers:
              - name: "{name}-connect"
                ports: [{name: rest-api, number: 8083}]
                handlers:
                  liveness: {httpGet: {path: /health, port: rest-api}}
                  readiness: {httpGet: {path: /health, port: rest-api}}
                defaults: {liveness: &connect {initialDelaySeconds: {default: 60}, timeoutSeconds: {default: 5}}, readiness: *connect}
                paths: ["spec.{probe}Probe"]
                settings: *stanza
      - kind: KafkaBridge
        plural: kafkabridges
        workloads:
          # The port of its health endpoints varies with the release.
          - kind: Deployment
            name: "{name}-bridge"
            labels: {strimzi.io/kind: KafkaBridge, strimzi.io/cluster: "{name}", strimzi.io/component-type: kafka-bridge}
            restart: {method: Evict}
            containers:
              - name: "{name}-bridge"
                handlers:
                  liveness: {}
                  readiness: {}
                defaults: {liveness: *usual, readiness: *usual}
                paths: ["spec.{probe}Probe"]
                settings: *stanza
