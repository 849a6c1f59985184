# https://github.com/apache-spark-on-k8s/kubernetes-HDFS/issues/52
# A mounted script gives 'permission denied'. The report does not show its mode.
# Explained by: exec-cannot-pass
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  selector: {matchLabels: {app: app}}
  template:
    metadata:
      labels: {app: app}
    spec:
      volumes: [{name: files, configMap: {name: files}}]
      containers:
        - name: app
          image: datanode
          volumeMounts: [{name: files, mountPath: /scripts}]
          readinessProbe: {exec: {command: [/scripts/check.sh]}, timeoutSeconds: 5}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: files}
data:
  check.sh: |
    #!/bin/bash
    curl -sf localhost:50075/jmx
