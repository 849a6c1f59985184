apiVersion: agent.k8s.elastic.co/v1alpha1
kind: Agent
metadata:
  name: demo
spec:
  version: 9.1.0
  config: {a: b}
  deployment:
    podTemplate:
      spec:
        containers: [{name: agent, readinessProbe: {tcpSocket: {port: 6791}}}]
---
# What the operator made.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: demo-agent
  ownerReferences: [{apiVersion: agent.k8s.elastic.co/v1alpha1, kind: Agent, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {agent.k8s.elastic.co/name: demo, common.k8s.elastic.co/type: agent}}
    spec:
      containers:
        - name: agent
          image: example.com/app
          readinessProbe: {tcpSocket: {port: 6791}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
