apiVersion: acid.zalan.do/v1
kind: postgresql
metadata:
  name: demo
spec:
  teamId: t
  numberOfInstances: 1
  volume: {size: 1Gi}
  postgresql: {version: "17"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: postgres-operator}
data: {enable_readiness_probe: "true"}
---
# What the operator made.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: demo
spec:
  selector: {}
  template:
    metadata: {labels: {application: spilo, cluster-name: demo, team: t}}
    spec:
      containers:
        - name: postgres
          image: example.com/app
          ports: [{containerPort: 8008}, {containerPort: 5432}, {containerPort: 8080}]
          readinessProbe: {httpGet: {path: /readiness, port: 8008, scheme: HTTP}, initialDelaySeconds: 6, timeoutSeconds: 5, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
