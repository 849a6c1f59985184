//go:build linux

// Command bench times probesmith beside its peers, and prints the tables of
// docs/performance.md. Its arguments choose suites; none means all.
package main

import (
	"cmp"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// inputs are the folders of the generated inputs, and of other projects' files.
type inputs struct{ made, shared string }

func (in inputs) stream(workloads int) string {
	return filepath.Join(in.made, fmt.Sprint(workloads, ".yaml"))
}

func (in inputs) operator(name string) string {
	return filepath.Join(in.shared, "data", "operators", name)
}

var suites = []struct {
	name string
	run  func(inputs)
}{
	{"patch", patchSuite},
	{"reports", reportsSuite},
	{"repositories", repositoriesSuite},
	{"memory", memorySuite},
	{"drift", driftSuite},
	{"operators", operatorsSuite},
	{"platforms", platformsSuite},
	{"azure", azureSuite},
	{"arm", armSuite},
	{"terraform", terraformSuite},
	{"probes", probesSuite},
	{"fronts", frontsSuite},
	{"growth", growthSuite},
}

func main() {
	made, err := os.MkdirTemp("", "probesmith-bench")
	check(err)
	defer os.RemoveAll(made)
	in := inputs{made: made, shared: cmp.Or(os.Getenv("PROBESMITH_SHARED"), "../shared")}
	runOnce([]string{"python3", filepath.Join(in.shared, "bin", "make-streams"), made})
	repeat(in.stream(50000), in.stream(5000), 10)

	for _, suite := range suites {
		if len(os.Args) == 1 || slices.Contains(os.Args[1:], suite.name) {
			suite.run(in)
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// repeat streams the copies, since a child's peak memory starts at its parent's.
func repeat(to, from string, times int) {
	out, err := os.Create(to)
	check(err)
	for range times {
		in, err := os.Open(from)
		check(err)
		_, err = io.Copy(out, io.MultiReader(in, strings.NewReader("---\n")))
		check(err)
		check(in.Close())
	}
	check(out.Close())
}

const yqEdit = `(select(.kind != "CustomResourceDefinition") | .. | select(has("livenessProbe")) | .livenessProbe.timeoutSeconds) = 5`

func patchSuite(in inputs) {
	header("patch", "Input", "probesmith", "Wall time", "yq", "yq ÷ probesmith")
	for _, c := range []struct {
		name, path string
		runs       int
	}{
		{"1 workload", in.stream(1), 51},
		{"500 workloads", in.stream(500), 9},
		{"5,000 workloads", in.stream(5000), 3},
		{"50,000 workloads", in.stream(50000), 1},
		{"CloudNativePG's install file", in.operator("cnpg-1.30.0-install.yaml"), 15},
	} {
		patch := []string{"probesmith", "patch", "--set", "liveness.timeoutSeconds=5", c.path}
		costs := measure(c.runs, patch, []string{"yq", yqEdit, c.path})
		row(c.name, costs[0].String(), costs[0].wallTime(), costs[1].String(), costs[1].times(costs[0]))
	}
}

func reportsSuite(in inputs) {
	labels := []string{
		"bare parse",
		"lint -o text", "lint -o json", "lint -o sarif", "lint -o github",
		"explain -o text", "explain -o json", "explain -o html",
	}
	var columns [][]cost
	for _, workloads := range []int{500, 5000} {
		commands := [][]string{{"bare-parse", in.stream(workloads)}}
		for _, label := range labels[1:] {
			command := strings.Fields("probesmith " + label)
			if command[1] == "lint" {
				command = append(command, "--enable=port-number-undeclared")
			}
			commands = append(commands, append(command, in.stream(workloads)))
		}
		columns = append(columns, measure(10+5000/workloads, commands...))
	}
	header("lint and explain", "Command", "500 workloads", "÷ parse", "5,000 workloads", "÷ parse")
	for i, label := range labels {
		small, large := columns[0], columns[1]
		row(label, small[i].String(), small[i].times(small[0]), large[i].String(), large[i].times(large[0]))
	}
}

const probeChecks = "no-liveness-probe,no-readiness-probe,liveness-port,readiness-port,startup-port"

// repositoriesSuite needs kube-linter on PATH, which no package manager that the Makefile uses has.
func repositoriesSuite(in inputs) {
	if _, err := exec.LookPath("kube-linter"); err != nil {
		log.Print("kube-linter is not on PATH, so its table is left out")
		return
	}
	folder := filepath.Join(in.shared, "data", "manifests")
	costs := measure(31,
		[]string{"probesmith", "lint", "--allow-unread", folder},
		[]string{"kube-linter", "lint", "--do-not-auto-add-defaults", "--include", probeChecks, folder},
	)
	header("lint on real repositories", "probesmith", "kube-linter", "kube-linter ÷ probesmith")
	row(costs[0].String(), costs[1].String(), costs[1].times(costs[0]))
}

func driftSuite(in inputs) {
	crd := in.operator("tigera-v1.43.0-installations.crd.yaml")
	costs := measure(21, []string{"probesmith", "drift", crd, "examples/2-timing-only/installation.yaml"}, []string{"bare-parse", crd})
	header("drift", "Input", "probesmith", "Bare parse", "÷ parse")
	row("Tigera's CRD and an Installation", costs[0].String(), costs[1].String(), costs[0].times(costs[1]))
}

func azureSuite(in inputs) {
	folder := filepath.Dir(write(in.made+"/terraform/main.tf", terraform(500)))
	tofu, err := exec.LookPath("tofu")
	check(err)
	check(os.Setenv("TF_CLI_CONFIG_FILE", os.DevNull))
	runOnce([]string{tofu, "-chdir=" + folder, "init", "-backend=false", "-plugin-dir=" + filepath.Join(tofu, "..", "..", "plugins")})

	costs := measure(15, []string{"probesmith", "lint", folder}, []string{"bare-parse", folder + "/main.tf"})
	validate := measure(1, []string{tofu, "-chdir=" + folder, "validate"})[0]
	header("Container Apps", "Input", "probesmith lint", "Bare parse", "÷ parse", "Wall time", "tofu validate, wall time")
	row("500 apps", costs[0].String(), costs[1].String(), costs[0].times(costs[1]), costs[0].wallTime(),
		fmt.Sprintf("%.1f s, or %.0fx", validate.wall.Seconds(), validate.wall.Seconds()/costs[0].wall.Seconds()))
}
