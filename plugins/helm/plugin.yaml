apiVersion: v1
type: postrenderer/v1
name: probesmith
version: 0.2.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: probesmith
      args: [post-render]
