apiVersion: operator.victoriametrics.com/v1
kind: VLCluster
metadata:
  name: demo
spec:
  vlstorage: {replicaCount: 0}
  vlselect: {replicaCount: 0}
  vlinsert: {replicaCount: 0}
---
# What the operator made.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vlinsert-demo
  ownerReferences: [{apiVersion: operator.victoriametrics.com/v1, kind: VLCluster, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: monitoring, app.kubernetes.io/instance: demo, app.kubernetes.io/name: vlinsert, managed-by: vm-operator}}
    spec:
      containers:
        - name: vlinsert
          image: example.com/app
          ports: [{name: http, containerPort: 9481}]
          livenessProbe: {httpGet: {path: /health, port: 9481, scheme: HTTP}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
          readinessProbe: {httpGet: {path: /health, port: 9481, scheme: HTTP}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vlselect-demo
  ownerReferences: [{apiVersion: operator.victoriametrics.com/v1, kind: VLCluster, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: monitoring, app.kubernetes.io/instance: demo, app.kubernetes.io/name: vlselect, managed-by: vm-operator}}
    spec:
      containers:
        - name: vlselect
          image: example.com/app
          ports: [{name: http, containerPort: 9471}]
          livenessProbe: {httpGet: {path: /health, port: 9471, scheme: HTTP}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
          readinessProbe: {httpGet: {path: /health, port: 9471, scheme: HTTP}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: vlstorage-demo
  ownerReferences: [{apiVersion: operator.victoriametrics.com/v1, kind: VLCluster, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: monitoring, app.kubernetes.io/instance: demo, app.kubernetes.io/name: vlstorage, managed-by: vm-operator}}
    spec:
      containers:
        - name: vlstorage
          image: example.com/app
          ports: [{name: http, containerPort: 9491}]
          readinessProbe: {httpGet: {path: /health, port: 9491, scheme: HTTP}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
