# Gives the shop five minutes to start.
apiVersion: probesmith.dev/v1alpha1
kind: ProbePolicy
metadata:
  name: five-minutes
spec:
  containers:
    - name: web
      readinessProbe:
        initialDelaySeconds: 10
      startupProbe:
        strategy: AddIfMissing
        from: livenessProbe
        budgetSeconds: 300
