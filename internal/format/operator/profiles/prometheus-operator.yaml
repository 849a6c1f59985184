apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: prometheus-operator
group: monitoring.coreos.com
source: {repository: prometheus-operator/prometheus-operator, commit: 6adcebc507, verified: Run}
care: A timing of 0 keeps the default; before v0.91.0 the handler's type cannot be changed
releases:
  - name: v0.91.0 and later
    since: 0.91.0
    image: prometheus-config-reloader
    apiVersions: [v1]
    resources: &resources
      - kind: Prometheus
        plural: prometheuses
        workloads:
          - &server
            kind: StatefulSet
            name: prometheus-{name}
            labels: {app.kubernetes.io/managed-by: prometheus-operator, app.kubernetes.io/name: prometheus, prometheus: "{name}"}
            restart: &restart {method: Evict}
            vars: &vars
              port: {cel: "spec.?portName.orValue('web')"}
              scheme: {cel: "spec.?web.?tlsConfig.hasValue() ? 'HTTPS' : dyn(null)"}
              ready: {cel: "cleanPath(spec.?routePrefix.orValue('/') + '/-/ready')"}
              healthy: {cel: "cleanPath(spec.?routePrefix.orValue('/') + '/-/healthy')"}
              isLocal: {cel: "spec.?listenLocal.orValue(false)"}
              script: >-
                if [ -x "$(command -v curl)" ]; then exec curl --fail http://localhost:9090%;
                elif [ -x "$(command -v wget)" ]; then exec wget -q -O /dev/null http://localhost:9090%; else exit 1; fi
            containers:
              - name: prometheus
                ports: [{name: {cel: vars.port}, number: 9090}]
                handlers:
                  startup: &ready
                    httpGet: {cel: "vars.isLocal ? dyn(null) : {'path': vars.ready, 'port': vars.port, 'scheme': vars.scheme}"}
                    exec: {cel: "vars.isLocal ? {'command': ['sh', '-c', vars.script.replace('%', vars.ready)]} : dyn(null)"}
                  liveness:
                    httpGet: {cel: "vars.isLocal ? dyn(null) : {'path': vars.healthy, 'port': vars.port, 'scheme': vars.scheme}"}
                    exec: {cel: "vars.isLocal ? {'command': ['sh', '-c', vars.script.replace('%', vars.healthy)]} : dyn(null)"}
                  readiness: *ready
                defaults:
                  startup:
                    timeoutSeconds: {default: 3}
                    periodSeconds: {default: 15, derive: &duration {from: spec.maximumStartupDurationSeconds, formula: minutes}}
                    failureThreshold: {default: 60, derive: *duration}
                  liveness: {timeoutSeconds: {default: 3}, periodSeconds: {default: 5}, failureThreshold: {default: 6}}
                  readiness: {timeoutSeconds: {default: 3}, periodSeconds: {default: 5}}
                paths: ["spec.containers[name=prometheus].{probe}Probe"]
                settings: &merge
                  handler: Evicts
                  adds: true
                  ignoresZero: [initialDelaySeconds, timeoutSeconds, periodSeconds, successThreshold, failureThreshold]
      - kind: PrometheusAgent
        plural: prometheusagents
        apiVersions: [v1alpha1]
        workloads:
          - &agent
            <<: *server
            name: prom-agent-{name}
            when: "!spec.mode=DaemonSet"
            labels: {app.kubernetes.io/managed-by: prometheus-operator, app.kubernetes.io/name: prometheus-agent, app.kubernetes.io/instance: "{name}"}
          - {<<: *agent, kind: DaemonSet, when: spec.mode=DaemonSet}
      - kind: Alertmanager
        plural: alertmanagers
        workloads:
          - kind: StatefulSet
            name: alertmanager-{name}
            labels: {app.kubernetes.io/managed-by: prometheus-operator, app.kubernetes.io/name: alertmanager, alertmanager: "{name}"}
            restart: *restart
            vars: *vars
            containers:
              - name: alertmanager
                ports: [{name: {cel: vars.port}, number: 9093}, {name: mesh-tcp, number: 9094}, {name: mesh-udp, number: 9094}]
                probesWhen: "!spec.listenLocal"
                handlers:
                  liveness: {httpGet: {path: {cel: vars.healthy}, port: {cel: vars.port}, scheme: {cel: vars.scheme}}}
                  readiness: {httpGet: {path: {cel: vars.ready}, port: {cel: vars.port}, scheme: {cel: vars.scheme}}}
                defaults:
                  liveness: {timeoutSeconds: {default: 3}, failureThreshold: {default: 10}}
                  readiness: {initialDelaySeconds: {default: 3}, timeoutSeconds: {default: 3}, periodSeconds: {default: 5}, failureThreshold: {default: 10}}
                paths: ["spec.containers[name=alertmanager].{probe}Probe"]
                settings: *merge
      - kind: ThanosRuler
        plural: thanosrulers
        workloads:
          - kind: StatefulSet
            name: thanos-ruler-{name}
            labels: {app.kubernetes.io/managed-by: prometheus-operator, app.kubernetes.io/name: thanos-ruler, thanos-ruler: "{name}"}
            restart: *restart
            vars: *vars
            containers:
              - name: thanos-ruler
                ports: [{name: {cel: vars.port}, number: 10902}, {name: grpc, number: 10901}]
                paths: ["spec.containers[name=thanos-ruler].{probe}Probe"]
                settings: *merge

  - name: before v0.91.0
    image: prometheus-config-reloader
    apiVersions: [v1]
    resources: *resources
    settings: {handler: Stacks}
