apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: kserve
group: serving.kserve.io
source: {repository: kserve/kserve, commit: aaac4e294d, verified: Read}
care: A model's probes are merged over those of its ServingRuntime; Knative mode is not predicted
releases:
  - apiVersions: [v1beta1]
    resources:
      - kind: InferenceService
        plural: inferenceservices
        workloads:
          - &custom
            kind: Deployment
            name: "{name}-predictor"
            each: spec.predictor
            when: {cel: "size(vars.forms) == 0"}
            labels: {serving.kserve.io/inferenceservice: "{name}", component: predictor}
            vars: &vars
              mode: {cel: "metadata.?annotations[?'serving.kserve.io/deploymentMode'].or(status.?deploymentMode).orValue('')"}
              # The key that describes the model, if the predictor is no container of the user's own.
              forms:
                cel: >-
                  ['model', 'sklearn', 'xgboost', 'tensorflow', 'pytorch', 'triton', 'onnx', 'huggingface', 'pmml', 'lightgbm', 'paddle']
                  .filter(key, key in item)
              named: {cel: "item.?containers.orValue([]).filter(c, c.?name.orValue('') == 'kserve-container')"}
              container: {cel: "vars.named[?0].or(item.?containers[?0]).orValue({})"}
            unknown: {cel: "vars.mode in ['', 'Standard', 'RawDeployment'] ? '' : 'its deployment mode is ' + vars.mode"}
            notes: [&assumedMode {cel: "vars.mode == '' ? 'assumed the deployment mode Standard; under Knative the probes differ' : ''"}]
            containers:
              - name: kserve-container
                handlers: &tcp {readiness: {tcpSocket: {port: {cel: "vars.container.?ports[?0].?containerPort.orValue(8080)"}}}}
                paths: [{cel: "'{item}.containers[' + (size(vars.named) > 0 ? 'name=kserve-container' : '0') + '].{probe}Probe'"}]
                settings: {handler: Required, replaces: true, adds: true}
          - <<: *custom
            when: {cel: "size(vars.forms) > 0"}
            vars:
              <<: *vars
              form: {cel: "vars.forms[?0].orValue('model')"}
              model: {cel: "item[?vars.form].orValue({})"}
              ns: {cel: "metadata.?namespace.orValue('')"}
              near: {cel: "objects.ServingRuntime.filter(r, vars.ns == '' || r.metadata.?namespace.orValue(vars.ns) == vars.ns)"}
              runtimes:
                cel: >-
                  (vars.near + objects.ClusterServingRuntime).filter(r, has(vars.model.runtime) ? r.metadata.name == vars.model.runtime :
                  r.spec.?supportedModelFormats.orValue([]).exists(f, f.?autoSelect.orValue(false) &&
                  f.name == vars.model.?modelFormat.?name.orValue(vars.form)))
              runtime: {cel: "vars.runtimes[?0].?spec.?containers.orValue([]).filter(c, c.name == 'kserve-container')[?0].orValue({})"}
              container: {cel: "has(vars.model.ports) ? vars.model : vars.runtime"}
            unknown:
              cel: >-
                !(vars.mode in ['', 'Standard', 'RawDeployment']) ? 'its deployment mode is ' + vars.mode :
                size(vars.runtimes) > 1 ? 'several ServingRuntimes fit it' : ''
            notes:
              - *assumedMode
              - {cel: "size(vars.runtimes) == 0 ? 'assumed that its ServingRuntime, which is not in the input, sets no probe' : ''"}
            containers:
              - name: kserve-container
                probesWhen: {cel: "!has(vars.model.readinessProbe)"}
                handlers: *tcp
                inherits:
                  liveness: {cel: "vars.runtime.?livenessProbe"}
                  readiness: {cel: "vars.runtime.?readinessProbe"}
                  startup: {cel: "vars.runtime.?startupProbe"}
                paths: [{cel: "'{item}.' + vars.form + '.{probe}Probe'"}]
                settings:
                  handler: Stacks
                  adds: true
                  ignoresZero: [initialDelaySeconds, timeoutSeconds, periodSeconds, successThreshold, failureThreshold]
                  blocked: {cel: "size(vars.runtimes) == 0 ? 'it is merged over the ServingRuntime, so add that to the input' : ''"}
          - {<<: *custom, name: "{name}-transformer", each: spec.transformer, labels: {serving.kserve.io/inferenceservice: "{name}", component: transformer}}
