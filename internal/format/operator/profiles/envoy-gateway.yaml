apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: envoy-gateway
group: gateway.envoyproxy.io
source: {repository: envoyproxy/gateway, commit: d32f282942, verified: Read}
care: The pods belong to a Gateway, so add the Gateway and its GatewayClass to the input
releases:
  - apiVersions: [v1alpha1]
    resources:
      - kind: EnvoyProxy
        plural: envoyproxies
        workloads:
          - &proxy
            kind: Deployment
            name: envoy-*
            namespace: envoy-gateway-system
            when: {cel: "spec.?provider.?type.orValue('Kubernetes') == 'Kubernetes' && !spec.?provider.?kubernetes.?envoyDaemonSet.hasValue()"}
            labels: {app.kubernetes.io/managed-by: envoy-gateway, app.kubernetes.io/component: proxy}
            vars: &vars
              key: envoyDeployment
              patch: {cel: "spec.?provider.?kubernetes[?vars.key].?patch.orValue({})"}
              isStrategic: {cel: "vars.patch.?type.orValue('StrategicMerge') == 'StrategicMerge'"}
              containers: {cel: "'spec.provider.kubernetes.' + vars.key + '.patch.value.spec.template.spec.containers'"}
              gateways:
                cel: >-
                  objects.Gateway.filter(g, g.metadata.name == labels[?'gateway.envoyproxy.io/owning-gateway-name'].orValue('') &&
                  g.metadata.?namespace.orValue('') in ['', labels[?'gateway.envoyproxy.io/owning-gateway-namespace'].orValue('')])
              class: {cel: "labels[?'gateway.envoyproxy.io/owning-gatewayclass'].or(vars.gateways[?0].?spec.?gatewayClassName).orValue('')"}
              # A Gateway's own reference wins over that of its class.
              reference:
                cel: >-
                  vars.gateways[?0].?spec.?infrastructure.?parametersRef
                  .or(objects.GatewayClass.filter(c, c.metadata.name == vars.class)[?0].?spec.?parametersRef).orValue({})
            tie:
              cel: >-
                vars.reference.?kind.orValue('') == 'EnvoyProxy' && vars.reference.name == metadata.name &&
                vars.reference.?namespace.or(vars.gateways[?0].?metadata.?namespace).orValue('') in ['', metadata.?namespace.orValue('')]
            unknown:
              cel: "!vars.isStrategic && vars.patch.?value.?spec.?template.?spec.?containers.hasValue() ? 'a JSON merge patch replaces its containers' : ''"
            containers:
              - name: envoy
                ports: [{name: metrics, number: 19001}, {name: readiness, number: 19003}]
                handlers: {liveness: &ready {httpGet: {path: /ready, port: 19003}}, readiness: *ready, startup: *ready}
                defaults: {readiness: {periodSeconds: {default: 5}, failureThreshold: {default: 1}}, startup: &start {failureThreshold: {default: 30}}}
                paths: [{cel: "vars.containers + '[name=envoy].{probe}Probe'"}]
                settings: &patch
                  handler: Strategic
                  schemaless: true
                  needs: {spec.provider.type: Kubernetes}
                  blocked: {cel: "vars.isStrategic ? '' : 'the patch is a JSON merge, which would replace the whole list of containers'"}
              - name: shutdown-manager
                handlers: {liveness: &healthz {httpGet: {path: /healthz, port: 19002}}, readiness: *healthz, startup: *healthz}
                defaults: {startup: *start}
                paths: [{cel: "vars.containers + '[name=shutdown-manager].{probe}Probe'"}]
                settings: *patch
          - {<<: *proxy, kind: DaemonSet, when: spec.provider.kubernetes.envoyDaemonSet, vars: {<<: *vars, key: envoyDaemonSet}}
