apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: pool-operator
group: test.example.com
releases:
  - name: any
    apiVersions: [v1]
    resources:
      - kind: Pool
        plural: pools
        workloads:
          - kind: Pool
            name: "{name}"
            restart: {method: AnnotateResource, annotation: restart}
            containers:
              - name: app
                handlers: {liveness: {httpGet: {port: 8080}}}
                paths: ["spec.{probe}Probe"]
