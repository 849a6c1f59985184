# Written by: patch -c filebeat --set liveness.tcpSocket.port=5066 beat.yaml
apiVersion: beat.k8s.elastic.co/v1beta1
kind: Beat
metadata:
  name: demo
spec:
  type: filebeat
  version: 9.1.0
  config: {a: b}
  daemonSet:
    podTemplate:
      spec:
        containers:
          - name: filebeat
            livenessProbe:
              tcpSocket:
                port: 5066
---
# What the operator made.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: demo-beat-filebeat
  ownerReferences: [{apiVersion: beat.k8s.elastic.co/v1beta1, kind: Beat, name: demo, controller: true}]
spec:
  selector: {}
  template:
    metadata: {labels: {beat.k8s.elastic.co/name: demo, common.k8s.elastic.co/type: beat}}
    spec:
      containers:
        - name: filebeat
          image: example.com/app
          livenessProbe: {tcpSocket: {port: 5066}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
