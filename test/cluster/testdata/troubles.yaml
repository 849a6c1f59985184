# Troubles to plant. The label "cause" is the right diagnosis, and "probe" its probe. "cured" says that -o policy must end the trouble.
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: start-http}
spec:
  selector: {matchLabels: {app: start-http}}
  template:
    metadata:
      labels: {app: start-http, cause: "killed-while-starting", probe: "liveness", cured: "yes"}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/app:1
          env: [{name: START, value: "25"}]
          livenessProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 3}
          readinessProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: start-tcp}
spec:
  selector: {matchLabels: {app: start-tcp}}
  template:
    metadata:
      labels: {app: start-tcp, cause: "killed-while-starting", probe: "liveness", cured: "yes"}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/app:1
          env: [{name: START, value: "25"}]
          livenessProbe: {tcpSocket: {port: 8080}, periodSeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: start-grpc}
spec:
  selector: {matchLabels: {app: start-grpc}}
  template:
    metadata:
      labels: {app: start-grpc, cause: "killed-while-starting", probe: "liveness", cured: "yes"}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/server:1
          args: [/server, -delay, 25s]
          livenessProbe: {grpc: {port: 7233}, periodSeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: start-exec}
spec:
  selector: {matchLabels: {app: start-exec}}
  template:
    metadata:
      labels: {app: start-exec, cause: "killed-while-starting", probe: "liveness", cured: "yes"}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/app:1
          env: [{name: START, value: "25"}]
          livenessProbe: {exec: {command: [/app, check]}, periodSeconds: 3, timeoutSeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: start-short-budget}
spec:
  selector: {matchLabels: {app: start-short-budget}}
  template:
    metadata:
      labels: {app: start-short-budget, cause: "killed-while-starting", probe: "startup", cured: "yes"}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/app:1
          env: [{name: START, value: "25"}]
          startupProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 3}
          livenessProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: start-warming}
spec:
  selector: {matchLabels: {app: start-warming}}
  template:
    metadata:
      labels: {app: start-warming, cause: "killed-while-starting", probe: "startup", cured: "yes"}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/app:1
          env: [{name: WARM, value: "25"}]
          startupProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: start-ignores-sigterm}
spec:
  selector: {matchLabels: {app: start-ignores-sigterm}}
  template:
    metadata:
      labels: {app: start-ignores-sigterm, cause: "killed-while-starting", probe: "liveness", cured: "yes"}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/app:1
          env: [{name: START, value: "25"}, {name: DEAD, value: "1"}]
          livenessProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: start-sidecar}
spec:
  selector: {matchLabels: {app: start-sidecar}}
  template:
    metadata:
      labels: {app: start-sidecar, cause: "killed-while-starting", probe: "liveness", cured: "yes"}
    spec:
      terminationGracePeriodSeconds: 2
      containers: [{name: main, image: 'lab.local/app:1', args: [/app], env: [{name: START, value: "9999"}]}]
      initContainers:
        - name: app
          image: lab.local/app:1
          env: [{name: START, value: "25"}]
          livenessProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 3}
          restartPolicy: Always
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: never-opens}
spec:
  selector: {matchLabels: {app: never-opens}}
  template:
    metadata:
      labels: {app: never-opens, cause: "killed-while-starting", probe: "liveness"}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/app:1
          env: [{name: START, value: "9999"}]
          livenessProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: slow-liveness}
spec:
  selector: {matchLabels: {app: slow-liveness}}
  template:
    metadata:
      labels: {app: slow-liveness, cause: "slow-answers", probe: "liveness", cured: "yes"}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/app:1
          env: [{name: SLOW, value: "15"}]
          livenessProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 3, initialDelaySeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: slow-readiness}
spec:
  selector: {matchLabels: {app: slow-readiness}}
  template:
    metadata:
      labels: {app: slow-readiness, cause: "slow-answers", probe: "readiness", cured: "yes"}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/app:1
          env: [{name: SLOW, value: "15"}]
          readinessProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: slow-at-times}
spec:
  selector: {matchLabels: {app: slow-at-times}}
  template:
    metadata:
      labels: {app: slow-at-times, cause: "slow-answers", probe: "readiness", cured: "yes"}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/app:1
          env: [{name: FLAKY, value: "3"}]
          readinessProbe: {httpGet: {path: /ready, port: 8080}, periodSeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: slow-exec}
spec:
  selector: {matchLabels: {app: slow-exec}}
  template:
    metadata:
      labels: {app: slow-exec, cause: "slow-answers", probe: "liveness", cured: "yes"}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/app:1
          env: [{name: SLOW, value: "15"}]
          livenessProbe: {exec: {command: [/app, check]}, periodSeconds: 3, initialDelaySeconds: 3, timeoutSeconds: 2}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: wrong-path}
spec:
  selector: {matchLabels: {app: wrong-path}}
  template:
    metadata:
      labels: {app: wrong-path, cause: "wrong-check", probe: "liveness"}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/server:1
          livenessProbe: {httpGet: {path: /nowhere, port: 8080}, periodSeconds: 3, initialDelaySeconds: 3}
          readinessProbe: {httpGet: {path: /healthz, port: 8080}, periodSeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: wrong-login}
spec:
  selector: {matchLabels: {app: wrong-login}}
  template:
    metadata:
      labels: {app: wrong-login, cause: "wrong-check", probe: "readiness"}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/server:1
          readinessProbe: {httpGet: {path: /status/401, port: 8080}, periodSeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: wrong-port}
spec:
  selector: {matchLabels: {app: wrong-port}}
  template:
    metadata:
      labels: {app: wrong-port, cause: "wrong-check", probe: "liveness"}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/app:1
          livenessProbe: {tcpSocket: {port: 9999}, periodSeconds: 3, initialDelaySeconds: 3}
          readinessProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: wrong-tls}
spec:
  selector: {matchLabels: {app: wrong-tls}}
  template:
    metadata:
      labels: {app: wrong-tls, cause: "wrong-check", probe: "liveness"}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/server:1
          livenessProbe: {httpGet: {path: /, port: 8080, scheme: HTTPS}, periodSeconds: 3, initialDelaySeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: wrong-plain}
spec:
  selector: {matchLabels: {app: wrong-plain}}
  template:
    metadata:
      labels: {app: wrong-plain, cause: "wrong-check", probe: "readiness"}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/server:1
          readinessProbe: {httpGet: {path: /, port: 8443}, periodSeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: wrong-program}
spec:
  selector: {matchLabels: {app: wrong-program}}
  template:
    metadata:
      labels: {app: wrong-program, cause: "wrong-check", probe: "readiness"}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/app:1
          readinessProbe: {exec: {command: [/bin/curl]}, periodSeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: wrong-port-name}
spec:
  selector: {matchLabels: {app: wrong-port-name}}
  template:
    metadata:
      labels: {app: wrong-port-name, cause: "wrong-check", probe: "readiness"}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/app:1
          ports: [{name: http, containerPort: 8080}]
          readinessProbe: {httpGet: {path: /, port: web}, periodSeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: wrong-service}
spec:
  selector: {matchLabels: {app: wrong-service}}
  template:
    metadata:
      labels: {app: wrong-service, cause: "wrong-check", probe: "readiness"}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/server:1
          readinessProbe: {grpc: {port: 7233, service: nope}, periodSeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: sick-http}
spec:
  selector: {matchLabels: {app: sick-http}}
  template:
    metadata:
      labels: {app: sick-http, cause: "unhealthy", probe: "liveness"}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/app:1
          env: [{name: SICK, value: "15"}]
          livenessProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 3, initialDelaySeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: sick-exec}
spec:
  selector: {matchLabels: {app: sick-exec}}
  template:
    metadata:
      labels: {app: sick-exec, cause: "unhealthy", probe: "liveness"}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/app:1
          env: [{name: SICK, value: "20"}]
          livenessProbe: {exec: {command: [/app, check]}, periodSeconds: 3, initialDelaySeconds: 3, timeoutSeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: sick-grpc}
spec:
  selector: {matchLabels: {app: sick-grpc}}
  template:
    metadata:
      labels: {app: sick-grpc, cause: "unhealthy", probe: "readiness"}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/server:1
          readinessProbe: {grpc: {port: 7233, service: down}, periodSeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: sick-deaf}
spec:
  selector: {matchLabels: {app: sick-deaf}}
  template:
    metadata:
      labels: {app: sick-deaf, cause: "unhealthy", probe: "liveness"}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/app:1
          env: [{name: DEAF, value: "15"}]
          livenessProbe: {tcpSocket: {port: 8080}, periodSeconds: 3, initialDelaySeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: oom-among-failures}
spec:
  selector: {matchLabels: {app: oom-among-failures}}
  template:
    metadata:
      labels: {app: oom-among-failures, cause: "out-of-memory", probe: ""}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/app:1
          env: [{name: OOM, value: "5"}, {name: START, value: "60"}]
          resources: {limits: {memory: 48Mi}}
          # The kubelet adds up the failures of all runs, so a lower threshold would let the probe kill one of them.
          livenessProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 3, failureThreshold: 100}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: crash-among-failures}
spec:
  selector: {matchLabels: {app: crash-among-failures}}
  template:
    metadata:
      labels: {app: crash-among-failures, cause: "crashed", probe: ""}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/app:1
          env: [{name: CRASH, value: "8"}, {name: START, value: "4"}]
          # It can fail twice as it starts, and once as the run before it ends.
          livenessProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 3, failureThreshold: 4}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: crash-137}
spec:
  selector: {matchLabels: {app: crash-137}}
  template:
    metadata:
      labels: {app: crash-137, cause: "crashed", probe: ""}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/app:1
          env: [{name: CRASH, value: "12"}, {name: CODE, value: "137"}]
          livenessProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 3, initialDelaySeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: crash-once}
spec:
  selector: {matchLabels: {app: crash-once}}
  template:
    metadata:
      labels: {app: crash-once, cause: "crashed", probe: ""}
    spec:
      terminationGracePeriodSeconds: 2
      volumes: [{name: kept, emptyDir: {}}]
      containers:
        - name: app
          image: lab.local/app:1
          env: [{name: CRASH, value: "2"}, {name: ONCE, value: "/kept/crashed"}]
          volumeMounts: [{name: kept, mountPath: /kept}]
          livenessProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 3, initialDelaySeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: no-image}
spec:
  selector: {matchLabels: {app: no-image}}
  template:
    metadata:
      labels: {app: no-image, cause: "not-started", probe: ""}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/absent:1
          imagePullPolicy: Never
          livenessProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: no-command}
spec:
  selector: {matchLabels: {app: no-command}}
  template:
    metadata:
      labels: {app: no-command, cause: "not-started", probe: ""}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/app:1
          command: [/absent]
          livenessProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: no-secret}
spec:
  selector: {matchLabels: {app: no-secret}}
  template:
    metadata:
      labels: {app: no-secret, cause: "not-started", probe: ""}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/app:1
          envFrom: [{secretRef: {name: absent}}]
          livenessProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: never-ready}
spec:
  selector: {matchLabels: {app: never-ready}}
  template:
    metadata:
      labels: {app: never-ready, cause: "unknown", probe: ""}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/app:1
          env: [{name: START, value: "9999"}]
          readinessProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: well}
spec:
  selector: {matchLabels: {app: well}}
  template:
    metadata:
      labels: {app: well, cause: "", probe: ""}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/app:1
          livenessProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 3, initialDelaySeconds: 3}
          readinessProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: well-slow-starter}
spec:
  selector: {matchLabels: {app: well-slow-starter}}
  template:
    metadata:
      labels: {app: well-slow-starter, cause: "", probe: ""}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/app:1
          env: [{name: START, value: "25"}]
          startupProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 3, failureThreshold: 30}
          livenessProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 3}
          readinessProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: well-slowly-ready}
spec:
  selector: {matchLabels: {app: well-slowly-ready}}
  template:
    metadata:
      labels: {app: well-slowly-ready, cause: "", probe: ""}
    spec:
      terminationGracePeriodSeconds: 2
      containers:
        - name: app
          image: lab.local/app:1
          env: [{name: START, value: "25"}]
          readinessProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 3}
