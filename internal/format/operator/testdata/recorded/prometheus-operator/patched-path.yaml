# Written by: patch --set readiness.httpGet.path=/prometheus/-/healthy customised.yaml
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata:
  name: demo
spec:
  portName: http-web
  routePrefix: /prometheus/
  shards: 2
  maximumStartupDurationSeconds: 1000
  web: {tlsConfig: {cert: {secret: {name: tls, key: tls.crt}}, keySecret: {name: tls, key: tls.key}}}
  containers:
    - name: prometheus
      livenessProbe: {tcpSocket: {port: 9090}, timeoutSeconds: 0}
      readinessProbe: {httpGet: {path: /prometheus/-/healthy, port: http-web, scheme: HTTPS}}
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
          ports: [{name: http-web, containerPort: 9090}]
          livenessProbe: {tcpSocket: {port: 9090}, timeoutSeconds: 3, periodSeconds: 5, successThreshold: 1, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /prometheus/-/healthy, port: http-web, scheme: HTTPS}, timeoutSeconds: 3, periodSeconds: 5, successThreshold: 1, failureThreshold: 3}
          startupProbe: {httpGet: {path: /prometheus/-/ready, port: http-web, scheme: HTTPS}, timeoutSeconds: 3, periodSeconds: 59, successThreshold: 1, failureThreshold: 17}
        - name: config-reloader
          image: example.com/app
          ports: [{name: reloader-web, containerPort: 8080}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: prometheus-demo-shard-1
  ownerReferences: [{apiVersion: monitoring.coreos.com/v1, kind: Prometheus, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/instance: demo, app.kubernetes.io/managed-by: prometheus-operator, app.kubernetes.io/name: prometheus, operator.prometheus.io/name: demo, operator.prometheus.io/shard: '1', prometheus: demo}}
    spec:
      containers:
        - name: prometheus
          image: example.com/app
          ports: [{name: http-web, containerPort: 9090}]
          livenessProbe: {tcpSocket: {port: 9090}, timeoutSeconds: 3, periodSeconds: 5, successThreshold: 1, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /prometheus/-/healthy, port: http-web, scheme: HTTPS}, timeoutSeconds: 3, periodSeconds: 5, successThreshold: 1, failureThreshold: 3}
          startupProbe: {httpGet: {path: /prometheus/-/ready, port: http-web, scheme: HTTPS}, timeoutSeconds: 3, periodSeconds: 59, successThreshold: 1, failureThreshold: 17}
        - name: config-reloader
          image: example.com/app
          ports: [{name: reloader-web, containerPort: 8080}]
