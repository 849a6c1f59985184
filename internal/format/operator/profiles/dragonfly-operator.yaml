apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: dragonfly-operator
group: dragonflydb.io
source: {repository: dragonflydb/dragonfly-operator, commit: b28637d78d, verified: Read}
care: A ConfigMap can swap the scripts, and nothing changes the timings
releases:
  - apiVersions: [v1alpha1]
    resources:
      - kind: Dragonfly
        plural: dragonflies
        workloads:
          - kind: StatefulSet
            name: "{name}"
            labels: {app: "{name}", app.kubernetes.io/name: dragonfly, app.kubernetes.io/part-of: dragonfly}
            vars:
              hasScripts: {cel: "['Liveness', 'Readiness', 'Startup'].exists(probe, spec[?'custom' + probe + 'ProbeConfigMap'].?name.orValue('') != '')"}
            unknown: {cel: "spec.?additionalContainers.orValue([]).exists(c, c.name == 'dragonfly') ? 'additionalContainers replaces the dragonfly container' : ''"}
            containers:
              - name: dragonfly
                ports: [{name: redis, number: 6379}, {name: admin, number: 9999}]
                probesWhen: {startup: {cel: vars.hasScripts}}
                handlers:
                  liveness:
                    exec: {command: [/bin/sh, {cel: "vars.hasScripts ? '/etc/dragonfly/probes/liveness-check.sh' : '/usr/local/bin/healthcheck.sh'"}]}
                  readiness:
                    exec: {command: [/bin/sh, {cel: "vars.hasScripts ? '/etc/dragonfly/probes/readiness-check.sh' : '/usr/local/bin/healthcheck.sh'"}]}
                  startup: {exec: {command: [/bin/sh, /etc/dragonfly/probes/startup-check.sh]}}
                defaults: {liveness: &usual {initialDelaySeconds: {default: 10}, timeoutSeconds: {default: 5}}, readiness: *usual, startup: {timeoutSeconds: {default: 5}, periodSeconds: {default: 5}, failureThreshold: {default: 60}}}
