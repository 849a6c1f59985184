apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: redis-operator
group: redis.redis.opstreelabs.in
source: {repository: OT-CONTAINER-KIT/redis-operator, commit: 5dd04e1741, verified: Run}
care: Up to v0.11 your settings replace the whole probe
releases:
  - name: v0.18.0 and later
    since: 0.18.0
    image: redis-operator
    apiVersions: [v1beta2]
    crd: &full {has: [spec.livenessProbe.exec, redisLeader.livenessProbe.exec]}
    # The script that runs redis-cli varies with the release, the port and TLS.
    handlers: {liveness: {}, readiness: {}}
    settings: {probes: [liveness, readiness], handler: Whole}
    resources: &resources
      - kind: Redis
        plural: redis
        workloads:
          - kind: StatefulSet
            name: "{name}"
            labels: {app: "{name}", redis_setup_type: standalone, role: standalone}
            restart: &restart {method: AnnotateResource, annotation: probesmith.dev/restarted-at, primary: {redis-role: master}}
            containers: [{name: "{name}", paths: ["spec.{probe}Probe"]}]
      - kind: RedisReplication
        plural: redisreplications
        workloads:
          - kind: StatefulSet
            name: "{name}"
            labels: {app: "{name}", redis_setup_type: replication, role: replication}
            restart: *restart
            containers: [{name: "{name}", paths: ["spec.{probe}Probe"]}]
      - kind: RedisSentinel
        plural: redissentinels
        workloads:
          - kind: StatefulSet
            name: "{name}-sentinel"
            labels: {app: "{name}-sentinel", redis_setup_type: sentinel, role: sentinel}
            restart: *restart
            containers: [{name: "{name}-sentinel", paths: ["spec.{probe}Probe"]}]
      - kind: RedisCluster
        plural: redisclusters
        workloads:
          - kind: StatefulSet
            name: "{name}-leader"
            labels: {app: "{name}-leader", redis_setup_type: cluster, role: leader}
            # The operator copies the annotation to both templates.
            restart: &both {<<: *restart, reaches: ["{name}-leader", "{name}-follower"]}
            containers: [{name: "{name}-leader", paths: ["spec.redisLeader.{probe}Probe"]}]
          - kind: StatefulSet
            name: "{name}-follower"
            labels: {app: "{name}-follower", redis_setup_type: cluster, role: follower}
            restart: *both
            containers: [{name: "{name}-follower", paths: ["spec.redisFollower.{probe}Probe"]}]

  # Without the CRD this release is not assumed: its timing-only stanza would make an invalid probe in the one before.
  - name: v0.12.0 to v0.17
    since: 0.12.0
    image: redis-operator
    apiVersions: [v1beta2, v1beta1]
    crd: {lacks: [spec.livenessProbe.exec, redisLeader.livenessProbe.exec]}
    needsCRD: true
    handlers: &script
      liveness: {exec: {command: [bash, /usr/bin/healthcheck.sh]}}
      readiness: {exec: {command: [bash, /usr/bin/healthcheck.sh]}}
    defaults:
      liveness: {initialDelaySeconds: {default: 1, min: 1}}
      readiness: {initialDelaySeconds: {default: 1, min: 1}}
    settings:
      probes: [liveness, readiness]
      fields: [initialDelaySeconds, timeoutSeconds, periodSeconds, successThreshold, failureThreshold]
    resources: *resources

  - name: up to v0.11
    image: redis-operator
    apiVersions: [v1beta1]
    crd: *full
    handlers: *script
    defaults:
      liveness: &slow {initialDelaySeconds: {default: 15}, timeoutSeconds: {default: 5}, periodSeconds: {default: 15}, failureThreshold: {default: 5}}
      readiness: *slow
    settings: {probes: [liveness, readiness], handler: Required, replaces: true}
    resources: *resources
