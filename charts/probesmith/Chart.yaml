apiVersion: v2
name: probesmith
description: Overrides the health probes of pods as they are created, whoever owns them
type: application
version: 0.2.0
# This is the image's default tag. Give each release a new one, or nodes keep running the image that they have cached.
appVersion: "0.2.0"
# The check of who may set a handler is a ValidatingAdmissionPolicy.
kubeVersion: ">=1.30.0-0"
