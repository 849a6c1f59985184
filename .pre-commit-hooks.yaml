- id: probesmith
  name: probesmith lint
  description: Checks health probes in manifests, Terraform and ARM templates
  entry: probesmith lint
  language: golang
  files: \.(ya?ml|json|tf)$
  exclude: (^|/)(templates/|kustomization\.ya?ml$)|\.tf\.json$
