{{/* A cluster has one probesmith, so names do not depend on the release. */}}
{{- define "probesmith.selector" -}}
app.kubernetes.io/name: probesmith
{{- end }}

{{- define "probesmith.labels" -}}
{{ include "probesmith.selector" . }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "probesmith.namespace" -}}
{{ .Values.namespaceOverride | default .Release.Namespace }}
{{- end }}

{{- define "probesmith.metadata" -}}
name: probesmith
namespace: {{ include "probesmith.namespace" . | quote }}
labels: {{- include "probesmith.labels" . | nindent 2 }}
{{- end }}
