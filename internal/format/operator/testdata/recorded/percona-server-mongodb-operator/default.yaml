apiVersion: psmdb.percona.com/v1
kind: PerconaServerMongoDB
metadata:
  name: demo
spec:
  crVersion: 1.23.0
  image: mongo
  initImage: init
  replsets: [{name: rs0, size: 3, volumeSpec: {emptyDir: {}}}]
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
          livenessProbe: {exec: {command: [/opt/percona/mongodb-healthcheck, k8s, liveness, --ssl, --sslInsecure, --sslCAFile, /etc/mongodb-ssl/ca.crt, --sslPEMKeyFile, /tmp/tls.pem, --startupDelaySeconds, '7200']}, initialDelaySeconds: 60, timeoutSeconds: 10, periodSeconds: 30, successThreshold: 1, failureThreshold: 4}
          readinessProbe: {exec: {command: [/opt/percona/mongodb-healthcheck, k8s, readiness, --component, mongod, --ssl, --sslInsecure, --sslCAFile, /etc/mongodb-ssl/ca.crt, --sslPEMKeyFile, /tmp/tls.pem]}, initialDelaySeconds: 10, timeoutSeconds: 2, periodSeconds: 3, successThreshold: 1, failureThreshold: 8}
