apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-web
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: {{ .Values.web.image }}
          livenessProbe:
            {{- toYaml .Values.web.health | nindent 12 }}
          readinessProbe:
            tcpSocket:
              port: 8080
