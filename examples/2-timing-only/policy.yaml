apiVersion: probesmith.dev/v1alpha1
kind: ProbePolicy
metadata:
  name: calico-node
spec:
  containers:
    - name: calico-node
      readinessProbe: {periodSeconds: 15, timeoutSeconds: 8}
      livenessProbe: {initialDelaySeconds: 20, failureThreshold: 6}
