# What kubectl get pods,events -o yaml printed in a test cluster, without the fields and the events that do not matter here.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Pod
    metadata:
      name: oom-among-failures-568f97f88f-xnr5w
      namespace: troubles
      uid: 9dd748ae-28cc-48ce-93ab-233afa437144
      creationTimestamp: "2027-01-02T14:50:48Z"
      labels:
        app: oom-among-failures
        pod-template-hash: 568f97f88f
      ownerReferences:
        - apiVersion: apps/v1
          blockOwnerDeletion: true
          controller: true
          kind: ReplicaSet
          name: oom-among-failures-568f97f88f
          uid: e26c1a43-41b1-47dc-a069-6afeda471641
    spec:
      nodeName: lab-node
      containers:
        - env:
            - name: OOM
              value: "5"
            - name: START
              value: "60"
          image: lab.local/app:1
          livenessProbe:
            failureThreshold: 6
            httpGet:
              path: /
              port: 8080
              scheme: HTTP
            periodSeconds: 3
            successThreshold: 1
            timeoutSeconds: 1
          name: app
          resources:
            limits:
              memory: 48Mi
            requests:
              memory: 48Mi
      terminationGracePeriodSeconds: 2
    status:
      phase: Running
      startTime: "2027-01-02T14:50:48Z"
      conditions:
        - type: ContainersReady
          status: "False"
          lastTransitionTime: "2027-01-02T14:51:54Z"
      containerStatuses:
        - name: app
          ready: false
          started: false
          restartCount: 3
          state:
            waiting:
              reason: CrashLoopBackOff
          lastState:
            terminated:
              exitCode: 137
              finishedAt: "2027-01-02T14:51:54Z"
              reason: OOMKilled
              startedAt: "2027-01-02T14:51:49Z"
  - apiVersion: v1
    kind: Pod
    metadata:
      name: start-http-7445c89899-kpj97
      namespace: troubles
      uid: 7711b14b-2c07-41b6-8848-2441ae62ab1a
      creationTimestamp: "2027-01-02T14:50:44Z"
      labels:
        app: start-http
        pod-template-hash: 7445c89899
      ownerReferences:
        - apiVersion: apps/v1
          blockOwnerDeletion: true
          controller: true
          kind: ReplicaSet
          name: start-http-7445c89899
          uid: aff40549-0243-4bd3-85c7-a051fb2526d5
    spec:
      nodeName: lab-node
      containers:
        - env:
            - name: START
              value: "25"
          image: lab.local/app:1
          livenessProbe:
            failureThreshold: 3
            httpGet:
              path: /
              port: 8080
              scheme: HTTP
            periodSeconds: 3
            successThreshold: 1
            timeoutSeconds: 1
          name: app
          readinessProbe:
            failureThreshold: 3
            httpGet:
              path: /
              port: 8080
              scheme: HTTP
            periodSeconds: 3
            successThreshold: 1
            timeoutSeconds: 1
      terminationGracePeriodSeconds: 2
    status:
      phase: Running
      startTime: "2027-01-02T14:50:44Z"
      conditions:
        - type: ContainersReady
          status: "False"
          lastTransitionTime: "2027-01-02T14:50:44Z"
      containerStatuses:
        - name: app
          ready: false
          started: true
          restartCount: 5
          state:
            running:
              startedAt: "2027-01-02T14:52:22Z"
          lastState:
            terminated:
              exitCode: 0
              finishedAt: "2027-01-02T14:51:41Z"
              reason: Completed
              startedAt: "2027-01-02T14:51:32Z"
  - apiVersion: v1
    kind: Pod
    metadata:
      name: well-7cb79d647c-5dr7w
      namespace: troubles
      uid: aa418d79-73d8-4845-ac97-5767d1a5b319
      creationTimestamp: "2027-01-02T14:50:50Z"
      labels:
        app: well
        pod-template-hash: 7cb79d647c
      ownerReferences:
        - apiVersion: apps/v1
          blockOwnerDeletion: true
          controller: true
          kind: ReplicaSet
          name: well-7cb79d647c
          uid: 0630470b-b4c3-4814-9f57-9f85dd0c1e70
    spec:
      nodeName: lab-node
      containers:
        - image: lab.local/app:1
          livenessProbe:
            failureThreshold: 3
            httpGet:
              path: /
              port: 8080
              scheme: HTTP
            initialDelaySeconds: 3
            periodSeconds: 3
            successThreshold: 1
            timeoutSeconds: 1
          name: app
          readinessProbe:
            failureThreshold: 3
            httpGet:
              path: /
              port: 8080
              scheme: HTTP
            periodSeconds: 3
            successThreshold: 1
            timeoutSeconds: 1
      terminationGracePeriodSeconds: 2
    status:
      phase: Running
      startTime: "2027-01-02T14:50:50Z"
      conditions:
        - type: ContainersReady
          status: "True"
          lastTransitionTime: "2027-01-02T14:50:52Z"
      containerStatuses:
        - name: app
          ready: true
          started: true
          restartCount: 0
          state:
            running:
              startedAt: "2027-01-02T14:50:52Z"
          lastState: {}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: wrong-port-649ccb9d69-2pccb
      namespace: troubles
      uid: 8e1e5569-b238-4949-b6ca-952e880fdbe1
      creationTimestamp: "2027-01-02T14:50:46Z"
      labels:
        app: wrong-port
        pod-template-hash: 649ccb9d69
      ownerReferences:
        - apiVersion: apps/v1
          blockOwnerDeletion: true
          controller: true
          kind: ReplicaSet
          name: wrong-port-649ccb9d69
          uid: b43ce961-f793-4cb9-a23f-7c4e97780bda
    spec:
      nodeName: lab-node
      containers:
        - image: lab.local/app:1
          livenessProbe:
            failureThreshold: 3
            initialDelaySeconds: 3
            periodSeconds: 3
            successThreshold: 1
            tcpSocket:
              port: 9999
            timeoutSeconds: 1
          name: app
          readinessProbe:
            failureThreshold: 3
            httpGet:
              path: /
              port: 8080
              scheme: HTTP
            periodSeconds: 3
            successThreshold: 1
            timeoutSeconds: 1
      terminationGracePeriodSeconds: 2
    status:
      phase: Running
      startTime: "2027-01-02T14:50:46Z"
      conditions:
        - type: ContainersReady
          status: "False"
          lastTransitionTime: "2027-01-02T14:52:14Z"
      containerStatuses:
        - name: app
          ready: false
          started: false
          restartCount: 4
          state:
            waiting:
              reason: CrashLoopBackOff
          lastState:
            terminated:
              exitCode: 0
              finishedAt: "2027-01-02T14:52:14Z"
              reason: Completed
              startedAt: "2027-01-02T14:52:02Z"
  - apiVersion: v1
    kind: Event
    metadata:
      name: oom-among-failures-568f97f88f-xnr5w.18f6fb56f6f28ef9
      namespace: troubles
    involvedObject:
      kind: Pod
      namespace: troubles
      name: oom-among-failures-568f97f88f-xnr5w
      uid: 9dd748ae-28cc-48ce-93ab-233afa437144
      fieldPath: spec.containers{app}
    type: Warning
    reason: Unhealthy
    message: 'Liveness probe failed: Get "http://10.88.0.26:8080/": dial tcp 10.88.0.26:8080: connect: connection refused'
    count: 5
    firstTimestamp: "2027-01-02T14:50:52Z"
    lastTimestamp: "2027-01-02T14:51:52Z"
  - apiVersion: v1
    kind: Event
    metadata:
      name: start-http-7445c89899-kpj97.18f6fb558e930ecd
      namespace: troubles
    involvedObject:
      kind: Pod
      namespace: troubles
      name: start-http-7445c89899-kpj97
      uid: 7711b14b-2c07-41b6-8848-2441ae62ab1a
      fieldPath: spec.containers{app}
    type: Warning
    reason: Unhealthy
    message: 'Readiness probe failed: Get "http://10.88.0.3:8080/": dial tcp 10.88.0.3:8080: connect: connection refused'
    count: 10
    firstTimestamp: "2027-01-02T14:50:46Z"
    lastTimestamp: "2027-01-02T14:51:02Z"
  - apiVersion: v1
    kind: Event
    metadata:
      name: start-http-7445c89899-kpj97.18f6fb55f675fafe
      namespace: troubles
    involvedObject:
      kind: Pod
      namespace: troubles
      name: start-http-7445c89899-kpj97
      uid: 7711b14b-2c07-41b6-8848-2441ae62ab1a
      fieldPath: spec.containers{app}
    type: Warning
    reason: Unhealthy
    message: 'Liveness probe failed: Get "http://10.88.0.3:8080/": dial tcp 10.88.0.3:8080: connect: connection refused'
    count: 6
    firstTimestamp: "2027-01-02T14:50:47Z"
    lastTimestamp: "2027-01-02T14:51:02Z"
  - apiVersion: v1
    kind: Event
    metadata:
      name: start-http-7445c89899-kpj97.18f6fb575c1d8365
      namespace: troubles
    involvedObject:
      kind: Pod
      namespace: troubles
      name: start-http-7445c89899-kpj97
      uid: 7711b14b-2c07-41b6-8848-2441ae62ab1a
      fieldPath: spec.containers{app}
    type: Normal
    reason: Killing
    message: Container app failed liveness probe, will be restarted
    count: 5
    firstTimestamp: "2027-01-02T14:50:53Z"
    lastTimestamp: "2027-01-02T14:51:41Z"
  - apiVersion: v1
    kind: Event
    metadata:
      name: wrong-port-649ccb9d69-2pccb.18f6fb572bbe201e
      namespace: troubles
    involvedObject:
      kind: Pod
      namespace: troubles
      name: wrong-port-649ccb9d69-2pccb
      uid: 8e1e5569-b238-4949-b6ca-952e880fdbe1
      fieldPath: spec.containers{app}
    type: Warning
    reason: Unhealthy
    message: 'Liveness probe failed: dial tcp 10.88.0.17:9999: connect: connection refused'
    count: 9
    firstTimestamp: "2027-01-02T14:50:52Z"
    lastTimestamp: "2027-01-02T14:51:22Z"
  - apiVersion: v1
    kind: Event
    metadata:
      name: wrong-port-649ccb9d69-2pccb.18f6fb5890dacacc
      namespace: troubles
    involvedObject:
      kind: Pod
      namespace: troubles
      name: wrong-port-649ccb9d69-2pccb
      uid: 8e1e5569-b238-4949-b6ca-952e880fdbe1
      fieldPath: spec.containers{app}
    type: Normal
    reason: Killing
    message: Container app failed liveness probe, will be restarted
    count: 5
    firstTimestamp: "2027-01-02T14:50:58Z"
    lastTimestamp: "2027-01-02T14:52:13Z"
