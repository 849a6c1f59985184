apiVersion: monitoring.coreos.com/v1
kind: ThanosRuler
metadata:
  name: demo
spec:
  queryEndpoints: ["127.0.0.1:1"]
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
        - name: config-reloader
          image: example.com/app
          ports: [{name: reloader-web, containerPort: 8080}]
