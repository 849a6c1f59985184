apiVersion: k8s.mariadb.com/v1alpha1
kind: MariaDB
metadata:
  name: demo
spec:
  storage: {size: 1Gi}
  tls: {enabled: false}
  replicas: 3
  galera: {enabled: true}
---
# What the operator made.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: demo
  ownerReferences: [{apiVersion: k8s.mariadb.com/v1alpha1, kind: MariaDB, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/instance: demo, app.kubernetes.io/name: mariadb}}
    spec:
      containers:
        - name: mariadb
          image: example.com/app
          ports: [{name: mariadb, containerPort: 3306}, {name: cluster, containerPort: 4567}, {name: ist, containerPort: 4568}, {name: sst, containerPort: 4444}]
          livenessProbe: {httpGet: {path: /liveness, port: 5566, scheme: HTTP}, initialDelaySeconds: 20, timeoutSeconds: 5, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
          readinessProbe: {httpGet: {path: /readiness, port: 5566, scheme: HTTP}, initialDelaySeconds: 20, timeoutSeconds: 5, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
          startupProbe: {httpGet: {path: /liveness, port: 5566, scheme: HTTP}, initialDelaySeconds: 20, timeoutSeconds: 5, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
        - name: agent
          image: example.com/app
          ports: [{name: agent, containerPort: 5555}, {name: agent-probe, containerPort: 5566}]
          livenessProbe: {httpGet: {path: /health, port: 5566, scheme: HTTP}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
          readinessProbe: {httpGet: {path: /health, port: 5566, scheme: HTTP}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
