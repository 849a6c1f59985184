# Written by: patch -c thanos-ruler --set readiness.httpGet.path=/-/ready --set readiness.httpGet.port=web thanos-ruler.yaml
apiVersion: monitoring.coreos.com/v1
kind: ThanosRuler
metadata:
  name: demo
spec:
  queryEndpoints: ["127.0.0.1:1"]
  containers:
    - name: thanos-ruler
      readinessProbe:
        httpGet:
          path: /-/ready
          port: web
---
# What the operator made.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: thanos-ruler-demo
  ownerReferences: [{apiVersion: monitoring.coreos.com/v1, kind: ThanosRuler, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/instance: demo, app.kubernetes.io/managed-by: prometheus-operator, app.kubernetes.io/name: thanos-ruler, thanos-ruler: demo}}
    spec:
      containers:
        - name: thanos-ruler
          image: example.com/app
          ports: [{name: grpc, containerPort: 10901}, {name: web, containerPort: 10902}]
          readinessProbe: {httpGet: {path: /-/ready, port: web, scheme: HTTP}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
        - name: config-reloader
          image: example.com/app
          ports: [{name: reloader-web, containerPort: 8080}]
