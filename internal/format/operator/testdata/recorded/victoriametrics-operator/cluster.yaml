apiVersion: operator.victoriametrics.com/v1beta1
kind: VMCluster
metadata:
  name: demo
spec:
  retentionPeriod: "1"
  vmstorage: {replicaCount: 0}
  vmselect: {replicaCount: 0, livenessProbe: {timeoutSeconds: 8}}
  vminsert: {replicaCount: 0}
---
# What the operator made.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vminsert-demo
  ownerReferences: [{apiVersion: operator.victoriametrics.com/v1beta1, kind: VMCluster, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: monitoring, app.kubernetes.io/instance: demo, app.kubernetes.io/name: vminsert, managed-by: vm-operator}}
    spec:
      containers:
        - name: vminsert
          image: example.com/app
          ports: [{name: http, containerPort: 8480}]
          livenessProbe: {httpGet: {path: /health, port: 8480, scheme: HTTP}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
          readinessProbe: {httpGet: {path: /health, port: 8480, scheme: HTTP}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: vmselect-demo
  ownerReferences: [{apiVersion: operator.victoriametrics.com/v1beta1, kind: VMCluster, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: monitoring, app.kubernetes.io/instance: demo, app.kubernetes.io/name: vmselect, managed-by: vm-operator}}
    spec:
      containers:
        - name: vmselect
          image: example.com/app
          ports: [{name: http, containerPort: 8481}]
          livenessProbe: {httpGet: {path: /health, port: 8481, scheme: HTTP}, timeoutSeconds: 8, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
          readinessProbe: {httpGet: {path: /health, port: 8481, scheme: HTTP}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: vmstorage-demo
  ownerReferences: [{apiVersion: operator.victoriametrics.com/v1beta1, kind: VMCluster, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: monitoring, app.kubernetes.io/instance: demo, app.kubernetes.io/name: vmstorage, managed-by: vm-operator}}
    spec:
      containers:
        - name: vmstorage
          image: example.com/app
          ports: [{name: http, containerPort: 8482}, {name: vminsert, containerPort: 8400}, {name: vmselect, containerPort: 8401}]
          readinessProbe: {httpGet: {path: /health, port: 8482, scheme: HTTP}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
