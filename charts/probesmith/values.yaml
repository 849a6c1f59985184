image:
  # An image with the binary at /probesmith-controller. "make image" builds one.
  repository: localhost/probesmith-controller
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

replicas: 2

# Pods in these namespaces, and in the release's own, are never changed.
excludedNamespaces: [kube-system]

resources:
  requests: {cpu: 50m, memory: 64Mi}
  # docs/performance.md says what a large cluster needs.
  limits: {memory: 512Mi}

priorityClassName: ""
nodeSelector: {}
tolerations: []
podAnnotations: {}
