apiVersion: monitoring.coreos.com/v1alpha1
kind: PrometheusAgent
metadata:
  name: demo
spec:
  portName: http
---
# What the operator made.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: prom-agent-demo
  ownerReferences: [{apiVersion: monitoring.coreos.com/v1alpha1, kind: PrometheusAgent, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/instance: demo, app.kubernetes.io/managed-by: prometheus-operator, app.kubernetes.io/name: prometheus-agent, operator.prometheus.io/name: demo, operator.prometheus.io/shard: '0'}}
    spec:
      containers:
        - name: prometheus
          image: example.com/app
          ports: [{name: http, containerPort: 9090}]
          livenessProbe: {httpGet: {path: /-/healthy, port: http, scheme: HTTP}, timeoutSeconds: 3, periodSeconds: 5, successThreshold: 1, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /-/ready, port: http, scheme: HTTP}, timeoutSeconds: 3, periodSeconds: 5, successThreshold: 1, failureThreshold: 3}
          startupProbe: {httpGet: {path: /-/ready, port: http, scheme: HTTP}, timeoutSeconds: 3, periodSeconds: 15, successThreshold: 1, failureThreshold: 60}
        - name: config-reloader
          image: example.com/app
          ports: [{name: reloader-web, containerPort: 8080}]
