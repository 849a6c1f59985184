apiVersion: datadoghq.com/v2alpha1
kind: DatadogAgent
metadata:
  name: demo
spec:
  global: {clusterName: c, credentials: {apiKey: "00000000000000000000000000000000"}, site: invalid}
  features: {clusterChecks: {enabled: true, useClusterChecksRunners: true}}
  override:
    nodeAgent:
      containers:
        agent: {livenessProbe: {timeoutSeconds: 9}, readinessProbe: {tcpSocket: {port: 5555}}}
        trace-agent: {livenessProbe: {periodSeconds: 20}}
    clusterAgent: {name: brain}
---
# What the operator made.
apiVersion: datadoghq.com/v1alpha1
kind: DatadogAgentInternal
metadata:
  name: demo
  ownerReferences: [{apiVersion: datadoghq.com/v2alpha1, kind: DatadogAgent, name: demo, controller: true}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: brain
  ownerReferences: [{apiVersion: datadoghq.com/v1alpha1, kind: DatadogAgentInternal, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {agent.datadoghq.com/component: cluster-agent, agent.datadoghq.com/name: demo, app.kubernetes.io/component: cluster-agent, app.kubernetes.io/instance: demo-cluster-agent, app.kubernetes.io/managed-by: datadog-operator, app.kubernetes.io/name: datadog-agent-deployment, app.kubernetes.io/part-of: datadog858--1-demo}}
    spec:
      containers:
        - name: cluster-agent
          image: example.com/app
          ports: [{name: agentport, containerPort: 5005}]
          livenessProbe: {httpGet: {path: /live, port: 5555, scheme: HTTP}, initialDelaySeconds: 15, timeoutSeconds: 5, periodSeconds: 15, successThreshold: 1, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /ready, port: 5555, scheme: HTTP}, initialDelaySeconds: 15, timeoutSeconds: 5, periodSeconds: 15, successThreshold: 1, failureThreshold: 6}
          startupProbe: {httpGet: {path: /startup, port: 5555, scheme: HTTP}, initialDelaySeconds: 15, timeoutSeconds: 5, periodSeconds: 15, successThreshold: 1, failureThreshold: 6}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: demo-cluster-checks-runner
  ownerReferences: [{apiVersion: datadoghq.com/v1alpha1, kind: DatadogAgentInternal, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {agent.datadoghq.com/component: cluster-checks-runner, agent.datadoghq.com/name: demo, app.kubernetes.io/component: cluster-checks-runner, app.kubernetes.io/instance: demo-cluster-checks-runner, app.kubernetes.io/managed-by: datadog-operator, app.kubernetes.io/name: datadog-agent-deployment, app.kubernetes.io/part-of: datadog858--1-demo}}
    spec:
      containers:
        - name: agent
          image: example.com/app
          livenessProbe: {httpGet: {path: /live, port: 5555, scheme: HTTP}, initialDelaySeconds: 15, timeoutSeconds: 5, periodSeconds: 15, successThreshold: 1, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /ready, port: 5555, scheme: HTTP}, initialDelaySeconds: 15, timeoutSeconds: 5, periodSeconds: 15, successThreshold: 1, failureThreshold: 6}
          startupProbe: {httpGet: {path: /startup, port: 5555, scheme: HTTP}, initialDelaySeconds: 15, timeoutSeconds: 5, periodSeconds: 15, successThreshold: 1, failureThreshold: 6}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: demo-agent
  ownerReferences: [{apiVersion: datadoghq.com/v1alpha1, kind: DatadogAgentInternal, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {agent.datadoghq.com/component: agent, agent.datadoghq.com/name: demo, app.kubernetes.io/component: agent, app.kubernetes.io/instance: demo-agent, app.kubernetes.io/managed-by: datadog-operator, app.kubernetes.io/name: datadog-agent-deployment, app.kubernetes.io/part-of: datadog858--1-demo}}
    spec:
      containers:
        - name: agent
          image: example.com/app
          ports: [{name: dogstatsdport, containerPort: 8125}]
          livenessProbe: {httpGet: {path: /live, port: 5555, scheme: HTTP}, timeoutSeconds: 9, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
          readinessProbe: {tcpSocket: {port: 5555}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
          startupProbe: {httpGet: {path: /startup, port: 5555, scheme: HTTP}, initialDelaySeconds: 15, timeoutSeconds: 5, periodSeconds: 15, successThreshold: 1, failureThreshold: 6}
        - name: trace-agent
          image: example.com/app
          ports: [{name: traceport, containerPort: 8126}]
          livenessProbe: {httpGet: {path: /live, port: 5555, scheme: HTTP}, timeoutSeconds: 1, periodSeconds: 20, successThreshold: 1, failureThreshold: 3}
        - name: system-probe
          image: example.com/app
