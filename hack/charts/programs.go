package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

// outcome is what a program did.
type outcome struct {
	stdout, stderr string
	// exitCode is -1 if the program did not start, or was killed.
	exitCode  int
	isMissing bool
	cpu, wall time.Duration
}

// message returns what the program said on standard error, on one line.
func (o outcome) message() string { return strings.Join(strings.Fields(o.stderr), " ") }

func (o outcome) failure() string { return fmt.Sprintf("exit code %d: %s", o.exitCode, o.message()) }

// runner runs a program with arguments. Tests have one of their own.
type runner func(words ...string) outcome

func execute(words ...string) outcome {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	var stdout, stderr strings.Builder
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	command.Stdout = &stdout
	command.Stderr = &stderr
	// Helm would take the release's namespace from these.
	command.Env = append(os.Environ(), "KUBECONFIG="+os.DevNull, "HELM_NAMESPACE=default")

	start := time.Now()
	err := command.Run()
	wall := time.Since(start)
	state := command.ProcessState
	if state == nil {
		return outcome{stderr: err.Error(), exitCode: -1, isMissing: errors.Is(err, exec.ErrNotFound)}
	}
	return outcome{
		stdout:   stdout.String(),
		stderr:   stderr.String(),
		exitCode: state.ExitCode(),
		cpu:      state.UserTime() + state.SystemTime(),
		wall:     wall,
	}
}

// bench is what every measurement needs.
type bench struct {
	run runner
	// scratch is a folder that is removed at the end.
	scratch  string
	progress io.Writer
}

func (b bench) has(program string) bool { return !b.run(program, "--help").isMissing }

// emptyValues makes a values file, and returns its path.
func (b bench) emptyValues() (string, error) {
	file, err := os.CreateTemp(b.scratch, "values-*.yaml")
	if err != nil {
		return "", err
	}
	return file.Name(), file.Close()
}

func templateCommand(c chart, flags ...string) []string {
	words := []string{"helm", "template", c.path}
	if c.hasRemoteSchema {
		words = append(words, "--skip-schema-validation")
	}
	return append(words, flags...)
}

func explainCommand(c chart) []string { return []string{"probesmith", "explain", "-o", "json", c.path} }

// patchCommand makes an edit in a values file. mode is -w or --diff.
func patchCommand(c chart, e edit, values, mode string) []string {
	words := []string{"probesmith", "patch", c.path, "-f", values, mode}
	words = append(words, "--workload", e.container.workload, "--container", e.container.name)
	for _, setting := range e.settings {
		words = append(words, "--set", setting)
	}
	return words
}

// template renders a chart with the real helm.
func (b bench) template(c chart, flags ...string) (rendering, error) {
	result := b.run(templateCommand(c, flags...)...)
	if result.exitCode != 0 {
		return nil, fmt.Errorf("helm template fails: %s", result.message())
	}
	return parseRendering(result.stdout)
}
