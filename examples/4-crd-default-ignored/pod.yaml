apiVersion: v1
kind: Pod
metadata:
  name: db-1
  namespace: default
  labels: {cnpg.io/cluster: db, cnpg.io/podRole: instance, cnpg.io/instanceRole: primary}
  ownerReferences:
    - {apiVersion: postgresql.cnpg.io/v1, kind: Cluster, name: db, controller: true, uid: 00000000-0000-0000-0000-000000000003}
spec:
  containers:
    - name: postgres
      image: ghcr.io/cloudnative-pg/postgresql:17.4
      livenessProbe:
        httpGet: {path: /healthz, port: 8000, scheme: HTTPS}
        timeoutSeconds: 5
        periodSeconds: 10
        successThreshold: 1
        failureThreshold: 3
      readinessProbe:
        httpGet: {path: /readyz, port: 8000, scheme: HTTPS}
        timeoutSeconds: 5
        periodSeconds: 10
        successThreshold: 1
        failureThreshold: 3
      startupProbe:
        httpGet: {path: /healthz, port: 8000, scheme: HTTPS}
        timeoutSeconds: 5
        periodSeconds: 10
        successThreshold: 1
        failureThreshold: 360
