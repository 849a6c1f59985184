# tigera/operator, with the handlers of open-source Calico in its default set-up.
apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: tigera-operator
group: operator.tigera.io
releases:
  - name: v1.43.0
    apiVersions: [v1]
    crd: {has: ["containers[].livenessProbe"], lacks: ["containers[].startupProbe"]}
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
            containers:
              - &calico-node
                name: calico-node
                handlers:
                  liveness: &live {httpGet: {host: localhost, path: /liveness, port: 9099}}
                  readiness: &ready {exec: {command: [/bin/calico-node, -bird-ready, -felix-ready]}}
                defaults:
                  liveness: {timeoutSeconds: {default: 10}, periodSeconds: {default: 60}}
                  readiness: {timeoutSeconds: {default: 5}, periodSeconds: {default: 10}}
                paths: ["spec.calicoNodeDaemonSet.spec.template.spec.containers[name=calico-node].{probe}Probe"]
                settings: &timings
                  probes: [liveness, readiness]
                  fields: [initialDelaySeconds, timeoutSeconds, periodSeconds, failureThreshold]
                  ignoresZero: [timeoutSeconds, periodSeconds, failureThreshold]
          - &typha
            kind: Deployment
            name: calico-typha
            namespace: calico-system
            hostNetwork: true
            labels: {k8s-app: calico-typha, app.kubernetes.io/part-of: Calico}
            restart: *restart
            containers:
              - name: calico-typha
                handlers:
                  liveness: {httpGet: {host: localhost, path: /liveness, port: 9098}}
                  readiness: {httpGet: {host: localhost, path: /readiness, port: 9098}}
                defaults:
                  liveness: {timeoutSeconds: {default: 10}, periodSeconds: {default: 60}}
                  readiness: {timeoutSeconds: {default: 10}, periodSeconds: {default: 30}}
                paths: ["spec.typhaDeployment.spec.template.spec.containers[name=calico-typha].{probe}Probe"]
                settings: *timings
          - &controllers
            kind: Deployment
            name: calico-kube-controllers
            namespace: calico-system
            labels: {k8s-app: calico-kube-controllers, app.kubernetes.io/part-of: Calico}
            restart: *restart
            containers:
              - name: calico-kube-controllers
                handlers:
                  liveness: {exec: {command: [/usr/bin/check-status, -l]}}
                  readiness: {exec: {command: [/usr/bin/check-status, -r]}}
                defaults:
                  liveness: {initialDelaySeconds: {default: 10}, timeoutSeconds: {default: 10}, periodSeconds: {default: 60}, failureThreshold: {default: 6}}
                  readiness: {timeoutSeconds: {default: 10}, periodSeconds: {default: 30}}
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
      - kind: APIServer
        plural: apiservers
        workloads:
          - kind: Deployment
            name: calico-apiserver
            namespace: calico-system
            labels: {k8s-app: calico-apiserver, app.kubernetes.io/part-of: Calico}
            restart: *restart
            containers:
              - name: calico-apiserver
                handlers:
                  readiness: {httpGet: {scheme: HTTPS, path: /readyz, port: 5443}}
                defaults:
                  readiness: {timeoutSeconds: {default: 5}, periodSeconds: {default: 60}}
                paths: ["spec.apiServerDeployment.spec.template.spec.containers[name=calico-apiserver].{probe}Probe"]
                settings: *timings
      - kind: Goldmane
        plural: goldmanes
        workloads:
          - kind: Deployment
            name: goldmane
            namespace: calico-system
            labels: {k8s-app: goldmane, app.kubernetes.io/part-of: Calico}
            restart: *restart
            containers:
              - name: goldmane
                handlers:
                  liveness: {exec: {command: [/health, -live]}}
                  readiness: {exec: {command: [/health, -ready]}}
                defaults:
                  liveness: {timeoutSeconds: {default: 5}, periodSeconds: {default: 60}}
                  readiness: {timeoutSeconds: {default: 5}, periodSeconds: {default: 30}}
                paths: ["spec.goldmaneDeployment.spec.template.spec.containers[name=goldmane].{probe}Probe"]
                settings: *timings

  - name: after v1.43.0
    apiVersions: [v1]
    crd: {has: ["containers[].startupProbe"]}
    needsCRD: true
    resources:
      - kind: Installation
        plural: installations
        workloads:
          - <<: *node
            containers:
              - <<: *calico-node
                handlers: {liveness: *live, readiness: *ready, startup: {}}
                defaults:
                  liveness: {timeoutSeconds: {default: 10}, periodSeconds: {default: 60}}
                  readiness: {timeoutSeconds: {default: 5}, periodSeconds: {default: 10}}
                  startup: {timeoutSeconds: {default: 5}, periodSeconds: {default: 2}, failureThreshold: {default: 150}}
                settings: {<<: *timings, probes: [liveness, readiness, startup]}
          - *typha
          - *controllers
          - *csi

  - name: before v1.43.0
    apiVersions: [v1]
    crd: {lacks: ["containers[].livenessProbe"]}
    settings: {probes: []}
    resources:
      - kind: Installation
        plural: installations
        workloads:
          - <<: *node
            containers:
              - <<: *calico-node
                defaults:
                  liveness: {timeoutSeconds: {default: 10}, periodSeconds: {default: 60}}
                  readiness: {timeoutSeconds: {default: 10}, periodSeconds: {default: 30}}
          - *typha
          - *controllers
