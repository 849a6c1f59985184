apiVersion: k8s.mariadb.com/v1alpha1
kind: MaxScale
metadata:
  name: demo
spec:
  servers: [{name: a, address: 127.0.0.1}]
  monitor: {module: mariadbmon}
  admin: {port: 8990}
  tls: {enabled: false}
  auth: {generate: true}
  readinessProbe: {periodSeconds: 3}
---
# What the operator made.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: demo
  ownerReferences: [{apiVersion: k8s.mariadb.com/v1alpha1, kind: MaxScale, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/instance: demo, app.kubernetes.io/name: maxscale}}
    spec:
      containers:
        - name: maxscale
          image: example.com/app
          ports: [{name: admin, containerPort: 8990}]
          livenessProbe: {tcpSocket: {port: 8990}, initialDelaySeconds: 20, timeoutSeconds: 5, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
          readinessProbe: {tcpSocket: {port: 8990}, initialDelaySeconds: 20, timeoutSeconds: 5, periodSeconds: 3, successThreshold: 1, failureThreshold: 3}
          startupProbe: {tcpSocket: {port: 8990}, initialDelaySeconds: 20, timeoutSeconds: 5, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
