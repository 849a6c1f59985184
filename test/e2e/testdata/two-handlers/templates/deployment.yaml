apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: example.com/web:1
          ports:
            - {name: http, containerPort: 8080}
          livenessProbe:
            {{- toYaml .Values.livenessProbe | nindent 12 }}
