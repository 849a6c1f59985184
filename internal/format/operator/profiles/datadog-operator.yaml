apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: datadog-operator
group: datadoghq.com
source: {repository: DataDog/datadog-operator, commit: 55db53165d, verified: Run}
care: Setting any field of a probe drops all its default timings
releases:
  - apiVersions: [v2alpha1]
    resources:
      - kind: DatadogAgent
        plural: datadogagents
        workloads:
          - kind: DaemonSet
            name: {cel: "spec.?override.?nodeAgent.?name.orValue('{name}-agent')"}
            when: "!spec.override.nodeAgent.disabled"
            labels: {agent.datadoghq.com/name: "{name}", agent.datadoghq.com/component: agent}
            unknown: {cel: "spec.?global.?containerStrategy.orValue('') == 'single' ? 'with containerStrategy single, the enabled features decide which containers run' : ''"}
            containers:
              - &agent
                name: {cel: "spec.?override.?nodeAgent.?containers.?agent.?name.orValue('agent')"}
                handlers: &health
                  liveness: {httpGet: {path: /live, port: 5555}}
                  readiness: {httpGet: {path: /ready, port: 5555}}
                  startup: {httpGet: {path: /startup, port: 5555}}
                defaults: {liveness: &usual {initialDelaySeconds: {default: 15}, timeoutSeconds: {default: 5}, periodSeconds: {default: 15}, failureThreshold: {default: 6}}, readiness: *usual, startup: *usual}
                ports: [{name: dogstatsdport, number: 8125}]
                paths: ["spec.override.nodeAgent.containers.agent.{probe}Probe"]
                settings: &stanza {handler: Whole, replaces: true, adds: true, gapHandlers: *health}
              - name: trace-agent
                when: {cel: "spec.?features.?apm.?enabled.orValue(true)"}
                ports: [{name: traceport, number: 8126}]
                handlers: {liveness: {tcpSocket: {port: 8126}}}
                defaults: {liveness: {initialDelaySeconds: {default: 15}, timeoutSeconds: {default: 5}, periodSeconds: {default: 15}}}
                paths: ["spec.override.nodeAgent.containers.trace-agent.{probe}Probe"]
                settings: *stanza
          - kind: Deployment
            name: {cel: "spec.?override.?clusterAgent.?name.orValue('{name}-cluster-agent')"}
            when: "!spec.override.clusterAgent.disabled"
            labels: {agent.datadoghq.com/name: "{name}", agent.datadoghq.com/component: cluster-agent}
            containers:
              - <<: *agent
                name: {cel: "spec.?override.?clusterAgent.?containers[?'cluster-agent'].?name.orValue('cluster-agent')"}
                ports: [{name: agentport, number: 5005}]
                paths: ["spec.override.clusterAgent.containers.cluster-agent.{probe}Probe"]
          - kind: Deployment
            name: {cel: "spec.?override.?clusterChecksRunner.?name.orValue('{name}-cluster-checks-runner')"}
            when: {cel: "spec.?features.?clusterChecks.?useClusterChecksRunners.orValue(false) && !spec.?override.?clusterChecksRunner.?disabled.orValue(false)"}
            labels: {agent.datadoghq.com/name: "{name}", agent.datadoghq.com/component: cluster-checks-runner}
            containers:
              - <<: *agent
                name: {cel: "spec.?override.?clusterChecksRunner.?containers.?agent.?name.orValue('agent')"}
                paths: ["spec.override.clusterChecksRunner.containers.agent.{probe}Probe"]
