# Written by: patch --set startup.budgetSeconds=200 --set liveness.timeoutSeconds=4 default.yaml
apiVersion: opentelemetry.io/v1beta1
kind: OpenTelemetryCollector
metadata:
  name: demo
spec:
  mode: deployment
  config:
    extensions: {health_check: {}}
    receivers: {otlp: {protocols: {grpc: {}}}}
    exporters: {debug: {}}
    service:
      extensions: [health_check]
      pipelines: {traces: {receivers: [otlp], exporters: [debug]}}
  livenessProbe:
    timeoutSeconds: 4
  startupProbe:
    failureThreshold: 21
---
# What the operator made.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: demo-collector
  ownerReferences: [{apiVersion: opentelemetry.io/v1beta1, kind: OpenTelemetryCollector, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: opentelemetry-collector, app.kubernetes.io/instance: otel415-3.demo, app.kubernetes.io/managed-by: opentelemetry-operator, app.kubernetes.io/name: demo-collector, app.kubernetes.io/part-of: opentelemetry}}
    spec:
      containers:
        - name: otc-container
          image: example.com/app
          ports: [{name: health-check, containerPort: 13133}, {name: metrics, containerPort: 8888}, {name: otlp-grpc, containerPort: 4317}]
          livenessProbe: {httpGet: {path: /, port: 13133, scheme: HTTP}, timeoutSeconds: 4, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
          readinessProbe: {httpGet: {path: /, port: 13133, scheme: HTTP}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
          startupProbe: {httpGet: {path: /, port: 13133, scheme: HTTP}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 21}
