apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: rook
group: ceph.rook.io
source: {repository: rook/rook, commit: d0c3b9ce6d, verified: Read}
care: A handler is accepted but ignored, and the field disabled removes a probe
releases:
  - apiVersions: [v1]
    resources:
      - kind: CephCluster
        plural: cephclusters
        workloads:
          - kind: Deployment
            name: rook-ceph-mon-*
            when: "!spec.external.enable"
            labels: {app: rook-ceph-mon}
            containers:
              - name: mon
                handlers: &script {liveness: {exec: {}}, startup: {exec: {}}}
                defaults: &daemon {liveness: &live {initialDelaySeconds: {default: 10}, timeoutSeconds: {default: 5}}, startup: {initialDelaySeconds: {default: 10}, timeoutSeconds: {default: 5}, failureThreshold: {default: 6}}}
                paths: ["spec.healthCheck.{probe}Probe.mon.probe"]
                settings: {<<: &timings {probes: [liveness, startup], ignoresZero: &zeros [initialDelaySeconds, timeoutSeconds, periodSeconds, successThreshold, failureThreshold]}, removedBy: {"spec.healthCheck.{probe}Probe.mon.disabled": true}}
          - kind: Deployment
            name: rook-ceph-mgr-*
            when: "!spec.external.enable"
            labels: {app: rook-ceph-mgr}
            containers:
              - name: mgr
                handlers: *script
                defaults: *daemon
                paths: ["spec.healthCheck.{probe}Probe.mgr.probe"]
                settings: {<<: *timings, removedBy: {"spec.healthCheck.{probe}Probe.mgr.disabled": true}}
          - kind: Deployment
            name: rook-ceph-osd-*
            when: "!spec.external.enable"
            labels: {app: rook-ceph-osd}
            containers:
              - name: osd
                handlers: *script
                defaults: {liveness: *live, startup: {initialDelaySeconds: {default: 10}, timeoutSeconds: {default: 5}, failureThreshold: {default: 720}}}
                paths: ["spec.healthCheck.{probe}Probe.osd.probe"]
                settings: {<<: *timings, removedBy: {"spec.healthCheck.{probe}Probe.osd.disabled": true}}
      - kind: CephFilesystem
        plural: cephfilesystems
        workloads:
          - kind: Deployment
            name: rook-ceph-mds-{name}-*
            labels: {app: rook-ceph-mds, rook_file_system: "{name}"}
            containers:
              - name: mds
                handlers: {liveness: {exec: {}}}
                defaults: {liveness: {initialDelaySeconds: {default: 30}, timeoutSeconds: {default: 25}, periodSeconds: {default: 30}, failureThreshold: {default: 5}}}
                places:
                  - {path: spec.metadataServer.livenessProbe.probe, probes: [liveness], ignoresZero: *zeros}
                  - {path: spec.metadataServer.startupProbe.probe, probes: [startup], handler: Required, adds: true}
                settings: {removedBy: {"spec.metadataServer.{probe}Probe.disabled": true}}
      - kind: CephObjectStore
        plural: cephobjectstores
        workloads:
          - kind: Deployment
            name: rook-ceph-rgw-{name}-*
            when: "!spec.gateway.externalRgwEndpoints"
            labels: {app: rook-ceph-rgw, rook_object_store: "{name}"}
            unknown: {cel: "has(spec.protocols) ? 'the probes depend on spec.protocols' : ''"}
            containers:
              - name: rgw
                handlers: {readiness: {exec: {}}, startup: {exec: {}}}
                defaults:
                  readiness: {initialDelaySeconds: {default: 10}, timeoutSeconds: {default: 5}, successThreshold: {default: 3}}
                  startup: {initialDelaySeconds: {default: 10}, timeoutSeconds: {default: 5}, failureThreshold: {default: 33}}
                paths: ["spec.healthCheck.{probe}Probe.probe"]
                settings: {probes: [readiness, startup], ignoresZero: *zeros, removedBy: {"spec.healthCheck.{probe}Probe.disabled": true}}
      - kind: CephNFS
        plural: cephnfses
        workloads:
          - kind: Deployment
            name: rook-ceph-nfs-{name}-*
            labels: {app: rook-ceph-nfs, ceph_nfs: "{name}"}
            containers:
              - name: nfs-ganesha
                handlers: {liveness: {}} # it depends on Ceph's version
                defaults: {liveness: {initialDelaySeconds: {default: 10}, timeoutSeconds: {default: 5}, failureThreshold: {default: 10}}}
                paths: [spec.server.livenessProbe.probe]
                settings: {probes: [liveness], ignoresZero: *zeros, removedBy: {spec.server.livenessProbe.disabled: true}}
