apiVersion: v2
name: probesmith
description: Overrides the health probes of pods as they are created, whoever owns them
type: application
version: 0.1.0
appVersion: "0.1.0"
# The check of who may set a handler is a ValidatingAdmissionPolicy.
kubeVersion: ">=1.30.0-0"
