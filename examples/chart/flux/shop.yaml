apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop
spec:
  interval: 1h
  chart:
    spec:
      chart: shop
      sourceRef: {kind: HelmRepository, name: vendor}
  values:
    web:
      health:
        timeoutSeconds: 2
