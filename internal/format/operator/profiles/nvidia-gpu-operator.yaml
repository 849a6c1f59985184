apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: nvidia-gpu-operator
group: nvidia.com
source: {repository: NVIDIA/gpu-operator, commit: a22dbf671f, verified: Read}
care: Only the driver's startup probe has a setting; one for liveness or readiness crashes the operator
releases:
  - apiVersions: [v1]
    resources:
      - kind: ClusterPolicy
        plural: clusterpolicies
        workloads:
          - kind: DaemonSet
            name: nvidia-driver-daemonset*
            when: {cel: "spec.?driver.?enabled.orValue(true) && !spec.?driver.?useNvidiaDriverCRD.orValue(false)"}
            containers:
              - name: nvidia-driver-ctr
                handlers: {startup: {exec: {command: [sh, /usr/local/bin/startup-probe.sh]}}}
                defaults: {startup: {initialDelaySeconds: {default: 60}, timeoutSeconds: {default: 60}, failureThreshold: {default: 120}}}
                places:
                  - {path: spec.driver.startupProbe, probes: [startup], fields: &timings [initialDelaySeconds, timeoutSeconds, periodSeconds, successThreshold, failureThreshold], ignoresZero: *timings}
                  - {path: "spec.driver.{probe}Probe", probes: [liveness, readiness], hazard: the operator crashes}
              - name: nvidia-peermem-ctr
                when: {cel: "spec.?driver.?rdma.?enabled.orValue(false)"}
                handlers: {liveness: &peermem {exec: {command: [sh, -c, nvidia-driver probe_nvidia_peermem]}}, startup: *peermem}
                defaults:
                  liveness: {initialDelaySeconds: {default: 30}, timeoutSeconds: {default: 10}, periodSeconds: {default: 30}, failureThreshold: {default: 1}}
                  startup: {initialDelaySeconds: {default: 10}, timeoutSeconds: {default: 10}, failureThreshold: {default: 120}}
          - kind: DaemonSet
            name: nvidia-dcgm
            when: {cel: "spec.?dcgm.?enabled.orValue(true)"}
            containers:
              - name: nvidia-dcgm-ctr
                handlers: {liveness: &tcp {tcpSocket: {port: 5555}}, readiness: *tcp}
                defaults: {liveness: &dcgm {initialDelaySeconds: {default: 15}}, readiness: *dcgm}
          - kind: DaemonSet
            name: nvidia-dcgm-exporter
            when: {cel: "spec.?dcgmExporter.?enabled.orValue(true)"}
            containers:
              - name: nvidia-dcgm-exporter
                handlers: {liveness: &health {httpGet: {path: /health, port: 9400}}, readiness: *health}
                defaults: {liveness: {initialDelaySeconds: {default: 45}, periodSeconds: {default: 5}}, readiness: {initialDelaySeconds: {default: 45}}}
