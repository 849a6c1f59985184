apiVersion: opentelemetry.io/v1beta1
kind: OpenTelemetryCollector
metadata:
  name: demo
spec:
  mode: daemonset
  livenessProbe: {periodSeconds: 9, terminationGracePeriodSeconds: 5}
  config:
    extensions: {health_check/a: {endpoint: "${env:MY_POD_IP}:13200", path: /status}}
    receivers: {otlp: {protocols: {grpc: {}}}}
    exporters: {debug: {}}
    service:
      extensions: [health_check/a]
      pipelines: {traces: {receivers: [otlp], exporters: [debug]}}
---
# What the operator made.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: demo-collector
  ownerReferences: [{apiVersion: opentelemetry.io/v1beta1, kind: OpenTelemetryCollector, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: opentelemetry-collector, app.kubernetes.io/instance: otel415-1.demo, app.kubernetes.io/managed-by: opentelemetry-operator, app.kubernetes.io/name: demo-collector, app.kubernetes.io/part-of: opentelemetry}}
    spec:
      containers:
        - name: otc-container
          image: example.com/app
          ports: [{name: health-check-a, containerPort: 13200}, {name: metrics, containerPort: 8888}, {name: otlp-grpc, containerPort: 4317}]
          livenessProbe: {httpGet: {path: /status, port: 13200, scheme: HTTP}, timeoutSeconds: 1, periodSeconds: 9, successThreshold: 1, failureThreshold: 3, terminationGracePeriodSeconds: 5}
          readinessProbe: {httpGet: {path: /status, port: 13200, scheme: HTTP}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
          startupProbe: {httpGet: {path: /status, port: 13200, scheme: HTTP}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
