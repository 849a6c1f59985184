apiVersion: psmdb.percona.com/v1
kind: PerconaServerMongoDB
metadata:
  name: demo
spec:
  crVersion: 1.21.0
  image: mongo
  initImage: init
  tls: {mode: disabled}
  unsafeFlags: {tls: true, replsetSize: true}
  replsets:
    - name: rs0
      size: 3
      volumeSpec: {emptyDir: {}}
      livenessProbe: {timeoutSeconds: 20, startupDelaySeconds: 60}
      readinessProbe: {tcpSocket: {port: 27017}, periodSeconds: 6}
      arbiter: {enabled: true, size: 1}
      nonvoting: {enabled: true, size: 1, volumeSpec: {emptyDir: {}}, livenessProbe: {periodSeconds: 11}}
      hidden: {enabled: true, size: 1, volumeSpec: {emptyDir: {}}}
    - {name: rs1, size: 3, volumeSpec: {emptyDir: {}}}
  sharding:
    enabled: true
    configsvrReplSet: {size: 3, volumeSpec: {emptyDir: {}}}
    mongos: {size: 2}
---
# What the operator made.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: demo-cfg
  ownerReferences: [{apiVersion: psmdb.percona.com/v1, kind: PerconaServerMongoDB, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: cfg, app.kubernetes.io/instance: demo, app.kubernetes.io/managed-by: percona-server-mongodb-operator, app.kubernetes.io/name: percona-server-mongodb, app.kubernetes.io/part-of: percona-server-mongodb, app.kubernetes.io/replset: cfg}}
    spec:
      containers:
        - name: mongod
          image: example.com/app
          ports: [{name: mongodb, containerPort: 27017}]
          livenessProbe: {exec: {command: [/opt/percona/mongodb-healthcheck, k8s, liveness, --startupDelaySeconds, '7200']}, initialDelaySeconds: 60, timeoutSeconds: 10, periodSeconds: 30, successThreshold: 1, failureThreshold: 4}
          readinessProbe: {exec: {command: [/opt/percona/mongodb-healthcheck, k8s, readiness, --component, mongod]}, initialDelaySeconds: 10, timeoutSeconds: 2, periodSeconds: 3, successThreshold: 1, failureThreshold: 3}
---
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
          livenessProbe: {exec: {command: [/opt/percona/mongodb-healthcheck, k8s, liveness, --startupDelaySeconds, '60']}, initialDelaySeconds: 60, timeoutSeconds: 20, periodSeconds: 30, successThreshold: 1, failureThreshold: 4}
          readinessProbe: {tcpSocket: {port: 27017}, initialDelaySeconds: 10, timeoutSeconds: 2, periodSeconds: 6, successThreshold: 1, failureThreshold: 8}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: demo-rs0-arbiter
  ownerReferences: [{apiVersion: psmdb.percona.com/v1, kind: PerconaServerMongoDB, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: arbiter, app.kubernetes.io/instance: demo, app.kubernetes.io/managed-by: percona-server-mongodb-operator, app.kubernetes.io/name: percona-server-mongodb, app.kubernetes.io/part-of: percona-server-mongodb, app.kubernetes.io/replset: rs0}}
    spec:
      containers:
        - name: mongod-arbiter
          image: example.com/app
          ports: [{name: mongodb, containerPort: 27017}]
          livenessProbe: {exec: {command: [/opt/percona/mongodb-healthcheck, k8s, liveness, --startupDelaySeconds, '60']}, initialDelaySeconds: 60, timeoutSeconds: 20, periodSeconds: 30, successThreshold: 1, failureThreshold: 4}
          readinessProbe: {tcpSocket: {port: 27017}, initialDelaySeconds: 10, timeoutSeconds: 2, periodSeconds: 6, successThreshold: 1, failureThreshold: 8}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: demo-rs0-hidden
  ownerReferences: [{apiVersion: psmdb.percona.com/v1, kind: PerconaServerMongoDB, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: hidden, app.kubernetes.io/instance: demo, app.kubernetes.io/managed-by: percona-server-mongodb-operator, app.kubernetes.io/name: percona-server-mongodb, app.kubernetes.io/part-of: percona-server-mongodb, app.kubernetes.io/replset: rs0}}
    spec:
      containers:
        - name: mongod-hidden
          image: example.com/app
          ports: [{name: mongodb, containerPort: 27017}]
          livenessProbe: {exec: {command: [/opt/percona/mongodb-healthcheck, k8s, liveness, --startupDelaySeconds, '60']}, initialDelaySeconds: 60, timeoutSeconds: 20, periodSeconds: 30, successThreshold: 1, failureThreshold: 4}
          readinessProbe: {exec: {command: [/opt/percona/mongodb-healthcheck, k8s, readiness, --component, mongod]}, initialDelaySeconds: 10, timeoutSeconds: 2, periodSeconds: 6, successThreshold: 1, failureThreshold: 8}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: demo-rs0-nv
  ownerReferences: [{apiVersion: psmdb.percona.com/v1, kind: PerconaServerMongoDB, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: nonVoting, app.kubernetes.io/instance: demo, app.kubernetes.io/managed-by: percona-server-mongodb-operator, app.kubernetes.io/name: percona-server-mongodb, app.kubernetes.io/part-of: percona-server-mongodb, app.kubernetes.io/replset: rs0}}
    spec:
      containers:
        - name: mongod-nv
          image: example.com/app
          ports: [{name: mongodb, containerPort: 27017}]
          livenessProbe: {exec: {command: [/opt/percona/mongodb-healthcheck, k8s, liveness, --startupDelaySeconds, '60']}, initialDelaySeconds: 60, timeoutSeconds: 20, periodSeconds: 11, successThreshold: 1, failureThreshold: 4}
          readinessProbe: {exec: {command: [/opt/percona/mongodb-healthcheck, k8s, readiness, --component, mongod]}, initialDelaySeconds: 10, timeoutSeconds: 2, periodSeconds: 6, successThreshold: 1, failureThreshold: 8}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: demo-rs1
  ownerReferences: [{apiVersion: psmdb.percona.com/v1, kind: PerconaServerMongoDB, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: mongod, app.kubernetes.io/instance: demo, app.kubernetes.io/managed-by: percona-server-mongodb-operator, app.kubernetes.io/name: percona-server-mongodb, app.kubernetes.io/part-of: percona-server-mongodb, app.kubernetes.io/replset: rs1}}
    spec:
      containers:
        - name: mongod
          image: example.com/app
          ports: [{name: mongodb, containerPort: 27017}]
          livenessProbe: {exec: {command: [/opt/percona/mongodb-healthcheck, k8s, liveness, --startupDelaySeconds, '7200']}, initialDelaySeconds: 60, timeoutSeconds: 10, periodSeconds: 30, successThreshold: 1, failureThreshold: 4}
          readinessProbe: {exec: {command: [/opt/percona/mongodb-healthcheck, k8s, readiness, --component, mongod]}, initialDelaySeconds: 10, timeoutSeconds: 2, periodSeconds: 3, successThreshold: 1, failureThreshold: 8}
