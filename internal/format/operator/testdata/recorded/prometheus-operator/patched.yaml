# Written by: patch --set liveness.tcpSocket={} --set readiness.timeoutSeconds=9 default.yaml
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata:
  name: demo
spec:
  replicas: 1
  containers:
    - name: prometheus
      livenessProbe:
        tcpSocket:
          port: web
      readinessProbe:
        timeoutSeconds: 9
---
# What the operator made.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: prometheus-demo
  ownerReferences: [{apiVersion: monitoring.coreos.com/v1, kind: Prometheus, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/instance: demo, app.kubernetes.io/managed-by: prometheus-operator, app.kubernetes.io/name: prometheus, operator.prometheus.io/name: demo, operator.prometheus.io/shard: '0', prometheus: demo}}
    spec:
      containers:
        - name: prometheus
          image: example.com/app
          ports: [{name: web, containerPort: 9090}]
          livenessProbe: {tcpSocket: {port: web}, timeoutSeconds: 3, periodSeconds: 5, successThreshold: 1, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /-/ready, port: web, scheme: HTTP}, timeoutSeconds: 9, periodSeconds: 5, successThreshold: 1, failureThreshold: 3}
          startupProbe: {httpGet: {path: /-/ready, port: web, scheme: HTTP}, timeoutSeconds: 3, periodSeconds: 15, successThreshold: 1, failureThreshold: 60}
        - name: config-reloader
          image: example.com/app
          ports: [{name: reloader-web, containerPort: 8080}]
