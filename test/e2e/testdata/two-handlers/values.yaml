# Helm merges maps, so a user's handler lands beside this one.
livenessProbe:
  tcpSocket:
    port: http
  initialDelaySeconds: 15
