apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: demo
spec:
  rayVersion: 2.53.0
  headGroupSpec:
    rayStartParams: {}
    template:
      spec:
        containers:
          - name: ray-head
            image: rayproject/ray
  workerGroupSpecs:
    - groupName: small
      replicas: 1
      rayStartParams: {}
      template:
        spec:
          containers:
            - name: worker
              image: rayproject/ray
    - groupName: large
      replicas: 1
      template:
        spec:
          containers:
            - name: worker
              image: rayproject/ray
---
# What the operator made.
apiVersion: v1
kind: Pod
metadata:
  name: demo-head-t7hgf
  labels: {app.kubernetes.io/created-by: kuberay-operator, app.kubernetes.io/name: kuberay, ray.io/cluster: demo, ray.io/group: headgroup, ray.io/identifier: demo-head, ray.io/is-ray-node: 'yes', ray.io/node-type: head}
  ownerReferences: [{apiVersion: ray.io/v1, kind: RayCluster, name: demo, controller: true}]
spec:
  containers:
    - name: ray-head
      image: example.com/app
      ports: [{name: metrics, containerPort: 8080}]
      livenessProbe: {httpGet: {path: /api/healthz, port: 52365, scheme: HTTP}, initialDelaySeconds: 30, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 120}
      readinessProbe: {httpGet: {path: /api/healthz, port: 52365, scheme: HTTP}, initialDelaySeconds: 10, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
---
apiVersion: v1
kind: Pod
metadata:
  name: demo-large-worker-xsxjf
  labels: {app.kubernetes.io/created-by: kuberay-operator, app.kubernetes.io/name: kuberay, ray.io/cluster: demo, ray.io/group: large, ray.io/identifier: demo-worker, ray.io/is-ray-node: 'yes', ray.io/node-type: worker, ray.io/worker-group-replica-index: '0'}
  ownerReferences: [{apiVersion: ray.io/v1, kind: RayCluster, name: demo, controller: true}]
spec:
  containers:
    - name: worker
      image: example.com/app
      ports: [{name: metrics, containerPort: 8080}]
      livenessProbe: {httpGet: {path: /api/healthz, port: 52365, scheme: HTTP}, initialDelaySeconds: 30, timeoutSeconds: 2, periodSeconds: 5, successThreshold: 1, failureThreshold: 120}
      readinessProbe: {httpGet: {path: /api/healthz, port: 52365, scheme: HTTP}, initialDelaySeconds: 10, timeoutSeconds: 2, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
---
apiVersion: v1
kind: Pod
metadata:
  name: demo-small-worker-cxmmd
  labels: {app.kubernetes.io/created-by: kuberay-operator, app.kubernetes.io/name: kuberay, ray.io/cluster: demo, ray.io/group: small, ray.io/identifier: demo-worker, ray.io/is-ray-node: 'yes', ray.io/node-type: worker, ray.io/worker-group-replica-index: '0'}
  ownerReferences: [{apiVersion: ray.io/v1, kind: RayCluster, name: demo, controller: true}]
spec:
  containers:
    - name: worker
      image: example.com/app
      ports: [{name: metrics, containerPort: 8080}]
      livenessProbe: {httpGet: {path: /api/healthz, port: 52365, scheme: HTTP}, initialDelaySeconds: 30, timeoutSeconds: 2, periodSeconds: 5, successThreshold: 1, failureThreshold: 120}
      readinessProbe: {httpGet: {path: /api/healthz, port: 52365, scheme: HTTP}, initialDelaySeconds: 10, timeoutSeconds: 2, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
