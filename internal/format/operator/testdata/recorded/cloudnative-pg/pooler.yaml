apiVersion: postgresql.cnpg.io/v1
kind: Pooler
metadata:
  name: pool
spec:
  cluster: {name: demo}
  pgbouncer: {}
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: demo
spec:
  instances: 1
  storage: {size: 1Gi}
  imageName: postgresql:17.2
---
# What the operator made.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pool
  ownerReferences: [{apiVersion: postgresql.cnpg.io/v1, kind: Pooler, name: pool, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {app.kubernetes.io/component: pooler, app.kubernetes.io/instance: demo, app.kubernetes.io/managed-by: cloudnative-pg, app.kubernetes.io/name: postgresql, cnpg.io/cluster: demo, cnpg.io/podRole: pooler, cnpg.io/poolerName: pool}}
    spec:
      containers:
        - name: pgbouncer
          image: example.com/app
          ports: [{name: pgbouncer, containerPort: 5432}, {name: metrics, containerPort: 9127}]
          readinessProbe: {tcpSocket: {port: 5432}, timeoutSeconds: 5, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
---
apiVersion: v1
kind: Pod
metadata:
  name: demo-1
  labels: {app.kubernetes.io/component: database, app.kubernetes.io/instance: demo, app.kubernetes.io/managed-by: cloudnative-pg, app.kubernetes.io/name: postgresql, cnpg.io/cluster: demo, cnpg.io/instanceName: demo-1, cnpg.io/podRole: instance}
  ownerReferences: [{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, name: demo, controller: true}]
spec:
  containers:
    - name: postgres
      image: example.com/app
      ports: [{name: postgresql, containerPort: 5432}, {name: metrics, containerPort: 9187}, {name: status, containerPort: 8000}]
      livenessProbe: {httpGet: {path: /healthz, port: 8000, scheme: HTTPS}, timeoutSeconds: 5, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
      readinessProbe: {httpGet: {path: /readyz, port: 8000, scheme: HTTPS}, timeoutSeconds: 5, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
      startupProbe: {httpGet: {path: /startupz, port: 8000, scheme: HTTPS}, timeoutSeconds: 5, periodSeconds: 10, successThreshold: 1, failureThreshold: 360}
