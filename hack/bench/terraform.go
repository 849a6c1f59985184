//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

// terraformSuite times one large file: lint beside a bare parse, and patch beside explain.
func terraformSuite(in inputs) {
	header("Terraform", "Input", "Bare parse", "lint", "÷ parse", "explain", "patch", "÷ explain")
	const apps = 10_000
	withVariable := strings.ReplaceAll(terraform(apps), `"/healthz"`, "\"/healthz\"\n        timeout   = var.timeout")
	for i, c := range []struct {
		name, text string
		runs       int
	}{
		{"500 apps", terraform(500), 15},
		{"10,000 apps", terraform(apps), 3},
		{"10,000 apps that share the variable which patch changes", "variable \"timeout\" {\n  default = 2\n}\n" + withVariable, 3},
	} {
		file := write(fmt.Sprint(in.made, "/terraform", i, "/main.tf"), c.text)
		folder := filepath.Dir(file)
		costs := measure(c.runs,
			[]string{"bare-parse", file},
			[]string{"probesmith", "lint", folder},
			[]string{"probesmith", "explain", folder},
			[]string{"probesmith", "patch", "--set", "liveness.timeoutSeconds=5", folder},
		)
		parse, lint, explain, patch := costs[0], costs[1], costs[2], costs[3]
		row(c.name, parse.String(), lint.String(), lint.times(parse), explain.String(), patch.String(), patch.times(explain))
	}
}
