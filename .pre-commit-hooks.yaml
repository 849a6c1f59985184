- id: probesmith
  name: probesmith lint
  description: Checks health probes in manifests, policies and Terraform
  entry: probesmith lint
  language: golang
  files: \.(ya?ml|tf)$
  exclude: (^|/)(templates/|kustomization\.ya?ml$)
  # One run sees a Service or an owner together with its workloads.
  require_serial: true
