apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata:
  name: demo
spec:
  listenLocal: true
  routePrefix: /p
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
          livenessProbe: {exec: {command: [sh, -c, 'if [ -x "$(command -v curl)" ]; then exec curl --fail http://localhost:9090/p/-/healthy; elif [ -x "$(command -v wget)" ]; then exec wget -q -O /dev/null http://localhost:9090/p/-/healthy; else exit 1; fi']}, timeoutSeconds: 3, periodSeconds: 5, successThreshold: 1, failureThreshold: 6}
          readinessProbe: {exec: {command: [sh, -c, 'if [ -x "$(command -v curl)" ]; then exec curl --fail http://localhost:9090/p/-/ready; elif [ -x "$(command -v wget)" ]; then exec wget -q -O /dev/null http://localhost:9090/p/-/ready; else exit 1; fi']}, timeoutSeconds: 3, periodSeconds: 5, successThreshold: 1, failureThreshold: 3}
          startupProbe: {exec: {command: [sh, -c, 'if [ -x "$(command -v curl)" ]; then exec curl --fail http://localhost:9090/p/-/ready; elif [ -x "$(command -v wget)" ]; then exec wget -q -O /dev/null http://localhost:9090/p/-/ready; else exit 1; fi']}, timeoutSeconds: 3, periodSeconds: 15, successThreshold: 1, failureThreshold: 60}
        - name: config-reloader
          image: example.com/app
