# Written by: patch --set liveness.timeoutSeconds=25 --set readiness.tcpSocket.port=27017 default.yaml
apiVersion: psmdb.percona.com/v1
kind: PerconaServerMongoDB
metadata:
  name: demo
spec:
  crVersion: 1.23.0
  image: mongo
  initImage: init
  replsets: [{name: rs0, size: 3, volumeSpec: {emptyDir: {}}, livenessProbe: {timeoutSeconds: 25}, readinessProbe: {tcpSocket: {port: 27017}}}]
---
# What the operator made.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: demo-rs0
  ownerReferences: [{apiVersion: psmdb.percona.com/v1, kind: PerconaServerMongoDB, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: mongod, app.kubernetes.io/instance: demo, app.kubernetes.io/managed-by: percona-server-mongodb-operator, app.kubernetes.io/name: percona-server-mongodb, app.kubernetes.io/part-of: percona-server-mongodb, app.kubernetes.io/replset: rs0}}
    spec:
      containers:
        - name: mongod
          image: example.com/app
          ports: [{name: mongodb, containerPort: 27017}]
          livenessProbe: {exec: {command: [/opt/percona/mongodb-healthcheck, k8s, liveness, --ssl, --sslInsecure, --sslCAFile, /etc/mongodb-ssl/ca.crt, --sslPEMKeyFile, /tmp/tls.pem, --startupDelaySeconds, '7200']}, initialDelaySeconds: 60, timeoutSeconds: 25, periodSeconds: 30, successThreshold: 1, failureThreshold: 4}
          readinessProbe: {tcpSocket: {port: 27017}, initialDelaySeconds: 10, timeoutSeconds: 2, periodSeconds: 3, successThreshold: 1, failureThreshold: 8}
