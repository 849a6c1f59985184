apiVersion: opentelemetry.io/v1alpha1
kind: TargetAllocator
metadata:
  name: demo
spec:
  replicas: 1
---
# What the operator made.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: demo-targetallocator
  ownerReferences: [{apiVersion: opentelemetry.io/v1alpha1, kind: TargetAllocator, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: opentelemetry-targetallocator, app.kubernetes.io/instance: otel415-4.demo, app.kubernetes.io/managed-by: opentelemetry-operator, app.kubernetes.io/name: demo-targetallocator, app.kubernetes.io/part-of: opentelemetry}}
    spec:
      containers:
        - name: ta-container
          image: example.com/app
          ports: [{name: http, containerPort: 8080}]
          livenessProbe: {httpGet: {path: /livez, port: 8080, scheme: HTTP}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
          readinessProbe: {httpGet: {path: /readyz, port: 8080, scheme: HTTP}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
