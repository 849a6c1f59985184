apiVersion: probesmith.dev/v1alpha1
kind: ProbePolicy
metadata:
  name: patient-postgres
spec:
  containers:
    - name: postgres
      livenessProbe: {timeoutSeconds: 30, failureThreshold: 6}
      readinessProbe: {timeoutSeconds: 30}
      startupProbe: {timeoutSeconds: 30, failureThreshold: 60}
