# Written by: patch --set readiness.timeoutSeconds=7 --set startup.budgetSeconds=900 default.yaml
apiVersion: rabbitmq.com/v1beta1
kind: RabbitmqCluster
metadata:
  name: demo
spec:
  replicas: 3
  image: rabbitmq:4.3-management
  override:
    statefulSet:
      spec:
        template:
          spec:
            containers:
              - name: rabbitmq
                readinessProbe:
                  tcpSocket:
                    port: amqp
                  initialDelaySeconds: 10
                  timeoutSeconds: 7
                startupProbe:
                  httpGet:
                    path: /api/health/checks/reached-target-cluster-size
                    port: management
                    scheme: HTTP
                  initialDelaySeconds: 10
                  timeoutSeconds: 5
                  failureThreshold: 91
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
          readinessProbe: {tcpSocket: {port: amqp}, initialDelaySeconds: 10, timeoutSeconds: 7, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
          startupProbe: {httpGet: {path: /api/health/checks/reached-target-cluster-size, port: management, scheme: HTTP}, initialDelaySeconds: 10, timeoutSeconds: 5, periodSeconds: 10, successThreshold: 1, failureThreshold: 91}
