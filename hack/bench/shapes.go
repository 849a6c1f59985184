//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Each format takes a number. podJSON then takes its containers.
const (
	containerJSON = `{"name":"c%d","image":"a","ports":[{"name":"http","containerPort":8080}],` +
		`"livenessProbe":{"httpGet":{"port":"http"}},"readinessProbe":{"tcpSocket":{"port":8080}}}`
	podJSON = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p%d"},"spec":{"containers":[%s]}}`
	armApp  = `{"type":"Microsoft.App/containerApps","name":"a%d",` +
		`"properties":{"template":{"containers":[{"name":"web","probes":[{"type":"Liveness","httpGet":{"port":80}}]}]}}}`
	policy = "---\n{apiVersion: probesmith.dev/v1alpha1, kind: ProbePolicy, metadata: {name: p%d}, " +
		"spec: {target: {names: [p%[1]d]}, containers: [{name: c0, readinessProbe: {timeoutSeconds: 5}}]}}\n"

	podYAML = `- apiVersion: v1
  kind: Pod
  metadata:
    name: p%d
  spec:
    containers:
`
	containerYAML = `    - name: c%d
      image: a
      livenessProbe:
        httpGet:
          port: 8080
      readinessProbe:
        tcpSocket:
          port: 8080
`
)

const listYAML = "apiVersion: v1\nkind: List\nitems:\n"

// These formats are of a pod with one container, and take its number.
var (
	wholePodJSON = strings.Replace(podJSON, "%s", fmt.Sprintf(containerJSON, 0), 1)
	wholePodYAML = podYAML + fmt.Sprintf(containerYAML, 0)
)

// numbered returns a format n times, each with its number.
func numbered(format string, n int, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, separator)
}

func write(path, text string) string {
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.WriteFile(path, []byte(text), 0o600))
	return path
}

// terraform returns the example's module with n copies of its app.
func terraform(n int) string {
	example, err := os.ReadFile("examples/5-container-apps/main.tf")
	check(err)
	head, app, _ := strings.Cut(string(example), "resource ")
	return head + numbered("resource "+strings.ReplaceAll(app, `"shop"`, `"shop%[1]d"`), n, "\n")
}

// shape is a way in which an input can be large.
type shape struct {
	name string
	// things is the larger of the two sizes that are timed.
	things int
	// cannotEmit says that "patch --emit=kustomize" does not take the input.
	cannotEmit bool
	// write puts an input of n things into a folder, which is then the input. It may return more arguments.
	write func(folder string, n int) []string
}

var shapes = []shape{
	{name: "Small files", things: 10_000, write: func(folder string, n int) []string {
		for i := range n {
			write(fmt.Sprintf("%s/%d.yaml", folder, i), fmt.Sprintf(wholePodYAML, i))
		}
		return nil
	}},
	{name: "Pods in one YAML document", things: 10_000, write: func(folder string, n int) []string {
		write(folder+"/all.yaml", listYAML+numbered(wholePodYAML, n, ""))
		return nil
	}},
	{name: "Pods in one line of JSON", things: 10_000, write: func(folder string, n int) []string {
		write(folder+"/all.json", `{"kind":"List","items":[`+numbered(wholePodJSON, n, ",")+"]}")
		return nil
	}},
	{name: "Containers in one pod", things: 10_000, write: func(folder string, n int) []string {
		write(folder+"/all.yaml", listYAML+fmt.Sprintf(podYAML, 0)+numbered(containerYAML, n, ""))
		return nil
	}},
	{name: "Pods, and a policy for every twentieth", things: 10_000, write: func(folder string, n int) []string {
		write(folder+"/all.yaml", listYAML+numbered(wholePodYAML, n, ""))
		return []string{"-p", write(folder+".yaml", numbered(policy, n/20, ""))}
	}},
	{name: "Apps in one Terraform file", things: 10_000, cannotEmit: true, write: func(folder string, n int) []string {
		write(folder+"/main.tf", terraform(n))
		return nil
	}},
	{name: "Apps in one ARM template", things: 10_000, cannotEmit: true, write: func(folder string, n int) []string {
		write(folder+"/main.json", `{"$schema":"https://schema.management.azure.com/","resources":[`+numbered(armApp, n, ",")+"]}")
		return nil
	}},
	{name: "Deployments in one Terraform file", things: 10_000, cannotEmit: true, write: writeTerraformDeployments},
	{name: "Knative Services", things: 10_000, write: func(folder string, n int) []string {
		write(folder+"/all.yaml", numbered(knativeService, n, ""))
		return nil
	}},
	{name: "Resources of an operator", things: 10_000, cannotEmit: true, write: writeResources},
	{name: "Overlays of one base", things: 1000, cannotEmit: true, write: writeOverlays},
	{name: "Pods in one chart", things: 1000, cannotEmit: true, write: writeLargeChart},
	{name: "Flux releases of one chart", things: 1000, cannotEmit: true, write: writeReleases},
}
