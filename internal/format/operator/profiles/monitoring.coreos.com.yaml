# prometheus-operator/prometheus-operator, with the handlers for no route prefix and no TLS.
apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: prometheus-operator
group: monitoring.coreos.com
releases:
  - name: v0.91.0 and later
    since: 0.91.0
    image: prometheus-config-reloader
    apiVersions: [v1]
    resources: &resources
      - kind: Prometheus
        plural: prometheuses
        workloads:
          - kind: StatefulSet
            name: prometheus-{name}
            labels: {app.kubernetes.io/managed-by: prometheus-operator, app.kubernetes.io/name: prometheus, prometheus: "{name}"}
            restart: &restart {method: Evict}
            containers:
              - name: prometheus
                ports: [{name: web, number: 9090}]
                handlers:
                  startup: &ready {httpGet: {path: /-/ready, port: web}}
                  liveness: &healthy {httpGet: {path: /-/healthy, port: web}}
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
      - kind: Alertmanager
        plural: alertmanagers
        workloads:
          - kind: StatefulSet
            name: alertmanager-{name}
            labels: {app.kubernetes.io/managed-by: prometheus-operator, app.kubernetes.io/name: alertmanager, alertmanager: "{name}"}
            restart: *restart
            containers:
              - name: alertmanager
                ports: [{name: web, number: 9093}]
                probesWhen: "!spec.listenLocal"
                handlers: {liveness: *healthy, readiness: *ready}
                defaults:
                  liveness: {timeoutSeconds: {default: 3}, failureThreshold: {default: 10}}
                  readiness: {initialDelaySeconds: {default: 3}, timeoutSeconds: {default: 3}, periodSeconds: {default: 5}, failureThreshold: {default: 10}}
                paths: ["spec.containers[name=alertmanager].{probe}Probe"]
                settings: *merge

  - name: before v0.91.0
    image: prometheus-config-reloader
    apiVersions: [v1]
    resources: *resources
    settings: {handler: Stacks}
