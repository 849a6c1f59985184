apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: victoriametrics-operator
group: operator.victoriametrics.com
source: {repository: VictoriaMetrics/operator, commit: d0d258c86b, verified: Run}
care: With TLS there is only a startup probe, until you configure any probe; that brings the others back
releases:
  - apiVersions: [v1beta1]
    resources:
      - kind: VMSingle
        plural: vmsingles
        workloads:
          - &app
            kind: Deployment
            name: vmsingle-{name}
            each: spec
            labels: &labels {managed-by: vm-operator, app.kubernetes.io/name: vmsingle, app.kubernetes.io/instance: "{name}"}
            vars: &vars
              container: vmsingle
              defaultPort: 8429
              needsLiveness: false
              path: /health
              port: {cel: "int(item.?internalListenPort.or(item.?port).orValue(vars.defaultPort))"}
              tls: {cel: "item.?extraArgs.?tls.orValue('').lowerAscii().startsWith('true')"}
              prefix: {cel: "item.?extraArgs[?'http.pathPrefix'].orValue('/')"}
              isProxied:
                cel: >-
                  item.?extraArgs[?'httpListenAddr.useProxyProtocol'].orValue('').lowerAscii().startsWith('true') ||
                  (item.?useProxyProtocol.orValue(false) && !has(item.internalListenPort))
              hasAll: {cel: "!vars.tls || has(item.livenessProbe) || has(item.readinessProbe) || has(item.startupProbe)"}
              httpGet: {cel: "{'path': cleanPath(vars.prefix + vars.path), 'port': vars.port, 'scheme': vars.tls ? 'HTTPS' : 'HTTP'}"}
            containers:
              - &main
                name: {cel: vars.container}
                ports: [&http {name: http, number: {cel: "int(item.?port.orValue(vars.defaultPort))"}}]
                probesWhen:
                  liveness: {cel: vars.hasAll && vars.needsLiveness}
                  readiness: {cel: vars.hasAll}
                  startup: {cel: "!vars.hasAll || has(item.startupProbe)"}
                handlers:
                  liveness: &health {cel: "vars.isProxied ? {'tcpSocket': dyn({'port': vars.port})} : {'httpGet': vars.httpGet}"}
                  readiness: *health
                  startup: {tcpSocket: &tcp {port: {cel: vars.port}}}
                defaults: {liveness: &usual {timeoutSeconds: {default: 5}, periodSeconds: {default: 5}, failureThreshold: {default: 10}}, readiness: *usual, startup: *usual}
                places:
                  - path: "{item}.{probe}Probe"
                    handler: Evicts
                    stacks: [grpc]
                    completes: {httpGet: {cel: vars.httpGet}, tcpSocket: *tcp}
                    schemaless: true
                  - {path: {cel: "'{item}.containers[name=' + vars.container + '].{probe}Probe'"}, fallback: true, adds: true}
                settings: &patch
                  handler: Stacks
                  schemaless: true
                  ignoresZero: [initialDelaySeconds, timeoutSeconds, periodSeconds, successThreshold, failureThreshold]
      - kind: VMAgent
        plural: vmagents
        workloads:
          - &agent
            <<: *app
            name: vmagent-{name}
            when: {cel: "!item.?statefulMode.orValue(false) && !item.?daemonSetMode.orValue(false)"}
            labels: {<<: *labels, app.kubernetes.io/name: vmagent}
            vars: {<<: *vars, container: vmagent, needsLiveness: true}
            containers:
              - &reloader
                name: config-reloader
                when: "!spec.ingestOnlyMode"
                ports: [{name: reloader-http, number: 8435}]
                handlers: {liveness: &reloads {httpGet: {path: /health, port: 8435}}, readiness: *reloads}
                defaults: {readiness: {initialDelaySeconds: {default: 5}}}
                paths: ["{item}.containers[name=config-reloader].{probe}Probe"]
                settings: {<<: *patch, adds: true}
              - *main
          - {<<: *agent, kind: StatefulSet, when: spec.statefulMode}
          - {<<: *agent, kind: DaemonSet, when: spec.daemonSetMode}
      - kind: VMAlert
        plural: vmalerts
        workloads:
          - <<: *app
            kind: Deployment
            name: vmalert-{name}
            labels: {<<: *labels, app.kubernetes.io/name: vmalert}
            vars: {<<: *vars, container: vmalert, defaultPort: 8080, needsLiveness: true}
            containers:
              - *main
              - {<<: *reloader, when: {cel: "spec.?selectAllByDefault.orValue(false) || has(spec.ruleSelector) || has(spec.ruleNamespaceSelector)"}}
      - kind: VMAuth
        plural: vmauths
        workloads:
          - <<: *app
            kind: Deployment
            name: vmauth-{name}
            labels: {<<: *labels, app.kubernetes.io/name: vmauth}
            vars: {<<: *vars, container: vmauth, defaultPort: 8427, needsLiveness: true}
            containers:
              - {<<: *main, ports: [*http, {name: {cel: "has(item.internalListenPort) ? 'internal' : ''"}, number: {cel: vars.port}}]}
              - {<<: *reloader, when: "!spec.externalConfig"}
      - kind: VMAlertmanager
        plural: vmalertmanagers
        workloads:
          - <<: *app
            kind: StatefulSet
            name: vmalertmanager-{name}
            labels: {<<: *labels, app.kubernetes.io/name: vmalertmanager}
            vars:
              <<: *vars
              container: alertmanager
              path: /-/healthy
              needsLiveness: true
              port: {cel: "item.?portName.orValue('web')"}
              tls: {cel: "item.?webConfig.?tls_server_config.hasValue()"}
              prefix: {cel: "item.?routePrefix.orValue('/')"}
            containers:
              - {<<: *main, ports: [{name: {cel: vars.port}, number: 9093}, {name: mesh-tcp, number: 9094}, {name: mesh-udp, number: 9094}]}
              - *reloader
      - kind: VMCluster
        plural: vmclusters
        workloads:
          - <<: *app
            kind: StatefulSet
            name: vmstorage-{name}
            each: spec.vmstorage
            labels: {<<: *labels, app.kubernetes.io/name: vmstorage}
            vars: {<<: *vars, container: vmstorage, defaultPort: 8482, needsLiveness: false}
            containers:
              - <<: *main
                ports:
                  - *http
                  - {name: vminsert, number: {cel: "int(item.?vmInsertPort.orValue(8400))"}}
                  - {name: vmselect, number: {cel: "int(item.?vmSelectPort.orValue(8401))"}}
          - <<: *app
            kind: StatefulSet
            name: vmselect-{name}
            each: spec.vmselect
            labels: {<<: *labels, app.kubernetes.io/name: vmselect}
            vars: {<<: *vars, container: vmselect, defaultPort: 8481, needsLiveness: true}
          - <<: *app
            kind: Deployment
            name: vminsert-{name}
            each: spec.vminsert
            labels: {<<: *labels, app.kubernetes.io/name: vminsert}
            vars: {<<: *vars, container: vminsert, defaultPort: 8480, needsLiveness: true}
      - kind: VLSingle
        plural: vlsingles
        apiVersions: [v1]
        workloads:
          - <<: *app
            kind: Deployment
            name: vlsingle-{name}
            labels: {<<: *labels, app.kubernetes.io/name: vlsingle}
            vars: {<<: *vars, container: vlsingle, defaultPort: 9428, needsLiveness: false}
      - kind: VLAgent
        plural: vlagents
        apiVersions: [v1]
        workloads:
          - <<: *app
            kind: StatefulSet
            name: vlagent-{name}
            labels: {<<: *labels, app.kubernetes.io/name: vlagent}
            vars: {<<: *vars, container: vlagent, defaultPort: 9429, needsLiveness: true}
      - kind: VLCluster
        plural: vlclusters
        apiVersions: [v1]
        workloads:
          - <<: *app
            kind: StatefulSet
            name: vlstorage-{name}
            each: spec.vlstorage
            labels: {<<: *labels, app.kubernetes.io/name: vlstorage}
            vars: {<<: *vars, container: vlstorage, defaultPort: 9491, needsLiveness: false}
          - <<: *app
            kind: Deployment
            name: vlselect-{name}
            each: spec.vlselect
            labels: {<<: *labels, app.kubernetes.io/name: vlselect}
            vars: {<<: *vars, container: vlselect, defaultPort: 9471, needsLiveness: true}
          - <<: *app
            kind: Deployment
            name: vlinsert-{name}
            each: spec.vlinsert
            labels: {<<: *labels, app.kubernetes.io/name: vlinsert}
            vars: {<<: *vars, container: vlinsert, defaultPort: 9481, needsLiveness: true}
      - kind: VTSingle
        plural: vtsingles
        apiVersions: [v1]
        workloads:
          - <<: *app
            kind: Deployment
            name: vtsingle-{name}
            labels: {<<: *labels, app.kubernetes.io/name: vtsingle}
            vars: {<<: *vars, container: vtsingle, defaultPort: 10428, needsLiveness: false}
      - kind: VTCluster
        plural: vtclusters
        apiVersions: [v1]
        workloads:
          - <<: *app
            kind: StatefulSet
            name: vtstorage-{name}
            each: spec.storage
            labels: {<<: *labels, app.kubernetes.io/name: vtstorage}
            vars: {<<: *vars, container: vtstorage, defaultPort: 10491, needsLiveness: false}
          - <<: *app
            kind: Deployment
            name: vtselect-{name}
            each: spec.select
            labels: {<<: *labels, app.kubernetes.io/name: vtselect}
            vars: {<<: *vars, container: vtselect, defaultPort: 10471, needsLiveness: true}
          - <<: *app
            kind: Deployment
            name: vtinsert-{name}
            each: spec.insert
            labels: {<<: *labels, app.kubernetes.io/name: vtinsert}
            vars: {<<: *vars, container: vtinsert, defaultPort: 10481, needsLiveness: true}
