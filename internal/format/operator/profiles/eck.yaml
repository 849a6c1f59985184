apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: eck
group: elasticsearch.k8s.elastic.co
source: {repository: elastic/cloud-on-k8s, commit: 7b93383d8e, verified: Run}
care: Your settings replace the whole probe, so they need a handler
releases:
  - apiVersions: [v1]
    settings: {handler: Required, replaces: true, adds: true, schemaless: true}
    resources:
      - kind: Elasticsearch
        plural: elasticsearches
        workloads:
          - kind: StatefulSet
            name: "{name}-es-{item.name}"
            each: spec.nodeSets
            labels:
              elasticsearch.k8s.elastic.co/cluster-name: "{name}"
              elasticsearch.k8s.elastic.co/statefulset-name: "{name}-es-{item.name}"
              common.k8s.elastic.co/type: elasticsearch
            vars:
              tls: &tls
                cel: >-
                  !spec.?http.?tls.?selfSignedCertificate.?disabled.orValue(false) ||
                  spec.?http.?tls.?certificate.?secretName.orValue('') != ''
            containers:
              - name: elasticsearch
                ports: [{name: &portName {cel: "vars.tls ? 'https' : 'http'"}, number: 9200}, {name: transport, number: 9300}]
                handlers:
                  readiness:
                    exec:
                      command:
                        - bash
                        - -c
                        - cel: "'/mnt/elastic-internal/scripts/readiness-' + (atLeast(spec.version, '8.2.0') ? 'port' : 'probe') + '-script.sh'"
                defaults: {readiness: {initialDelaySeconds: {default: 10}, timeoutSeconds: {default: 5}, periodSeconds: {default: 5}}}
                paths: ["{item}.podTemplate.spec.containers[name=elasticsearch].{probe}Probe"]
      - kind: Kibana
        group: kibana.k8s.elastic.co
        plural: kibanas
        workloads:
          - kind: Deployment
            name: "{name}-kb"
            labels: {kibana.k8s.elastic.co/name: "{name}"}
            vars:
              tls: *tls
              env:
                cel: >-
                  spec.?podTemplate.?spec.?containers.orValue([]).filter(c, c.name == 'kibana').map(c, c.?env.orValue([]))[?0].orValue([])
              basePathOfEnv:
                cel: >-
                  vars.env.exists(e, e.name == 'SERVER_REWRITEBASEPATH' && e.value.lowerAscii() in ['true', 't', '1'])
                  ? vars.env.filter(e, e.name == 'SERVER_BASEPATH').map(e, e.value)[?0].orValue('') : ''
              basePathOfConfig:
                cel: >-
                  spec.?config[?'server.rewriteBasePath'].or(spec.?config.?server.?rewriteBasePath).orValue(false)
                  ? spec.config[?'server.basePath'].or(spec.config.?server.?basePath).orValue('') : ''
            containers:
              - name: kibana
                ports: [{name: *portName, number: 5601}]
                handlers:
                  readiness:
                    httpGet:
                      port: 5601
                      scheme: &scheme {cel: "vars.tls ? 'HTTPS' : 'HTTP'"}
                      path:
                        cel: >-
                          (vars.basePathOfEnv != '' ? vars.basePathOfEnv : vars.basePathOfConfig) +
                          (atLeast(spec.version, '8.16.0') ? '/api/status' : '/login')
                defaults: &usual {readiness: {initialDelaySeconds: {default: 10}, timeoutSeconds: {default: 5}}}
                paths: ["spec.podTemplate.spec.containers[name=kibana].{probe}Probe"]
      - kind: ApmServer
        group: apm.k8s.elastic.co
        plural: apmservers
        workloads:
          - kind: Deployment
            name: "{name}-apm-server"
            labels: {apm.k8s.elastic.co/name: "{name}"}
            vars: {tls: *tls}
            containers:
              - name: apm-server
                ports: [{name: *portName, number: 8200}]
                handlers: {readiness: {httpGet: {path: /, port: 8200, scheme: *scheme}}}
                defaults: *usual
                paths: ["spec.podTemplate.spec.containers[name=apm-server].{probe}Probe"]
      - kind: EnterpriseSearch
        group: enterprisesearch.k8s.elastic.co
        plural: enterprisesearches
        verified: Read
        workloads:
          - kind: Deployment
            name: "{name}-ent"
            labels: {enterprisesearch.k8s.elastic.co/name: "{name}"}
            vars: {tls: *tls}
            containers:
              - name: enterprise-search
                ports: [{name: *portName, number: 3002}]
                handlers: {readiness: {exec: {command: [bash, /mnt/elastic-internal/scripts/readiness-probe.sh]}}}
                defaults: {readiness: {initialDelaySeconds: {default: 60}, timeoutSeconds: {default: 5}}}
                paths: ["spec.podTemplate.spec.containers[name=enterprise-search].{probe}Probe"]
      - kind: ElasticMapsServer
        group: maps.k8s.elastic.co
        plural: elasticmapsservers
        apiVersions: [v1alpha1]
        verified: Read
        workloads:
          - kind: Deployment
            name: "{name}-ems"
            labels: {maps.k8s.elastic.co/name: "{name}"}
            vars: {tls: *tls}
            containers:
              - name: maps
                ports: [{name: *portName, number: 8080}]
                handlers: {readiness: {httpGet: {path: /status, port: 8080, scheme: *scheme}}}
                defaults: *usual
                paths: ["spec.podTemplate.spec.containers[name=maps].{probe}Probe"]
      - kind: PackageRegistry
        group: packageregistry.k8s.elastic.co
        plural: packageregistries
        apiVersions: [v1alpha1]
        workloads:
          - kind: Deployment
            name: "{name}-epr"
            vars: {tls: *tls}
            containers:
              - name: package-registry
                ports: [{name: *portName, number: 8080}]
                handlers: {readiness: {httpGet: {path: /health, port: 8080, scheme: *scheme}}}
                defaults: {readiness: {initialDelaySeconds: {default: 120}, timeoutSeconds: {default: 30}, failureThreshold: {default: 16}}}
                paths: ["spec.podTemplate.spec.containers[name=package-registry].{probe}Probe"]
      - kind: Logstash
        group: logstash.k8s.elastic.co
        plural: logstashes
        apiVersions: [v1alpha1]
        workloads:
          - kind: StatefulSet
            name: "{name}-ls"
            labels: {logstash.k8s.elastic.co/name: "{name}"}
            # With TLS off, or with a password, the check is another. Both may be set in a Secret.
            unknown:
              cel: >-
                has(spec.configRef) || spec.?config.orValue({}).exists(key, key == 'api' || key.startsWith('api.')) ||
                spec.?services.orValue([]).exists(s, s.name == 'api') ? 'they depend on the settings of its API server' : ''
            containers:
              - name: logstash
                ports: [{name: http, number: 9600}]
                handlers: {readiness: {httpGet: {path: /, port: 9600, scheme: HTTPS}}}
                defaults: {readiness: {initialDelaySeconds: {default: 30}, timeoutSeconds: {default: 5}}}
                paths: ["spec.podTemplate.spec.containers[name=logstash].{probe}Probe"]
      - kind: Beat
        group: beat.k8s.elastic.co
        plural: beats
        apiVersions: [v1beta1]
        workloads:
          - &beat
            kind: DaemonSet
            name: {cel: "'{name}-beat-' + spec.type"}
            each: spec.daemonSet
            labels: {beat.k8s.elastic.co/name: "{name}"}
            containers:
              - name: {cel: spec.type}
                paths: [{cel: "'{item}.podTemplate.spec.containers[name=' + spec.?type.orValue('*') + '].{probe}Probe'"}]
          - {<<: *beat, kind: Deployment, each: spec.deployment}
      - kind: Agent
        group: agent.k8s.elastic.co
        plural: agents
        apiVersions: [v1alpha1]
        workloads:
          - &agent
            kind: DaemonSet
            name: "{name}-agent"
            each: spec.daemonSet
            labels: {agent.k8s.elastic.co/name: "{name}"}
            containers: [{name: agent, paths: ["{item}.podTemplate.spec.containers[name=agent].{probe}Probe"]}]
          - {<<: *agent, kind: Deployment, each: spec.deployment}
          - {<<: *agent, kind: StatefulSet, each: spec.statefulSet}
