# Whoever may view pods may see why their probes differ. Nobody gains the right to write a policy.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: probesmith-view
  labels:
    {{- include "probesmith.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - {apiGroups: [probesmith.dev], resources: [probepolicies], verbs: [get, list, watch]}
---
# Nobody is bound to the next three. Bind the first two in a tenant's namespace, and the third in the cluster.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: probesmith-policy-editor
  labels: {{- include "probesmith.labels" . | nindent 4 }}
rules:
  - {apiGroups: [probesmith.dev], resources: [probepolicies], verbs: [get, list, watch, create, update, patch, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: probesmith-rollout
  labels: {{- include "probesmith.labels" . | nindent 4 }}
rules:
  - {apiGroups: [probesmith.dev], resources: [probepolicies], verbs: [get, list]}
  - {apiGroups: [""], resources: [namespaces], verbs: [get]}
  - {apiGroups: [""], resources: [events, replicationcontrollers], verbs: [get, list]}
  - {apiGroups: [apps], resources: [deployments, replicasets, statefulsets, daemonsets, controllerrevisions], verbs: [get, list]}
  - {apiGroups: [batch], resources: [jobs, cronjobs], verbs: [get, list]}
  - {apiGroups: [argoproj.io], resources: [rollouts], verbs: [get, list]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list]}
  # "create" is for the dry run that checks the webhook, "patch" for a surge, and "delete" for passing a budget.
  - {apiGroups: [""], resources: [pods], verbs: [get, list, create, patch, delete]}
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  - {apiGroups: [""], resources: [pods/portforward], verbs: [get, create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: probesmith-cluster-policy-viewer
  labels: {{- include "probesmith.labels" . | nindent 4 }}
rules:
  - {apiGroups: [probesmith.dev], resources: [clusterprobepolicies], verbs: [get, list, watch]}
  - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations], resourceNames: [00-probesmith], verbs: [get]}
