# These three stay after an uninstall, so that the replicas can turn Ready false as they stop.
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "probesmith.metadata" . | nindent 2 }}
  annotations: {helm.sh/resource-policy: keep}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: probesmith-status
  labels: {{- include "probesmith.labels" . | nindent 4 }}
  annotations: {helm.sh/resource-policy: keep}
rules:
  - {apiGroups: [probesmith.dev], resources: [probepolicies/status, clusterprobepolicies/status], verbs: [update, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: probesmith-status
  labels: {{- include "probesmith.labels" . | nindent 4 }}
  annotations: {helm.sh/resource-policy: keep}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: probesmith-status}
subjects:
  - {kind: ServiceAccount, name: probesmith, namespace: {{ include "probesmith.namespace" . | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: probesmith
  labels: {{- include "probesmith.labels" . | nindent 4 }}
rules:
  - {apiGroups: [probesmith.dev], resources: [probepolicies, clusterprobepolicies], verbs: [list, watch]}
  # Events tell which containers a probe has killed.
  - {apiGroups: [""], resources: [pods, events], verbs: [list, watch]}
  # To find a pod's workload, that one's owner, and its namespace's labels. "get" is for one that is too new for the cache.
  - {apiGroups: [""], resources: [namespaces, replicationcontrollers], verbs: [get, list, watch]}
  - {apiGroups: [apps], resources: [replicasets, deployments, statefulsets, daemonsets], verbs: [get, list, watch]}
  - {apiGroups: [batch], resources: [jobs], verbs: [get, list, watch]}
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create, patch]}
  # The certificate rotator watches them all, and writes the caBundle of its own.
  - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations], verbs: [list, watch]}
  - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations], resourceNames: [00-probesmith], verbs: [update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "probesmith.metadata" . | nindent 2 }}
rules:
  # The rotator watches every Secret here, so give the controller a namespace of its own.
  - {apiGroups: [""], resources: [secrets], verbs: [list, watch]}
  - {apiGroups: [""], resources: [secrets], resourceNames: [probesmith], verbs: [update]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [probesmith], verbs: [get, update]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
{{- range list "Cluster" "" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ . }}RoleBinding
metadata:
  name: probesmith
  {{- if not . }}
  namespace: {{ include "probesmith.namespace" $ | quote }}
  {{- end }}
  labels: {{- include "probesmith.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ . }}Role, name: probesmith}
subjects:
  - {kind: ServiceAccount, name: probesmith, namespace: {{ include "probesmith.namespace" $ | quote }}}
{{- end }}
