apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: tigera-operator
group: operator.tigera.io
source: {repository: tigera/operator, commit: 40788b9b6b, verified: Read}
care: It takes four timings, from v1.43.0, and ignores settings for a probe that the container lacks
releases:
  - name: after v1.43.0
    since: 1.44.0
    image: tigera/operator
    apiVersions: [v1]
    crd: {has: ["containers[].startupProbe"]}
    needsCRD: true
    resources:
      - kind: Installation
        plural: installations
        workloads:
          - &node
            kind: DaemonSet
            name: calico-node
            namespace: calico-system
            hostNetwork: true
            labels: {k8s-app: calico-node, app.kubernetes.io/part-of: Calico}
            restart: &restart {method: Evict}
            vars: &vars
              # The status has the values that the operator has filled in.
              settings: {cel: "status.?computed.orValue(spec)"}
              isEnterprise: {cel: "vars.settings.?variant.orValue('Calico') != 'Calico'"}
              hasOneBinary: true
              hasBird:
                cel: >-
                  vars.settings.?calicoNetwork.?linuxDataplane.orValue('') != 'VPP' &&
                  vars.settings.?calicoNetwork.?bgp.optMap(bgp, bgp == 'Enabled').orValue(
                  vars.settings.?cni.?type.orValue('Calico') == 'Calico' && !(vars.settings.?kubernetesProvider.orValue('') in ['EKS', 'AKS', 'GKE']))
              checks: {cel: "vars.hasBird ? ['bird-ready', 'felix-ready'] + (vars.isEnterprise ? ['bgp-metrics-ready'] : []) : ['felix-ready']"}
              port:
                cel: >-
                  objects.FelixConfiguration.filter(f, f.metadata.name == 'default')[?0].?spec.?healthPort
                  .orValue(vars.settings.?kubernetesProvider.orValue('') == 'OpenShift' ? 9199 : 9099)
            containers:
              - &calico-node
                name: calico-node
                handlers:
                  liveness: &live {httpGet: {host: localhost, path: /liveness, port: {cel: vars.port}}}
                  readiness: &ready
                    exec:
                      command:
                        cel: >-
                          vars.hasOneBinary ? ['/usr/bin/calico', 'component', 'node', 'health'] + vars.checks.map(check, '--' + check)
                          : ['/bin/calico-node'] + vars.checks.map(check, '-' + check)
                  startup: *ready
                defaults:
                  liveness: &slow {timeoutSeconds: {default: 10}, periodSeconds: {default: 60}}
                  readiness: {timeoutSeconds: {default: 5}, periodSeconds: {default: 10}}
                  startup: {timeoutSeconds: {default: 5}, periodSeconds: {default: 2}, failureThreshold: {default: 150}}
                paths: ["spec.calicoNodeDaemonSet.spec.template.spec.containers[name=calico-node].{probe}Probe"]
                settings:
                  <<: &timings
                    probes: [liveness, readiness]
                    fields: [initialDelaySeconds, timeoutSeconds, periodSeconds, failureThreshold]
                    ignoresZero: [timeoutSeconds, periodSeconds, failureThreshold]
                  probes: [liveness, readiness, startup]
          - &typha
            kind: Deployment
            name: calico-typha
            namespace: calico-system
            hostNetwork: true
            labels: {k8s-app: calico-typha, app.kubernetes.io/part-of: Calico}
            restart: *restart
            vars: *vars
            containers:
              - name: calico-typha
                handlers:
                  liveness: {httpGet: {host: localhost, path: /liveness, port: {cel: vars.port - 1}}}
                  readiness: {httpGet: {host: localhost, path: /readiness, port: {cel: vars.port - 1}}}
                defaults: {liveness: *slow, readiness: &seldom {timeoutSeconds: {default: 10}, periodSeconds: {default: 30}}}
                paths: ["spec.typhaDeployment.spec.template.spec.containers[name=calico-typha].{probe}Probe"]
                settings: *timings
          - &controllers
            kind: Deployment
            name: calico-kube-controllers
            namespace: calico-system
            labels: {k8s-app: calico-kube-controllers, app.kubernetes.io/part-of: Calico}
            restart: *restart
            vars: *vars
            containers:
              - name: calico-kube-controllers
                handlers:
                  liveness:
                    exec: {command: {cel: "vars.hasOneBinary ? ['/usr/bin/calico', 'health', '--port=9440', '--type=liveness'] : ['/usr/bin/check-status', '-l']"}}
                  readiness:
                    exec: {command: {cel: "vars.hasOneBinary ? ['/usr/bin/calico', 'health', '--port=9440', '--type=readiness'] : ['/usr/bin/check-status', '-r']"}}
                defaults:
                  liveness: {initialDelaySeconds: {default: 10}, timeoutSeconds: {default: 10}, periodSeconds: {default: 60}, failureThreshold: {default: 6}}
                  readiness: *seldom
                paths: ["spec.calicoKubeControllersDeployment.spec.template.spec.containers[name=calico-kube-controllers].{probe}Probe"]
                settings: *timings
          # The schema offers probe settings here, and the container has no probes.
          - &csi
            kind: DaemonSet
            name: csi-node-driver
            namespace: calico-system
            when: spec.csiNodeDriverDaemonSet
            restart: *restart
            containers:
              - name: calico-csi
                paths: ["spec.csiNodeDriverDaemonSet.spec.template.spec.containers[name=calico-csi].{probe}Probe"]
                settings: *timings
      - &apiServer
        kind: APIServer
        plural: apiservers
        workloads:
          - kind: Deployment
            name: calico-apiserver
            namespace: calico-system
            labels: {k8s-app: calico-apiserver, app.kubernetes.io/part-of: Calico}
            restart: *restart
            containers:
              - name: calico-apiserver
                handlers: {readiness: {httpGet: {scheme: HTTPS, path: /readyz, port: 5443}}}
                defaults: {readiness: {timeoutSeconds: {default: 5}, periodSeconds: {default: 60}}}
                paths: ["spec.apiServerDeployment.spec.template.spec.containers[name=calico-apiserver].{probe}Probe"]
                settings: *timings
      - kind: Goldmane
        plural: goldmanes
        workloads:
          - &goldmane
            kind: Deployment
            name: goldmane
            namespace: calico-system
            labels: {k8s-app: goldmane, app.kubernetes.io/part-of: Calico}
            restart: *restart
            vars: {hasOneBinary: true}
            containers:
              - name: goldmane
                handlers:
                  liveness:
                    exec: {command: {cel: "vars.hasOneBinary ? ['/usr/bin/calico', 'health', '--port=8080', '--type=liveness'] : ['/health', '-live']"}}
                  readiness:
                    exec: {command: {cel: "vars.hasOneBinary ? ['/usr/bin/calico', 'health', '--port=8080', '--type=readiness'] : ['/health', '-ready']"}}
                defaults:
                  liveness: {timeoutSeconds: {default: 5}, periodSeconds: {default: {cel: "vars.hasOneBinary ? 10 : 60"}}}
                  readiness: {timeoutSeconds: {default: 5}, periodSeconds: {default: {cel: "vars.hasOneBinary ? 10 : 30"}}}
                paths: ["spec.goldmaneDeployment.spec.template.spec.containers[name=goldmane].{probe}Probe"]
                settings: *timings

  # Only Enterprise has the one binary here.
  - name: v1.43.0
    since: 1.43.0
    image: tigera/operator
    apiVersions: [v1]
    crd: {has: ["containers[].livenessProbe"], lacks: ["containers[].startupProbe"]}
    resources:
      - kind: Installation
        plural: installations
        workloads:
          - <<: *node
            vars: &byVariant {<<: *vars, hasOneBinary: {cel: vars.isEnterprise}}
            containers: [&withoutStartup {<<: *calico-node, handlers: {liveness: *live, readiness: *ready}, settings: *timings}]
          - *typha
          - {<<: *controllers, vars: *byVariant}
          - *csi
      - *apiServer
      - kind: Goldmane
        plural: goldmanes
        workloads:
          - <<: *goldmane
            vars: {hasOneBinary: {cel: "objects.Installation.exists(i, i.?spec.?variant.orValue('Calico') != 'Calico')"}}

  - name: before v1.43.0
    image: tigera/operator
    apiVersions: [v1]
    crd: {lacks: ["containers[].livenessProbe"]}
    settings: {probes: []}
    resources:
      - kind: Installation
        plural: installations
        workloads:
          - <<: *node
            vars: &severalBinaries {<<: *vars, hasOneBinary: false}
            containers: [{<<: *withoutStartup, defaults: {liveness: *slow, readiness: *seldom}}]
          - *typha
          - {<<: *controllers, vars: *severalBinaries}
      - *apiServer
      - {kind: Goldmane, plural: goldmanes, workloads: [{<<: *goldmane, vars: {hasOneBinary: false}}]}
