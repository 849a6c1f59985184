apiVersion: packageregistry.k8s.elastic.co/v1alpha1
kind: PackageRegistry
metadata:
  name: demo
spec:
  version: 9.1.0
  count: 1
---
# What the operator made.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: demo-epr
  ownerReferences: [{apiVersion: packageregistry.k8s.elastic.co/v1alpha1, kind: PackageRegistry, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {common.k8s.elastic.co/type: package-registry, packageregistry.k8s.elastic.co/name: demo}}
    spec:
      containers:
        - name: package-registry
          image: example.com/app
          ports: [{name: https, containerPort: 8080}]
          readinessProbe: {httpGet: {path: /health, port: 8080, scheme: HTTPS}, initialDelaySeconds: 120, timeoutSeconds: 30, periodSeconds: 10, successThreshold: 1, failureThreshold: 16}
