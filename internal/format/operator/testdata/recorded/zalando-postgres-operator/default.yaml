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
