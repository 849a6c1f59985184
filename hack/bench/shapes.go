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
	name  string
	azure bool
	// write puts an input of n things into a folder, which is then the input. It may return more arguments.
	write func(folder string, n int) []string
}

var shapes = []shape{
	{name: "Small files", write: func(folder string, n int) []string {
		for i := range n {
			write(fmt.Sprintf("%s/%d.yaml", folder, i), fmt.Sprintf(wholePodYAML, i))
		}
		return nil
	}},
	{name: "Pods in one YAML document", write: func(folder string, n int) []string {
		write(folder+"/all.yaml", listYAML+numbered(wholePodYAML, n, ""))
		return nil
	}},
	{name: "Pods in one line of JSON", write: func(folder string, n int) []string {
		write(folder+"/all.json", `{"kind":"List","items":[`+numbered(wholePodJSON, n, ",")+"]}")
		return nil
	}},
	{name: "Containers in one pod", write: func(folder string, n int) []string {
		write(folder+"/all.yaml", listYAML+fmt.Sprintf(podYAML, 0)+numbered(containerYAML, n, ""))
		return nil
	}},
	{name: "Pods, and a policy for every twentieth", write: func(folder string, n int) []string {
		write(folder+"/all.yaml", listYAML+numbered(wholePodYAML, n, ""))
		return []string{"-p", write(folder+".yaml", numbered(policy, n/20, ""))}
	}},
	{name: "Apps in one Terraform file", azure: true, write: func(folder string, n int) []string {
		write(folder+"/main.tf", terraform(n))
		return nil
	}},
	{name: "Apps in one ARM template", azure: true, write: func(folder string, n int) []string {
		write(folder+"/main.json", `{"$schema":"https://schema.management.azure.com/","resources":[`+numbered(armApp, n, ",")+"]}")
		return nil
	}},
}
