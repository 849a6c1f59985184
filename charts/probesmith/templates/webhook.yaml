apiVersion: v1
kind: Service
metadata: {{- include "probesmith.metadata" . | nindent 2 }}
spec:
  selector: {{- include "probesmith.selector" . | nindent 4 }}
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
    - {name: metrics, port: 8080, targetPort: metrics}
---
# The controller fills this in, and the caBundle below.
apiVersion: v1
kind: Secret
metadata: {{- include "probesmith.metadata" . | nindent 2 }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  # Webhooks run in the order of these names, and this must come before Istio's.
  name: 00-probesmith
  labels: {{- include "probesmith.labels" . | nindent 4 }}
  # Without this, AKS edits namespaceSelector, and the next upgrade fails with a conflict.
  annotations: {admissions.enforcer/disabled: "true"}
webhooks:
  - name: pods.probesmith.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 2
    reinvocationPolicy: Never
    clientConfig:
      service: {name: probesmith, namespace: {{ include "probesmith.namespace" . | quote }}, path: /mutate}
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods], scope: Namespaced}
      # With a dry run of this, the controller checks that the API server reaches the webhook. Nothing is changed.
      - {apiGroups: [probesmith.dev], apiVersions: [v1alpha1], operations: [UPDATE], resources: [probepolicies/status, clusterprobepolicies/status], scope: "*"}
    matchConditions:
      - {name: pods-and-checks, expression: "request.resource.group == '' || request.dryRun"}
    {{- $excluded := .Values.excludedNamespaces | default list }}
    {{- if or .Values.namespaceOverride (not (contains "/charts/" .Template.BasePath)) }}
    {{- $excluded = append $excluded (include "probesmith.namespace" .) | uniq }}
    {{- else }}
    # As a subchart it shares its namespace with the pods that it is meant for.
    objectSelector:
      matchExpressions:
        - {key: app.kubernetes.io/name, operator: NotIn, values: [probesmith]}
    {{- end }}
    namespaceSelector:
      matchExpressions:
        {{- with $excluded }}
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: {{ toJson . }}}
        {{- end }}
        - {key: kubernetes.azure.com/managedby, operator: NotIn, values: [aks]}
