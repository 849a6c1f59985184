apiVersion: ray.io/v1
kind: RayService
metadata:
  name: demo
spec:
  rayClusterConfig:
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
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: demo-8vxq5
  ownerReferences: [{apiVersion: ray.io/v1, kind: RayService, name: demo, controller: true}]
---
apiVersion: v1
kind: Pod
metadata:
  name: demo-8vxq5-head-8jxrl
  labels: {app.kubernetes.io/created-by: kuberay-operator, app.kubernetes.io/name: kuberay, ray.io/cluster: demo-8vxq5, ray.io/group: headgroup, ray.io/identifier: demo-8vxq5-head, ray.io/is-ray-node: 'yes', ray.io/node-type: head, ray.io/serve: 'false'}
  ownerReferences: [{apiVersion: ray.io/v1, kind: RayCluster, name: demo-8vxq5, controller: true}]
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
  name: demo-8vxq5-large-worker-zlb9m
  labels: {app.kubernetes.io/created-by: kuberay-operator, app.kubernetes.io/name: kuberay, ray.io/cluster: demo-8vxq5, ray.io/group: large, ray.io/identifier: demo-8vxq5-worker, ray.io/is-ray-node: 'yes', ray.io/node-type: worker, ray.io/serve: 'true', ray.io/worker-group-replica-index: '0'}
  ownerReferences: [{apiVersion: ray.io/v1, kind: RayCluster, name: demo-8vxq5, controller: true}]
spec:
  containers:
    - name: worker
      image: example.com/app
      ports: [{name: metrics, containerPort: 8080}]
      livenessProbe: {httpGet: {path: /api/healthz, port: 52365, scheme: HTTP}, initialDelaySeconds: 30, timeoutSeconds: 2, periodSeconds: 5, successThreshold: 1, failureThreshold: 120}
      readinessProbe: {exec: {command: [bash, -c, 'wget --tries 1 -T 2 -q -O- http://localhost:52365/api/local_raylet_healthz | grep success && wget --tries 1 -T 10 -q -O- http://localhost:8000/-/healthz | grep success']}, initialDelaySeconds: 10, timeoutSeconds: 2, periodSeconds: 5, successThreshold: 1, failureThreshold: 1}
---
apiVersion: v1
kind: Pod
metadata:
  name: demo-8vxq5-small-worker-vscsl
  labels: {app.kubernetes.io/created-by: kuberay-operator, app.kubernetes.io/name: kuberay, ray.io/cluster: demo-8vxq5, ray.io/group: small, ray.io/identifier: demo-8vxq5-worker, ray.io/is-ray-node: 'yes', ray.io/node-type: worker, ray.io/serve: 'true', ray.io/worker-group-replica-index: '0'}
  ownerReferences: [{apiVersion: ray.io/v1, kind: RayCluster, name: demo-8vxq5, controller: true}]
spec:
  containers:
    - name: worker
      image: example.com/app
      ports: [{name: metrics, containerPort: 8080}]
      livenessProbe: {httpGet: {path: /api/healthz, port: 52365, scheme: HTTP}, initialDelaySeconds: 30, timeoutSeconds: 2, periodSeconds: 5, successThreshold: 1, failureThreshold: 120}
      readinessProbe: {exec: {command: [bash, -c, 'wget --tries 1 -T 2 -q -O- http://localhost:52365/api/local_raylet_healthz | grep success && wget --tries 1 -T 10 -q -O- http://localhost:8000/-/healthz | grep success']}, initialDelaySeconds: 10, timeoutSeconds: 2, periodSeconds: 5, successThreshold: 1, failureThreshold: 1}
