apiVersion: temporal.io/v1beta1
kind: TemporalCluster
metadata:
  name: demo
spec:
  version: 1.23.0
  numHistoryShards: 1
  persistence:
    defaultStore: {sql: {user: u, pluginName: postgres, databaseName: d, connectAddr: "127.0.0.1:5432", connectProtocol: tcp}, passwordSecretRef: {name: tls, key: tls.key}}
    visibilityStore: {sql: {user: u, pluginName: postgres, databaseName: d, connectAddr: "127.0.0.1:5432", connectProtocol: tcp}, passwordSecretRef: {name: tls, key: tls.key}}
  services:
    overrides:
      deployment:
        jsonPatch: [{op: add, path: /spec/template/spec/containers/0/terminationMessagePath, value: /x}]
    frontend:
      overrides:
        deployment:
          jsonPatch:
            - {op: replace, path: /spec/template/spec/containers/0/livenessProbe/initialDelaySeconds, value: 7}
            - {op: add, path: /spec/template/spec/containers/0/readinessProbe, value: {tcpSocket: {port: rpc}}}
    history:
      overrides:
        deployment:
          jsonPatch:
            - {op: remove, path: /spec/template/spec/containers/0/livenessProbe}
    matching:
      overrides:
        deployment:
          jsonPatch:
            - {op: replace, path: /spec/template/spec/containers/0/livenessProbe/tcpSocket, value: null}
            - {op: add, path: /spec/template/spec/containers/0/livenessProbe/grpc, value: {port: 7235}}
---
# What the operator made.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: demo-frontend
  ownerReferences: [{apiVersion: temporal.io/v1beta1, kind: TemporalCluster, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: frontend, app.kubernetes.io/name: demo, app.kubernetes.io/part-of: temporal}}
    spec:
      containers:
        - name: service
          image: example.com/app
          ports: [{name: rpc, containerPort: 7233}, {name: membership, containerPort: 6933}, {name: http, containerPort: 7243}]
          livenessProbe: {tcpSocket: {port: rpc}, initialDelaySeconds: 7, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
          readinessProbe: {tcpSocket: {port: rpc}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: demo-history
  ownerReferences: [{apiVersion: temporal.io/v1beta1, kind: TemporalCluster, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: history, app.kubernetes.io/name: demo, app.kubernetes.io/part-of: temporal}}
    spec:
      containers:
        - name: service
          image: example.com/app
          ports: [{name: rpc, containerPort: 7234}, {name: membership, containerPort: 6934}]
          livenessProbe: {tcpSocket: {port: rpc}, initialDelaySeconds: 150, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: demo-matching
  ownerReferences: [{apiVersion: temporal.io/v1beta1, kind: TemporalCluster, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: matching, app.kubernetes.io/name: demo, app.kubernetes.io/part-of: temporal}}
    spec:
      containers:
        - name: service
          image: example.com/app
          ports: [{name: rpc, containerPort: 7235}, {name: membership, containerPort: 6935}]
          livenessProbe: {grpc: {port: 7235, service: ''}, initialDelaySeconds: 150, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: demo-worker
  ownerReferences: [{apiVersion: temporal.io/v1beta1, kind: TemporalCluster, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: worker, app.kubernetes.io/name: demo, app.kubernetes.io/part-of: temporal}}
    spec:
      containers:
        - name: service
          image: example.com/app
          ports: [{name: rpc, containerPort: 7239}, {name: membership, containerPort: 6939}]
