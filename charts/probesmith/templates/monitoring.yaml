{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "probesmith.metadata" . | nindent 2 }}
  {{- with .Values.serviceMonitor.labels }}
  {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  selector:
    matchLabels: {{- include "probesmith.selector" . | nindent 6 }}
  endpoints:
    - port: metrics
{{- end }}
{{- if .Values.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "probesmith.metadata" . | nindent 2 }}
  {{- with .Values.prometheusRule.labels }}
  {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  groups:
    - name: probesmith
      rules:
        - alert: ProbesmithDown
          expr: absent(up{job="probesmith", namespace={{ include "probesmith.namespace" . | quote }}} == 1)
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No replica of probesmith answers, so new pods miss their policies.
        - alert: ProbePolicyNotReady
          expr: max by (policy_namespace, policy) (probesmith_policy_ready) == 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: {{ "New pods do not get the policy {{ $labels.policy }}. Its Ready condition says why." | quote }}
        - alert: ProbePolicyPodsUnhealthy
          expr: sum by (policy_namespace, policy) (probesmith_policy_unhealthy_pods) > 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: {{ "Pods with the policy {{ $labels.policy }} are unready, or a probe is killing them." | quote }}
        - alert: ProbePolicyPodsStale
          expr: max by (policy_namespace, policy) (probesmith_policy_pods{state="stale"}) > 0
          for: 1d
          labels: {severity: info}
          annotations:
            summary: {{ "Pods have yet to get the policy {{ $labels.policy }}. probesmith rollout replaces them." | quote }}
{{- end }}
