apiVersion: rabbitmq.com/v1beta1
kind: RabbitmqCluster
metadata:
  name: demo
spec:
  image: rabbitmq:4.3-management
  tls: {secretName: tls, disableNonTLSListeners: true}
  override:
    statefulSet:
      spec:
        template:
          spec:
            containers:
              - name: rabbitmq
                livenessProbe: {exec: {command: [rabbitmq-diagnostics, ping]}, timeoutSeconds: 15}
---
# What the operator made.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: demo-server
  ownerReferences: [{apiVersion: rabbitmq.com/v1beta1, kind: RabbitmqCluster, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: rabbitmq, app.kubernetes.io/name: demo, app.kubernetes.io/part-of: rabbitmq}}
    spec:
      containers:
        - name: rabbitmq
          image: example.com/app
          ports: [{name: epmd, containerPort: 4369}, {name: amqps, containerPort: 5671}, {name: management-tls, containerPort: 15671}, {name: prometheus-tls, containerPort: 15691}]
          livenessProbe: {exec: {command: [rabbitmq-diagnostics, ping]}, timeoutSeconds: 15, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
          readinessProbe: {tcpSocket: {port: amqps}, initialDelaySeconds: 10, timeoutSeconds: 5, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
          startupProbe: {httpGet: {path: /api/health/checks/reached-target-cluster-size, port: management-tls, scheme: HTTPS}, initialDelaySeconds: 10, timeoutSeconds: 5, periodSeconds: 10, successThreshold: 1, failureThreshold: 30}
