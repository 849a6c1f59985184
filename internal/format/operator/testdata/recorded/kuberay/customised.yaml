apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: demo
spec:
  rayVersion: 2.46.0
  headGroupSpec:
    rayStartParams: {dashboard-agent-listen-port: "52400", dashboard-port: "8300"}
    template:
      spec:
        containers:
          - name: ray-head
            image: rayproject/ray
  workerGroupSpecs:
    - groupName: small
      replicas: 1
      rayStartParams: {dashboard-agent-listen-port: "52400", dashboard-port: "8300"}
      template:
        spec:
          containers:
            - name: worker
              image: rayproject/ray
              livenessProbe: {tcpSocket: {port: metrics}, periodSeconds: 9}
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
  name: demo-head-wmfbt
  labels: {app.kubernetes.io/created-by: kuberay-operator, app.kubernetes.io/name: kuberay, ray.io/cluster: demo, ray.io/group: headgroup, ray.io/identifier: demo-head, ray.io/is-ray-node: 'yes', ray.io/node-type: head}
  ownerReferences: [{apiVersion: ray.io/v1, kind: RayCluster, name: demo, controller: true}]
spec:
  containers:
    - name: ray-head
      image: example.com/app
      ports: [{name: metrics, containerPort: 8080}]
      livenessProbe: {exec: {command: [bash, -c, 'wget --tries 1 -T 2 -q -O- http://localhost:52400/api/local_raylet_healthz | grep success && wget --tries 1 -T 10 -q -O- http://localhost:8300/api/gcs_healthz | grep success']}, initialDelaySeconds: 30, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 120}
      readinessProbe: {exec: {command: [bash, -c, 'wget --tries 1 -T 2 -q -O- http://localhost:52400/api/local_raylet_healthz | grep success && wget --tries 1 -T 10 -q -O- http://localhost:8300/api/gcs_healthz | grep success']}, initialDelaySeconds: 10, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
---
apiVersion: v1
kind: Pod
metadata:
  name: demo-large-worker-44bdv
  labels: {app.kubernetes.io/created-by: kuberay-operator, app.kubernetes.io/name: kuberay, ray.io/cluster: demo, ray.io/group: large, ray.io/identifier: demo-worker, ray.io/is-ray-node: 'yes', ray.io/node-type: worker, ray.io/worker-group-replica-index: '0'}
  ownerReferences: [{apiVersion: ray.io/v1, kind: RayCluster, name: demo, controller: true}]
spec:
  containers:
    - name: worker
      image: example.com/app
      ports: [{name: metrics, containerPort: 8080}]
      livenessProbe: {exec: {command: [bash, -c, 'wget --tries 1 -T 2 -q -O- http://localhost:52365/api/local_raylet_healthz | grep success']}, initialDelaySeconds: 30, timeoutSeconds: 2, periodSeconds: 5, successThreshold: 1, failureThreshold: 120}
      readinessProbe: {exec: {command: [bash, -c, 'wget --tries 1 -T 2 -q -O- http://localhost:52365/api/local_raylet_healthz | grep success']}, initialDelaySeconds: 10, timeoutSeconds: 2, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
---
apiVersion: v1
kind: Pod
metadata:
  name: demo-small-worker-ndt56
  labels: {app.kubernetes.io/created-by: kuberay-operator, app.kubernetes.io/name: kuberay, ray.io/cluster: demo, ray.io/group: small, ray.io/identifier: demo-worker, ray.io/is-ray-node: 'yes', ray.io/node-type: worker, ray.io/worker-group-replica-index: '0'}
  ownerReferences: [{apiVersion: ray.io/v1, kind: RayCluster, name: demo, controller: true}]
spec:
  containers:
    - name: worker
      image: example.com/app
      ports: [{name: metrics, containerPort: 8080}]
      livenessProbe: {tcpSocket: {port: metrics}, timeoutSeconds: 1, periodSeconds: 9, successThreshold: 1, failureThreshold: 3}
      readinessProbe: {exec: {command: [bash, -c, 'wget --tries 1 -T 2 -q -O- http://localhost:52400/api/local_raylet_healthz | grep success']}, initialDelaySeconds: 10, timeoutSeconds: 2, periodSeconds: 5, successThreshold: 1, failureThreshold: 10}
