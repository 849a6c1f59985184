apiVersion: kibana.k8s.elastic.co/v1
kind: Kibana
metadata:
  name: demo
spec:
  version: 8.10.0
  count: 1
  http: {tls: {selfSignedCertificate: {disabled: true}}}
  config: {server.basePath: /kb, server.rewriteBasePath: true}
---
# What the operator made.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: demo-kb
  ownerReferences: [{apiVersion: kibana.k8s.elastic.co/v1, kind: Kibana, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {common.k8s.elastic.co/type: kibana, eck.k8s.elastic.co/watched: 'true', kibana.k8s.elastic.co/name: demo}}
    spec:
      containers:
        - name: kibana
          image: example.com/app
          ports: [{name: http, containerPort: 5601}]
          readinessProbe: {httpGet: {path: /kb/login, port: 5601, scheme: HTTP}, initialDelaySeconds: 10, timeoutSeconds: 5, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
