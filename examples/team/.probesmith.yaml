apiVersion: probesmith.dev/v1alpha1
kind: Config
policies: [policies/]
baseline: .probesmith-baseline.json
