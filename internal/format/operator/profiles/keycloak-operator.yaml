apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: keycloak-operator
group: k8s.keycloak.org
source: {repository: keycloak/keycloak, commit: 0064e060fc, verified: Read}
care: Only the period and the failure threshold have a setting; the rest needs a whole probe in the unsupported pod template
releases:
  - name: with probe settings
    apiVersions: [v2beta1, v2alpha1]
    crd: {has: [spec.readinessProbe]}
    resources:
      - kind: Keycloak
        plural: keycloaks
        workloads:
          - &server
            kind: StatefulSet
            name: "{name}"
            labels: {app: keycloak, app.kubernetes.io/managed-by: keycloak-operator, app.kubernetes.io/instance: "{name}"}
            vars:
              # An option whose value is in a Secret makes what depends on it unknown.
              options: {cel: "spec.?additionalOptions.orValue([])"}
              tls: {cel: "spec.?http.?tlsSecret.hasValue()"}
              onMainPort:
                cel: >-
                  vars.options.exists(o, o.name == 'legacy-observability-interface' && o.value == 'true') ||
                  vars.options.exists(o, o.name == 'http-management-health-enabled' && o.value != 'true')
              port:
                cel: >-
                  !vars.onMainPort ? spec.?httpManagement.?port.orValue(9000) :
                  vars.tls ? spec.?http.?httpsPort.orValue(8443) : spec.?http.?httpPort.orValue(8080)
              scheme:
                cel: "vars.tls && (vars.onMainPort || !vars.options.exists(o, o.name == 'http-management-scheme' && o.value == 'http')) ? 'HTTPS' : 'HTTP'"
              base:
                cel: >-
                  (vars.options.filter(o, o.name == 'http-management-relative-path') + vars.options.filter(o, o.name == 'http-relative-path'))
                  [?0].optMap(o, o.value.endsWith('/') ? o.value : o.value + '/').orValue('/')
            containers:
              - &keycloak
                name: keycloak
                ports: [{name: https, number: 8443}, {name: http, number: 8080}, {name: management, number: 9000}]
                handlers:
                  liveness: {httpGet: {<<: &address {port: {cel: vars.port}, scheme: {cel: vars.scheme}}, path: {cel: vars.base + 'health/live'}}}
                  readiness: {httpGet: {<<: *address, path: {cel: vars.base + 'health/ready'}}}
                  startup: {httpGet: {<<: *address, path: {cel: vars.base + 'health/started'}}}
                defaults: {startup: {periodSeconds: {default: 1}, failureThreshold: {default: 600}}}
                places:
                  - {path: "spec.{probe}Probe", fields: [periodSeconds, failureThreshold], replaces: true}
                  - &whole {path: "spec.unsupported.podTemplate.spec.containers[0].{probe}Probe", handler: Required, replaces: true, fallback: true}

  - name: without probe settings
    apiVersions: [v2alpha1]
    crd: {lacks: [spec.readinessProbe]}
    needsCRD: true
    resources:
      - kind: Keycloak
        plural: keycloaks
        workloads: [{<<: *server, containers: [{<<: *keycloak, places: [*whole]}]}]
