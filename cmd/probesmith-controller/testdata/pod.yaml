# A running pod that the webhook has patched. BenchmarkMemory adds the names, the labels, the owner and the managed fields.
apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  annotations:
    checksum/config: 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08
    prometheus.io/scrape: "true"
    prometheus.io/port: "9090"
    probesmith.dev/trace: >-
      {"version":1,"policies":["ProbePolicy/slow"],"containers":{"proxy":{},"app":{"liveness":{
      "original":{"httpGet":{"path":"/healthz","port":"http","scheme":"HTTP"},
      "timeoutSeconds":1,"periodSeconds":10,"successThreshold":1,"failureThreshold":3},
      "setBy":{"timeoutSeconds":"ProbePolicy/slow"}}}}}
spec:
  nodeName: ip-10-0-12-34.eu-west-1.compute.internal
  serviceAccountName: default
  restartPolicy: Always
  dnsPolicy: ClusterFirst
  schedulerName: default-scheduler
  terminationGracePeriodSeconds: 30
  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  tolerations:
    - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 300}
    - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 300}
  containers:
    - name: app
      image: registry.example.com/shop/app:1.24.3
      args: [--config=/etc/app/config.yaml, --listen=:8080]
      ports: [{name: http, containerPort: 8080, protocol: TCP}, {name: metrics, containerPort: 9090, protocol: TCP}]
      env:
        - {name: LOG_LEVEL, value: info}
        - {name: JAVA_TOOL_OPTIONS, value: "-XX:MaxRAMPercentage=75 -XX:+ExitOnOutOfMemoryError"}
        - {name: DATABASE_URL, value: "postgres://database.shop.svc.cluster.local:5432/shop"}
        - {name: CACHE_URL, value: "redis://cache.shop.svc.cluster.local:6379"}
        - {name: OTEL_EXPORTER_OTLP_ENDPOINT, value: "http://collector.monitoring.svc.cluster.local:4317"}
        - {name: DATABASE_PASSWORD, valueFrom: {secretKeyRef: {name: database, key: password}}}
        - {name: POD_NAME, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}
        - {name: POD_IP, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: status.podIP}}}
      resources: &resources {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 512Mi}}
      volumeMounts: &mounts
        - {name: config, mountPath: /etc/app, readOnly: true}
        - {name: tmp, mountPath: /tmp}
        - {name: kube-api-access, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
      livenessProbe:
        {httpGet: {path: /healthz, port: http, scheme: HTTP}, timeoutSeconds: 5, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
      readinessProbe:
        {httpGet: {path: /readyz, port: http, scheme: HTTP}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
      terminationMessagePath: /dev/termination-log
    - name: proxy
      image: registry.example.com/shop/proxy:2.8.0
      ports: [{name: proxy, containerPort: 8443, protocol: TCP}]
      env:
        - {name: UPSTREAM, value: "http://127.0.0.1:8080"}
        - {name: POD_NAMESPACE, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}}}
      resources: *resources
      volumeMounts: *mounts
      readinessProbe: {tcpSocket: {port: proxy}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
      terminationMessagePath: /dev/termination-log
  volumes:
    - {name: config, configMap: {name: config, defaultMode: 420}}
    - {name: tmp, emptyDir: {}}
    - name: kube-api-access
      projected:
        sources:
          - serviceAccountToken: {expirationSeconds: 3607, path: token}
          - configMap: {name: kube-root-ca.crt, items: [{key: ca.crt, path: ca.crt}]}
          - downwardAPI: {items: [{path: namespace, fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}}]}
status:
  phase: Running
  hostIP: 10.0.12.34
  podIP: 10.244.3.17
  qosClass: Burstable
  startTime: &start "2020-01-01T00:00:05Z"
  conditions:
    - {type: Ready, status: "True", lastTransitionTime: *start}
    - {type: ContainersReady, status: "True", lastTransitionTime: *start}
    - {type: Initialized, status: "True", lastTransitionTime: *start}
    - {type: PodReadyToStartContainers, status: "True", lastTransitionTime: *start}
    - {type: PodScheduled, status: "True", lastTransitionTime: *start}
  containerStatuses:
    - name: app
      ready: true
      started: true
      state: {running: {startedAt: *start}}
      image: registry.example.com/shop/app:1.24.3
      imageID: registry.example.com/shop/app@sha256:2c26b46b68ffc68ff99b453c1d30413413422d706483bfa0f98a5e886266e7ae
      containerID: containerd://fcde2b2edba56bf408601fb721fe9b5c338d10ee429ea04fae5511b68fbf8fb9
      resources: *resources
      volumeMounts: *mounts
    - name: proxy
      ready: true
      started: true
      state: {running: {startedAt: *start}}
      image: registry.example.com/shop/proxy:2.8.0
      imageID: registry.example.com/shop/proxy@sha256:2c26b46b68ffc68ff99b453c1d30413413422d706483bfa0f98a5e886266e7ae
      containerID: containerd://fcde2b2edba56bf408601fb721fe9b5c338d10ee429ea04fae5511b68fbf8fb9
      resources: *resources
      volumeMounts: *mounts
