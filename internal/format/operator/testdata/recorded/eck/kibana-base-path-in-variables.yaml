apiVersion: kibana.k8s.elastic.co/v1
kind: Kibana
metadata:
  name: demo
spec:
  version: 9.1.0
  count: 1
  podTemplate:
    spec:
      containers:
        - name: kibana
          env: [{name: SERVER_BASEPATH, value: /k}, {name: SERVER_REWRITEBASEPATH, value: "true"}]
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
          ports: [{name: https, containerPort: 5601}]
          readinessProbe: {httpGet: {path: /k/api/status, port: 5601, scheme: HTTPS}, initialDelaySeconds: 10, timeoutSeconds: 5, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
