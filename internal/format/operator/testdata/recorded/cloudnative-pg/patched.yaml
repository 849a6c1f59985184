# Written by: patch --set startup.periodSeconds=7 --set liveness.timeoutSeconds=9 default.yaml
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: demo
spec:
  instances: 1
  storage: {size: 1Gi}
  imageName: postgresql:17.2
  probes:
    liveness:
      timeoutSeconds: 9
    startup:
      periodSeconds: 7
---
# What the operator made.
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
      livenessProbe: {httpGet: {path: /healthz, port: 8000, scheme: HTTPS}, timeoutSeconds: 9, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
      readinessProbe: {httpGet: {path: /readyz, port: 8000, scheme: HTTPS}, timeoutSeconds: 5, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
      startupProbe: {httpGet: {path: /startupz, port: 8000, scheme: HTTPS}, timeoutSeconds: 5, periodSeconds: 7, successThreshold: 1, failureThreshold: 515}
