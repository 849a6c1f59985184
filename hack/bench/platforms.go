//go:build linux

package main

const knativeService = `---
apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  name: app-%d
spec:
  template:
    metadata:
      annotations:
        autoscaling.knative.dev/max-scale: "10"
    spec:
      containerConcurrency: 80
      containers:
        - name: web
          image: example.com/shop:1.2.3
          ports:
            - containerPort: 8080
          env:
            - name: LOG_LEVEL
              value: info
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: {name: database, key: url}
          resources:
            limits: {cpu: "1", memory: 512Mi}
          startupProbe:
            tcpSocket: {port: 8080}
            failureThreshold: 12
          livenessProbe:
            httpGet: {path: /healthz}
            timeoutSeconds: 3
`

const virtualMachine = `---
apiVersion: kubevirt.io/v1
kind: VirtualMachine
metadata:
  name: vm-%d
spec:
  runStrategy: Always
  template:
    spec:
      domain:
        memory: {guest: 2Gi}
        devices:
          disks:
            - name: root
              disk: {bus: virtio}
          interfaces:
            - name: default
              masquerade: {}
      networks:
        - name: default
          pod: {}
      volumes:
        - name: root
          containerDisk: {image: example.com/linux:1}
      readinessProbe:
        guestAgentPing: {}
      livenessProbe:
        tcpSocket: {port: 22}
        initialDelaySeconds: 120
        timeoutSeconds: 3
`

const cloudRunResource = `
resource "google_cloud_run_v2_service" "app%d" {
  name     = "shop"
  location = "europe-west1"
  template {
    containers {
      image = "example.com/shop:1.2.3"
      ports {
        container_port = 8080
      }
      env {
        name  = "LOG_LEVEL"
        value = "info"
      }
      startup_probe {
        failure_threshold = 12
        tcp_socket {}
      }
      liveness_probe {
        timeout_seconds = 3
        http_get {
          path = "/healthz"
        }
      }
    }
  }
}
`

func platformsSuite(in inputs) {
	header("Other platforms", "5,000 workloads", "probesmith lint", "Bare parse", "÷ parse")
	for _, c := range []struct{ name, file, text, platform string }{
		{"Knative", "services.yaml", knativeService, "knative"},
		{"Cloud Run, YAML", "services.yaml", knativeService, "cloud-run"},
		{"Cloud Run, Terraform", "cloud-run/main.tf", cloudRunResource, "cloud-run"},
		{"KubeVirt", "machines.yaml", virtualMachine, "kubevirt"},
	} {
		file := write(in.made+"/"+c.file, numbered(c.text, 5000, ""))
		costs := measure(7, []string{"probesmith", "lint", "--platform", c.platform, file}, []string{"bare-parse", file})
		row(c.name, costs[0].String(), costs[1].String(), costs[0].times(costs[1]))
	}
}
