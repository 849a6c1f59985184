//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	container = `{"name":"c%d","image":"a","ports":[{"name":"http","containerPort":8080}],"livenessProbe":{"httpGet":{"port":"http"}},"readinessProbe":{"tcpSocket":{"port":8080}}}`
	podJSON   = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p%d"},"spec":{"containers":[%s]}}`
	podYAML   = "- apiVersion: v1\n  kind: Pod\n  metadata:\n    name: p%d\n  spec:\n    containers:\n"
	blockYAML = "    - name: c%d\n      image: a\n      livenessProbe:\n        httpGet:\n          port: 8080\n      readinessProbe:\n        tcpSocket:\n          port: 8080\n"
	listYAML  = "apiVersion: v1\nkind: List\nitems:\n"
	policy    = "---\n{apiVersion: probesmith.dev/v1alpha1, kind: ProbePolicy, metadata: {name: p%d}, spec: {target: {names: [p%[1]d]}, containers: [{name: c0, readinessProbe: {timeoutSeconds: 5}}]}}\n"
	armApp    = `{"type":"Microsoft.App/containerApps","name":"a%d","properties":{"template":{"containers":[{"name":"web","probes":[{"type":"Liveness","httpGet":{"port":80}}]}]}}}`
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

// shapes write an input of n things into a folder, which is then the input. A shape may also return more arguments.
var shapes = []struct {
	name  string
	azure bool
	write func(folder string, n int) []string
}{
	{"Small files", false, func(folder string, n int) []string {
		for i := range n {
			write(fmt.Sprintf("%s/%d.yaml", folder, i), fmt.Sprintf(podYAML+blockYAML, i, 0))
		}
		return nil
	}},
	{"Pods in one YAML document", false, func(folder string, n int) []string {
		write(folder+"/all.yaml", listYAML+numbered(podYAML+fmt.Sprintf(blockYAML, 0), n, ""))
		return nil
	}},
	{"Pods in one line of JSON", false, func(folder string, n int) []string {
		write(folder+"/all.json", `{"kind":"List","items":[`+numbered(strings.Replace(podJSON, "%s", fmt.Sprintf(container, 0), 1), n, ",")+"]}")
		return nil
	}},
	{"Containers in one pod", false, func(folder string, n int) []string {
		write(folder+"/all.yaml", listYAML+fmt.Sprintf(podYAML, 0)+numbered(blockYAML, n, ""))
		return nil
	}},
	{"Pods, and a policy for every twentieth", false, func(folder string, n int) []string {
		write(folder+"/all.yaml", listYAML+numbered(podYAML+fmt.Sprintf(blockYAML, 0), n, ""))
		return []string{"-p", write(folder+".yaml", numbered(policy, n/20, ""))}
	}},
	{"Apps in one Terraform file", true, func(folder string, n int) []string {
		write(folder+"/main.tf", terraform(n))
		return nil
	}},
	{"Apps in one ARM template", true, func(folder string, n int) []string {
		write(folder+"/main.json", `{"$schema":"https://schema.management.azure.com/","resources":[`+numbered(armApp, n, ",")+"]}")
		return nil
	}},
}

const set = "patch --set=liveness.timeoutSeconds=5"

var everyOutput = []string{
	set, set + " --diff", set + " --emit=kustomize", "explain", "explain -o json", "explain -o html", "convert --to=azurerm", "convert --to=arm", "convert --to=kubernetes",
	"lint", "lint -o json", "lint -o sarif", "lint -o github", "lint --diff", "drift",
}

func growthSuite(in inputs) {
	header("Odd shapes", "10,000 of", "patch", "explain", "Slowest command", "Most growth from 1,000")
	for i, shape := range shapes {
		small, large := fmt.Sprintf("%s/small%d", in.made, i), fmt.Sprintf("%s/large%d", in.made, i)
		smallFlags, largeFlags := shape.write(small, 1000), shape.write(large, 10000)
		costs, slowest, steepest, growth := map[string]cost{}, set, set, 0.0
		for _, command := range everyOutput {
			takesPolicies := !strings.HasPrefix(command, "lint") && command != "drift"
			if (shape.azure && strings.Contains(command, "kustomize")) || (smallFlags != nil && !takesPolicies) {
				continue
			}
			words := strings.Fields("probesmith " + command)
			pair := measure(3, slices.Concat(words, smallFlags, []string{small}), slices.Concat(words, largeFlags, []string{large}))
			if costs[command] = pair[1]; pair[1].cpu > costs[slowest].cpu {
				slowest = command
			}
			if ratio := pair[1].cpu.Seconds() / pair[0].cpu.Seconds(); ratio > growth {
				steepest, growth = command, ratio
			}
		}
		short := strings.NewReplacer(set, "patch")
		row(shape.name, costs[set].String(), costs["explain"].String(),
			fmt.Sprintf("%.2f s, `%s`", costs[slowest].cpu.Seconds(), short.Replace(slowest)), fmt.Sprintf("%.1fx, `%s`", growth, short.Replace(steepest)))
	}
}
