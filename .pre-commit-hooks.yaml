- id: probesmith
  name: probesmith lint
  description: Checks health probes in manifests, policies and Terraform
  # The hook names every changed file, and most have nothing to do with probes.
  entry: probesmith lint --allow-unread --as-walked
  language: golang
  files: \.(ya?ml|tf|tofu|bicep)$
  # One run sees a Service or an owner together with its workloads.
  require_serial: true
