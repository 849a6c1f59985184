# https://github.com/kubernetes/kubeadm/issues/196
# The API server's port is changed, and the probe's is not.
# Explained by: port-mismatch
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  selector: {matchLabels: {app: app}}
  template:
    metadata:
      labels: {app: app}
    spec:
      hostNetwork: true
      containers:
        - name: app
          image: kube-apiserver
          command: [kube-apiserver, --secure-port=7443]
          livenessProbe: {httpGet: {path: /healthz, port: 6443, host: 127.0.0.1, scheme: HTTPS}, timeoutSeconds: 5}
