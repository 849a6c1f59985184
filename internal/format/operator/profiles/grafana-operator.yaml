apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: grafana-operator
group: grafana.integreatly.org
source: {repository: grafana/grafana-operator, commit: 4c77de5f58, verified: Run}
care: A handler of another type is added to the operator's, so the type cannot be changed
releases:
  - apiVersions: [v1beta1]
    resources:
      - kind: Grafana
        plural: grafanas
        workloads:
          - kind: Deployment
            name: "{name}-deployment"
            when: "!spec.external"
            vars: {port: {cel: "int(spec.?config.?server.?http_port.orValue(3000))"}}
            containers:
              - name: grafana
                ports: [{name: grafana-http, number: {cel: vars.port}}, {name: grafana-alert, number: 9094}]
                handlers: {readiness: {httpGet: {path: /api/health, port: {cel: vars.port}}}}
                defaults: {readiness: {timeoutSeconds: {default: 3}, failureThreshold: {default: 1}}}
                paths: ["spec.deployment.spec.template.spec.containers[name=grafana].{probe}Probe"]
                settings:
                  handler: Stacks
                  adds: true
                  ignoresZero: [initialDelaySeconds, timeoutSeconds, periodSeconds, successThreshold, failureThreshold]
