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
webhooks:
  - name: pods.probesmith.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 2
    reinvocationPolicy: Never
    clientConfig:
      service: {name: probesmith, namespace: {{ .Release.Namespace | quote }}, path: /mutate}
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods], scope: Namespaced}
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: {{ append (.Values.excludedNamespaces | default list) .Release.Namespace | uniq | toJson }}
