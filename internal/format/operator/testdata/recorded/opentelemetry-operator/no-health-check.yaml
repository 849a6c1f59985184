apiVersion: opentelemetry.io/v1beta1
kind: OpenTelemetryCollector
metadata:
  name: demo
spec:
  mode: statefulset
  livenessProbe: {periodSeconds: 9}
  config:
    extensions: {health_check: {}}
    receivers: {otlp: {protocols: {grpc: {}}}}
    exporters: {debug: {}}
    service:
      extensions: []
      pipelines: {traces: {receivers: [otlp], exporters: [debug]}}
---
# What the operator made.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: demo-collector
  ownerReferences: [{apiVersion: opentelemetry.io/v1beta1, kind: OpenTelemetryCollector, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: opentelemetry-collector, app.kubernetes.io/instance: otel415-2.demo, app.kubernetes.io/managed-by: opentelemetry-operator, app.kubernetes.io/name: demo-collector, app.kubernetes.io/part-of: opentelemetry}}
    spec:
      containers:
        - name: otc-container
          image: example.com/app
          ports: [{name: metrics, containerPort: 8888}, {name: otlp-grpc, containerPort: 4317}]
