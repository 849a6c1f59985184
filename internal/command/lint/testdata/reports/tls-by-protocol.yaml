# https://github.com/mattermost/mattermost-helm/issues/495
# A variable names TLS as the protocol, and the probe stays with HTTP.
# Explained by: scheme-mismatch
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
          image: mattermost-team-edition
          env: [{name: MM_SERVICESETTINGS_CONNECTIONSECURITY, value: TLS}]
          ports: [{name: http, containerPort: 8065}]
          readinessProbe: {httpGet: {path: /api/v4/system/ping, port: http}, timeoutSeconds: 5}
