//go:build linux

package main

import "fmt"

// This file has the shapes whose pods are made by something else: Terraform, an operator, kustomize, Helm or Flux.

const terraformDeployment = `
resource "kubernetes_deployment_v1" "web%d" {
  metadata {
    name = "web%[1]d"
  }
  spec {
    selector {
      match_labels = { app = "web" }
    }
    template {
      metadata {
        labels = { app = "web" }
      }
      spec {
        container {
          name  = "web"
          image = "example.com/web:1"
          liveness_probe {
            http_get {
              port = 8080
            }
          }
        }
      }
    }
  }
}
`

func writeTerraformDeployments(folder string, n int) []string {
	write(folder+"/main.tf", numbered(terraformDeployment, n, ""))
	return nil
}

const postgresResource = `---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: db%d
spec:
  instances: 3
  storage:
    size: 1Gi
`

func writeResources(folder string, n int) []string {
	write(folder+"/all.yaml", numbered(postgresResource, n, ""))
	return nil
}

// These take a pod's name. The template has a value for one timing.
const (
	namedPod = `---
apiVersion: v1
kind: Pod
metadata:
  name: %s
spec:
  containers:
    - name: web
      image: example.com/web:1
      livenessProbe:
        httpGet:
          port: 8080
`
	podTemplate = namedPod + "        timeoutSeconds: {{ .Values.timeout }}\n"
)

func writeOverlays(folder string, n int) []string {
	write(folder+"/base/pod.yaml", fmt.Sprintf(namedPod, "web"))
	write(folder+"/base/kustomization.yaml", "resources: [pod.yaml]\n")
	for i := range n {
		write(fmt.Sprintf("%s/site%d/kustomization.yaml", folder, i), fmt.Sprintf("namePrefix: site%d-\nresources: [../base]\n", i))
	}
	return nil
}

func writeChart(folder, template string) {
	write(folder+"/Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.0.0\n")
	write(folder+"/values.yaml", "timeout: 2\n")
	write(folder+"/templates/pods.yaml", template)
}

func writeLargeChart(folder string, n int) []string {
	writeChart(folder, numbered(fmt.Sprintf(podTemplate, "web%d"), n, ""))
	return nil
}

const helmRelease = `---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: web%d
spec:
  chart:
    spec:
      chart: ./chart
      sourceRef: {kind: GitRepository, name: flux-system}
  values:
    timeout: 3
`

func writeReleases(folder string, n int) []string {
	writeChart(folder+"/chart", fmt.Sprintf(podTemplate, "{{ .Release.Name }}"))
	write(folder+"/releases.yaml", numbered(helmRelease, n, ""))
	return nil
}
