image:
  # An image with the binary at /probesmith-controller. "make image" builds one.
  repository: localhost/probesmith-controller
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

replicas: 2

# Where the controller runs, if not in the release's namespace. It must exist.
namespaceOverride: ""

# Pods in these namespaces are never changed. Nor are those in the controller's own, unless it shares that with a parent chart.
excludedNamespaces: [kube-system]

webhook:
  # The API server must reach the pods on this port. The firewall of a private GKE cluster allows 443 and 10250.
  port: 9443
metrics:
  port: 8080
health:
  port: 8081
# For a cluster whose API server cannot reach pods, such as EKS with another CNI.
# The three ports above must then be free on the nodes, and each replica needs a node of its own.
hostNetwork: false

# The image runs as user 65532. None is named here, so that OpenShift can choose its own.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}

# These two need the CRDs of prometheus-operator. The alerts need the ServiceMonitor.
serviceMonitor:
  enabled: false
  labels: {}
prometheusRule:
  enabled: false
  labels: {}

resources:
  requests: {cpu: 50m, memory: 64Mi}
  # docs/performance.md says what a large cluster needs.
  limits: {memory: 512Mi}

priorityClassName: ""
nodeSelector: {}
tolerations: []
podAnnotations: {}
