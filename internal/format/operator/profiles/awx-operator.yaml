apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: awx-operator
group: awx.ansible.com
source: {repository: ansible/awx-operator, commit: 1bc342258a, verified: Read}
care: Each timing has a separate field, and a probe is off while its period is 0
releases:
  - apiVersions: [v1beta1]
    resources:
      - kind: AWX
        plural: awxs
        workloads:
          - kind: Deployment
            name: "{name}-web"
            labels: {app.kubernetes.io/managed-by: awx-operator, app.kubernetes.io/name: "{name}-web"}
            notes: ["a probe is off until its period is above 0, as in spec.web_liveness_period"]
            containers:
              - name: "{name}-web"
                probesWhen:
                  liveness: {cel: "spec.?web_liveness_period.orValue(0) > 0"}
                  readiness: {cel: "spec.?web_readiness_period.orValue(0) > 0"}
                handlers:
                  liveness: &supervised {exec: {command: [sh, -c, "(exit $(/usr/bin/supervisorctl -c /etc/supervisord_task.conf status | grep -vc RUNNING))\n"]}}
                  readiness: {httpGet: {path: /api/v2/ping/, port: 8052}}
                defaults: &defaults {liveness: {initialDelaySeconds: {default: 5}, timeoutSeconds: {default: 1}, failureThreshold: {default: 3}}, readiness: {initialDelaySeconds: {default: 20}, timeoutSeconds: {default: 1}, failureThreshold: {default: 3}}}
                places:
                  - probes: [liveness, readiness]
                    keys:
                      initialDelaySeconds: spec.web_{probe}_initial_delay
                      timeoutSeconds: spec.web_{probe}_timeout
                      periodSeconds: spec.web_{probe}_period
                      failureThreshold: spec.web_{probe}_failure_threshold
                    removedBy: {"spec.web_{probe}_period": 0}
          - kind: Deployment
            name: "{name}-task"
            labels: {app.kubernetes.io/managed-by: awx-operator, app.kubernetes.io/name: "{name}-task"}
            notes: ["a probe is off until its period is above 0, as in spec.task_liveness_period"]
            containers:
              - name: "{name}-task"
                probesWhen:
                  liveness: {cel: "spec.?task_liveness_period.orValue(0) > 0"}
                  readiness: {cel: "spec.?task_readiness_period.orValue(0) > 0"}
                handlers:
                  liveness: *supervised
                  readiness: {exec: {command: [/usr/bin/awx-manage, check_instance_ready]}}
                defaults: *defaults
                places:
                  - probes: [liveness, readiness]
                    keys:
                      initialDelaySeconds: spec.task_{probe}_initial_delay
                      timeoutSeconds: spec.task_{probe}_timeout
                      periodSeconds: spec.task_{probe}_period
                      failureThreshold: spec.task_{probe}_failure_threshold
                    removedBy: {"spec.task_{probe}_period": 0}
