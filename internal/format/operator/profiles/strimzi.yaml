apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: strimzi
group: kafka.strimzi.io
source: {repository: strimzi/strimzi-kafka-operator, commit: 8541da1e33, verified: Read}
care: Setting any field of a probe drops the component's defaults
releases:
  - name: 1.1.0 and later
    since: 1.1.0
    image: strimzi/operator
    apiVersions: [v1]
    resources:
      - kind: Kafka
        plural: kafkas
        workloads:
          - &brokers
            kind: StrimziPodSet # one for each node pool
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
          - &cruiseControl
            kind: Deployment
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
          - &kafkaExporter
            kind: Deployment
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
          - &entityOperator
            kind: Deployment
            name: "{name}-entity-operator"
            when: spec.entityOperator
            labels: {strimzi.io/kind: Kafka, strimzi.io/cluster: "{name}", strimzi.io/component-type: entity-operator}
            restart: {method: Evict}
            vars: {topicPort: healthcheck-to, userPort: healthcheck-uo}
            containers:
              - name: topic-operator
                when: spec.entityOperator.topicOperator
                ports: [{name: {cel: vars.topicPort}, number: 8080}]
                handlers:
                  liveness: {httpGet: {path: /healthy, port: {cel: vars.topicPort}}}
                  readiness: {httpGet: {path: /ready, port: {cel: vars.topicPort}}}
                  startup: {httpGet: {path: /healthy, port: {cel: vars.topicPort}}}
                defaults:
                  liveness: &entity {initialDelaySeconds: {default: 10}, timeoutSeconds: {default: 5}}
                  readiness: *entity
                  startup: {<<: *usual, failureThreshold: {default: 12}}
                paths: ["spec.entityOperator.topicOperator.{probe}Probe"]
                settings: {<<: *stanza, probes: [liveness, readiness, startup]}
              - name: user-operator
                when: spec.entityOperator.userOperator
                ports: [{name: {cel: vars.userPort}, number: 8081}]
                handlers:
                  liveness: {httpGet: {path: /healthy, port: {cel: vars.userPort}}}
                  readiness: {httpGet: {path: /ready, port: {cel: vars.userPort}}}
                defaults: {liveness: *entity, readiness: *entity}
                paths: ["spec.entityOperator.userOperator.{probe}Probe"]
                settings: *stanza
      - &connectKind
        kind: KafkaConnect
        plural: kafkaconnects
        workloads:
          - kind: StrimziPodSet
            name: "{name}-connect"
            labels: {strimzi.io/kind: KafkaConnect, strimzi.io/cluster: "{name}", strimzi.io/component-type: kafka-connect}
            restart: *roll
            containers:
              - &worker
                name: "{name}-connect"
                ports: [{name: rest-api, number: 8083}]
                handlers:
                  liveness: {httpGet: {path: /health, port: rest-api}}
                  readiness: {httpGet: {path: /health, port: rest-api}}
                defaults: {liveness: &connect {initialDelaySeconds: {default: 60}, timeoutSeconds: {default: 5}}, readiness: *connect}
                paths: ["spec.{probe}Probe"]
                settings: *stanza
      - &mirrorMakerKind
        kind: KafkaMirrorMaker2
        plural: kafkamirrormaker2s
        workloads:
          - kind: StrimziPodSet
            name: "{name}-mirrormaker2"
            labels: {strimzi.io/kind: KafkaMirrorMaker2, strimzi.io/cluster: "{name}"}
            restart: *roll
            containers: [{<<: *worker, name: "{name}-mirrormaker2"}]
      - &bridgeKind
        kind: KafkaBridge
        plural: kafkabridges
        workloads:
          - &bridge
            kind: Deployment
            name: "{name}-bridge"
            labels: {strimzi.io/kind: KafkaBridge, strimzi.io/cluster: "{name}", strimzi.io/component-type: kafka-bridge}
            restart: {method: Evict}
            vars: {port: rest-api-mgmt}
            containers:
              - name: "{name}-bridge"
                ports: [{name: rest-api, number: 8080, from: spec.http.port}, {name: rest-api-mgmt, number: 8081}]
                handlers:
                  liveness: {httpGet: {path: /healthy, port: {cel: vars.port}}}
                  readiness: {httpGet: {path: /ready, port: {cel: vars.port}}}
                defaults: {liveness: *usual, readiness: *usual}
                paths: ["spec.{probe}Probe"]
                settings: *stanza

  - name: 1.0.x
    since: 1.0.0
    image: strimzi/operator
    apiVersions: [v1]
    resources:
      - &olderKafka
        kind: Kafka
        plural: kafkas
        workloads: [*brokers, *cruiseControl, *kafkaExporter, {<<: *entityOperator, vars: {topicPort: healthcheck, userPort: healthcheck}}]
      - *connectKind
      - *mirrorMakerKind
      - *bridgeKind

  - name: before 1.0.0
    image: strimzi/operator
    apiVersions: [v1, v1beta2]
    resources: [*olderKafka, *connectKind, *mirrorMakerKind, {<<: *bridgeKind, workloads: [{<<: *bridge, vars: {port: rest-api}}]}]
