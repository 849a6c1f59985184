apiVersion: operator.victoriametrics.com/v1beta1
kind: VMAgent
metadata:
  name: demo
spec:
  remoteWrite: [{url: "http://127.0.0.1:1/write"}]
  ingestOnlyMode: true
  extraArgs: {tls: "true"}
  livenessProbe: {tcpSocket: {}}
  containers: [{name: vmagent, readinessProbe: {periodSeconds: 8}}]
---
# What the operator made.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vmagent-demo
  ownerReferences: [{apiVersion: operator.victoriametrics.com/v1beta1, kind: VMAgent, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: monitoring, app.kubernetes.io/instance: demo, app.kubernetes.io/name: vmagent, managed-by: vm-operator}}
    spec:
      containers:
        - name: vmagent
          image: example.com/app
          ports: [{name: http, containerPort: 8429}]
          livenessProbe: {tcpSocket: {port: 8429}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
          readinessProbe: {httpGet: {path: /health, port: 8429, scheme: HTTPS}, timeoutSeconds: 5, periodSeconds: 8, successThreshold: 1, failureThreshold: 10}
