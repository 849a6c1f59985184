# Written by: patch --set liveness.timeoutSeconds=8 --set readiness.tcpSocket.port=3306 default.yaml
apiVersion: k8s.mariadb.com/v1alpha1
kind: MariaDB
metadata:
  name: demo
spec:
  storage: {size: 1Gi}
  tls: {enabled: false}
  livenessProbe: {timeoutSeconds: 8}
  readinessProbe: {tcpSocket: {port: 3306}, initialDelaySeconds: 20, timeoutSeconds: 5}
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
          ports: [{name: mariadb, containerPort: 3306}]
          livenessProbe: {exec: {command: [bash, -c, 'mariadb -u root -p"${MARIADB_ROOT_PASSWORD}" -e "SELECT 1;"']}, initialDelaySeconds: 20, timeoutSeconds: 8, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
          readinessProbe: {tcpSocket: {port: 3306}, initialDelaySeconds: 20, timeoutSeconds: 5, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
          startupProbe: {exec: {command: [bash, -c, 'mariadb -u root -p"${MARIADB_ROOT_PASSWORD}" -e "SELECT 1;"']}, initialDelaySeconds: 20, timeoutSeconds: 5, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
