apiVersion: apps/v1
kind: Deployment
metadata: {name: cart}
spec:
  selector: {matchLabels: {app: cart}}
  template:
    metadata: {labels: {app: cart}}
    spec:
      containers:
        - name: web
          image: example.com/cart:1
          livenessProbe:
            httpGet: {path: /livez, port: "8080"}
            timeoutSeconds: 3
          readinessProbe:
            httpGet: {path: /readyz, port: 8080}
            timeoutSeconds: 3
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: search}
spec:
  selector: {matchLabels: {app: search}}
  template:
    metadata: {labels: {app: search}}
    spec:
      containers:
        - name: index
          image: example.com/search:1
          startupProbe:
            tcpSocket: {port: 9200}
            failureThreshold: 30
          livenessProbe:
            tcpSocket: {port: 9200}
            timeoutSeconds: 5
            periodSeconds: 0
          readinessProbe:
            httpGet: {path: /ready, port: 9200}
            timeoutSeconds: 5
