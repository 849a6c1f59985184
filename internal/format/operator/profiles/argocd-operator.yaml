apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: argocd-operator
group: argoproj.io
source: {repository: argoproj-labs/argocd-operator, commit: cf5d1c0236, verified: Read}
care: The probe fields in its CRD are for your own extra containers
releases:
  - apiVersions: [v1beta1, v1alpha1]
    resources:
      - kind: ArgoCD
        plural: argocds
        workloads:
          - kind: Deployment
            name: "{name}-server"
            when: {cel: "spec.?server.?enabled.orValue(true)"}
            containers:
              - name: argocd-server
                handlers: {liveness: &healthz {httpGet: {path: /healthz, port: 8080}}, readiness: *healthz}
                defaults: {liveness: &server {initialDelaySeconds: {default: 3}, periodSeconds: {default: 30}}, readiness: *server}
          - kind: Deployment
            name: "{name}-repo-server"
            when: {cel: "spec.?repo.?enabled.orValue(true) && !spec.?repo.?remote.hasValue()"}
            containers:
              - name: argocd-repo-server
                handlers: {liveness: &tcp {tcpSocket: {port: 8081}}, readiness: *tcp}
                defaults: {liveness: &soon {initialDelaySeconds: {default: 5}}, readiness: *soon}
          - kind: StatefulSet
            name: "{name}-application-controller"
            when: {cel: "spec.?controller.?enabled.orValue(true)"}
            containers:
              - name: argocd-application-controller
                handlers: {readiness: {httpGet: {path: /healthz, port: 8082}}}
                defaults: {readiness: *soon}
          - kind: Deployment
            name: "{name}-dex-server"
            when: spec.sso.provider=dex
            containers:
              - name: dex
                handlers: {liveness: {httpGet: {path: /healthz/live, port: 5558}}}
                defaults: {liveness: {initialDelaySeconds: {default: 60}, periodSeconds: {default: 30}}}
          - kind: Deployment
            name: "{name}-notifications-controller"
            when: spec.notifications.enabled
            containers: [{name: argocd-notifications-controller, handlers: {liveness: {tcpSocket: {port: 9001}}}}]
          - kind: Deployment
            name: "{name}-redis-ha-haproxy"
            when: spec.ha.enabled
            containers:
              - name: haproxy
                handlers: {liveness: {httpGet: {path: /healthz, port: 8888}}}
                defaults: {liveness: {initialDelaySeconds: {default: 5}, periodSeconds: {default: 3}}}
          - kind: StatefulSet
            name: "{name}-redis-ha-server"
            when: spec.ha.enabled
            containers:
              - name: redis
                handlers:
                  liveness: {exec: {command: [sh, -c, /health/redis_liveness.sh]}}
                  readiness: {exec: {command: [sh, -c, /health/redis_readiness.sh]}}
                defaults: &redis {liveness: &slow {initialDelaySeconds: {default: 30}, timeoutSeconds: {default: 15}, periodSeconds: {default: 15}, failureThreshold: {default: 5}}, readiness: *slow}
              - name: sentinel
                handlers: {liveness: &sentinel {exec: {command: [sh, -c, /health/sentinel_liveness.sh]}}, readiness: *sentinel}
                defaults: *redis
