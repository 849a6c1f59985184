apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: rabbitmq
group: rabbitmq.com
source: {repository: rabbitmq/cluster-operator, commit: 06cda8e8e1, verified: Run}
care: spec.override is a strategic merge patch, but a probe in it replaces the whole probe
releases:
  - apiVersions: [v1beta1]
    resources:
      - kind: RabbitmqCluster
        plural: rabbitmqclusters
        workloads:
          - kind: StatefulSet
            name: "{name}-server"
            labels: {app.kubernetes.io/name: "{name}", app.kubernetes.io/component: rabbitmq, app.kubernetes.io/part-of: rabbitmq}
            vars:
              onlyTLS: {cel: "spec.?tls.?disableNonTLSListeners.orValue(false)"}
              plainPorts: [{name: amqp, number: 5672}, {name: management, number: 15672}, {name: prometheus, number: 15692}]
              tlsPorts: [{name: amqps, number: 5671}, {name: management-tls, number: 15671}, {name: prometheus-tls, number: 15691}]
            containers:
              - name: rabbitmq
                ports:
                  cel: >-
                    [{'name': 'epmd', 'number': 4369}] + (vars.onlyTLS ? [] : vars.plainPorts) +
                    (spec.?tls.?secretName.hasValue() || spec.?secretBackend.?vault.?tls.hasValue() ? vars.tlsPorts : [])
                handlers:
                  readiness: {tcpSocket: {port: {cel: "vars.onlyTLS ? 'amqps' : 'amqp'"}}}
                  startup:
                    exec:
                      cel: >-
                        metadata.?annotations[?'rabbitmq.com/legacy-startup-probe'].optMap(_, {'command': ['/bin/bash', '-c',
                        '[[ "true" == "$(rabbitmqctl eval \'rabbit_nodes:reached_target_cluster_size().\')" ]]']})
                    httpGet:
                      cel: >-
                        metadata.?annotations[?'rabbitmq.com/legacy-startup-probe'].hasValue() ? dyn(null) : {
                        'path': '/api/health/checks/reached-target-cluster-size',
                        'port': vars.onlyTLS ? 'management-tls' : 'management', 'scheme': vars.onlyTLS ? 'HTTPS' : 'HTTP'}
                defaults:
                  readiness: {initialDelaySeconds: {default: 10}, timeoutSeconds: {default: 5}}
                  startup: {initialDelaySeconds: {default: 10}, timeoutSeconds: {default: 5}, failureThreshold: {default: 30}}
                paths: ["spec.override.statefulSet.spec.template.spec.containers[name=rabbitmq].{probe}Probe"]
                settings: {handler: Required, replaces: true, adds: true}
