apiVersion: monitoring.coreos.com/v1
kind: Alertmanager
metadata:
  name: demo
spec:
  listenLocal: true
  containers: [{name: alertmanager, livenessProbe: {exec: {command: [amtool]}}}]
---
# What the operator made.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: alertmanager-demo
  ownerReferences: [{apiVersion: monitoring.coreos.com/v1, kind: Alertmanager, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {alertmanager: demo, app.kubernetes.io/instance: demo, app.kubernetes.io/managed-by: prometheus-operator, app.kubernetes.io/name: alertmanager}}
    spec:
      containers:
        - name: alertmanager
          image: example.com/app
          ports: [{name: mesh-tcp, containerPort: 9094}, {name: mesh-udp, containerPort: 9094}]
          livenessProbe: {exec: {command: [amtool]}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
        - name: config-reloader
          image: example.com/app
