apiVersion: probesmith.dev/v1alpha1
kind: ProbePolicy
metadata:
  name: minimum
spec:
  target:
    excludeNames: ["*-exporter"]
  containers:
    - name: "*"
      livenessProbe:
        atLeast: {timeoutSeconds: 3}
