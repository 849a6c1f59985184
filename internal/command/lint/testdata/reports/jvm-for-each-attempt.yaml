# https://github.com/sky-uk/cassandra-operator/issues/30
# Six starts of nodetool a minute take half a core.
# Explained by: exec-heavy
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  selector: {matchLabels: {app: app}}
  template:
    metadata:
      labels: {app: app}
    spec:
      containers:
        - name: app
          image: cassandra
          livenessProbe: {exec: {command: [nodetool, info]}, periodSeconds: 30, timeoutSeconds: 10}
          readinessProbe: {exec: {command: [sh, -c, nodetool status | grep ^UN]}, periodSeconds: 15, timeoutSeconds: 10}
