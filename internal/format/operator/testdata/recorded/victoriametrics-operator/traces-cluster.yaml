apiVersion: operator.victoriametrics.com/v1
kind: VTCluster
metadata:
  name: demo
spec:
  storage: {replicaCount: 0}
  select: {replicaCount: 0}
  insert: {replicaCount: 0}
---
# What the operator made.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vtinsert-demo
  ownerReferences: [{apiVersion: operator.victoriametrics.com/v1, kind: VTCluster, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: monitoring, app.kubernetes.io/instance: demo, app.kubernetes.io/name: vtinsert, managed-by: vm-operator}}
    spec:
      containers:
        - name: vtinsert
          image: example.com/app
          ports: [{name: http, containerPort: 10481}]
          livenessProbe: {httpGet: {path: /health, port: 10481, scheme: HTTP}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
          readinessProbe: {httpGet: {path: /health, port: 10481, scheme: HTTP}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vtselect-demo
  ownerReferences: [{apiVersion: operator.victoriametrics.com/v1, kind: VTCluster, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: monitoring, app.kubernetes.io/instance: demo, app.kubernetes.io/name: vtselect, managed-by: vm-operator}}
    spec:
      containers:
        - name: vtselect
          image: example.com/app
          ports: [{name: http, containerPort: 10471}]
          livenessProbe: {httpGet: {path: /health, port: 10471, scheme: HTTP}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
          readinessProbe: {httpGet: {path: /health, port: 10471, scheme: HTTP}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: vtstorage-demo
  ownerReferences: [{apiVersion: operator.victoriametrics.com/v1, kind: VTCluster, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: monitoring, app.kubernetes.io/instance: demo, app.kubernetes.io/name: vtstorage, managed-by: vm-operator}}
    spec:
      containers:
        - name: vtstorage
          image: example.com/app
          ports: [{name: http, containerPort: 10491}]
          readinessProbe: {httpGet: {path: /health, port: 10491, scheme: HTTP}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
