//go:build linux

package main

import (
	"fmt"
	"os"
	"strings"
)

// function is a policy that kustomize runs as a function. It takes the name of the program.
const function = `
apiVersion: probesmith.dev/v1alpha1
kind: ProbePolicy
metadata:
  name: p
  annotations: {config.kubernetes.io/function: "exec: {path: %s}"}
spec:
  containers: [{name: "*", livenessProbe: {timeoutSeconds: 5}}]
`

const catPlugin = `
apiVersion: v1
type: postrenderer/v1
name: cat
version: 1.0.0
runtime: subprocess
runtimeConfig: {platformCommand: [{command: cat}]}
`

// frontsSuite times Helm and kustomize with probesmith, and with cat in its place.
func frontsSuite(in inputs) {
	for _, name := range []string{"HELM_DATA_HOME", "HELM_CONFIG_HOME", "HELM_CACHE_HOME", "KUBECONFIG"} {
		check(os.Setenv(name, in.made+"/"+name))
	}
	write(in.made+"/cat/plugin.yaml", catPlugin)
	runOnce([]string{"helm", "plugin", "install", in.made + "/cat"})
	runOnce([]string{"helm", "plugin", "install", "plugins/helm"})
	header("Helm and kustomize", "Pods", "Helm with cat", "Helm with probesmith", "kustomize with cat", "kustomize with probesmith")
	for _, n := range []int{10, 1000} {
		folder := fmt.Sprint(in.made, "/fronts", n)
		pods := numbered("---\n"+wholePodJSON, n, "\n")
		write(folder+"/chart/Chart.yaml", "{apiVersion: v2, name: c, version: 1.0.0}")
		write(folder+"/chart/templates/pods.yaml", pods)
		for _, program := range []string{"cat", "probesmith"} {
			write(folder+"/"+program+"/pods.yaml", pods)
			write(folder+"/"+program+"/policy.yaml", fmt.Sprintf(function, program))
			write(folder+"/"+program+"/kustomization.yaml", "{resources: [pods.yaml], transformers: [policy.yaml]}")
		}
		helm := "helm template " + folder + "/chart --post-renderer="
		rendererArgs := " --post-renderer-args=--log=" + os.DevNull + " --post-renderer-args=--policy=" + folder + "/probesmith/policy.yaml"
		kustomize := "kustomize build --enable-alpha-plugins --enable-exec " + folder
		costs := measure(5,
			strings.Fields(helm+"cat"),
			strings.Fields(helm+"probesmith"+rendererArgs),
			strings.Fields(kustomize+"/cat"),
			strings.Fields(kustomize+"/probesmith"),
		)
		cells := []string{fmt.Sprint(n)}
		for _, c := range costs {
			cells = append(cells, c.wallTime())
		}
		row(cells...)
	}
}
