# Written by: patch -c pxc --set liveness.initialDelaySeconds=200 --set liveness.periodSeconds=15 customised.yaml
apiVersion: pxc.percona.com/v1
kind: PerconaXtraDBCluster
metadata:
  name: demo
spec:
  crVersion: 1.19.0
  initContainer: {image: init}
  upgradeOptions: {apply: disabled}
  pxc:
    size: 3
    image: "percona/percona-xtradb-cluster:8.0"
    volumeSpec: {emptyDir: {}}
    livenessDelaySec: 200
    livenessProbes: {initialDelaySeconds: 200, timeoutSeconds: 9, periodSeconds: 15}
    readinessProbes: {exec: {command: [mine]}, periodSeconds: 0}
  proxysql:
    enabled: true
    size: 2
    image: proxysql
    volumeSpec: {emptyDir: {}}
    livenessProbes: {timeoutSeconds: 9}
---
# What the operator made.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: demo-proxysql
  ownerReferences: [{apiVersion: pxc.percona.com/v1, kind: PerconaXtraDBCluster, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: proxysql, app.kubernetes.io/instance: demo, app.kubernetes.io/managed-by: percona-xtradb-cluster-operator, app.kubernetes.io/name: percona-xtradb-cluster, app.kubernetes.io/part-of: percona-xtradb-cluster}}
    spec:
      containers:
        - name: proxysql
          image: example.com/app
          ports: [{name: mysql, containerPort: 3306}, {name: proxyadm, containerPort: 6032}, {name: stats, containerPort: 6070}]
        - name: pxc-monit
          image: example.com/app
        - name: proxysql-monit
          image: example.com/app
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: demo-pxc
  ownerReferences: [{apiVersion: pxc.percona.com/v1, kind: PerconaXtraDBCluster, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: pxc, app.kubernetes.io/instance: demo, app.kubernetes.io/managed-by: percona-xtradb-cluster-operator, app.kubernetes.io/name: percona-xtradb-cluster, app.kubernetes.io/part-of: percona-xtradb-cluster}}
    spec:
      containers:
        - name: pxc
          image: example.com/app
          ports: [{name: mysql, containerPort: 3306}, {name: sst, containerPort: 4444}, {name: write-set, containerPort: 4567}, {name: ist, containerPort: 4568}, {name: mysql-admin, containerPort: 33062}, {name: mysqlx, containerPort: 33060}]
          livenessProbe: {exec: {command: [/var/lib/mysql/liveness-check.sh]}, initialDelaySeconds: 200, timeoutSeconds: 9, periodSeconds: 15, successThreshold: 1, failureThreshold: 3}
          readinessProbe: {exec: {command: [/var/lib/mysql/readiness-check.sh]}, initialDelaySeconds: 15, timeoutSeconds: 15, periodSeconds: 30, successThreshold: 1, failureThreshold: 5}
