apiVersion: rabbitmq.com/v1beta1
kind: RabbitmqCluster
metadata:
  name: demo
  annotations: {rabbitmq.com/legacy-startup-probe: "true"}
spec:
  image: rabbitmq:4.3-management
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
          ports: [{name: epmd, containerPort: 4369}, {name: amqp, containerPort: 5672}, {name: management, containerPort: 15672}, {name: prometheus, containerPort: 15692}]
          readinessProbe: {tcpSocket: {port: amqp}, initialDelaySeconds: 10, timeoutSeconds: 5, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
          startupProbe: {exec: {command: [/bin/bash, -c, '[[ "true" == "$(rabbitmqctl eval ''rabbit_nodes:reached_target_cluster_size().'')" ]]']}, initialDelaySeconds: 10, timeoutSeconds: 5, periodSeconds: 10, successThreshold: 1, failureThreshold: 30}
