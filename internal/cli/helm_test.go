//go:build linux

package cli_test

import (
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

// postRenderer starts the command as Helm does, with a cache folder of its own.
type postRenderer struct {
	t     *testing.T
	cache string
}

// run gives it a session with no terminal, since it would also write to that of whoever runs the tests.
func (p postRenderer) run(manifests string, args ...string) testkit.Outcome {
	p.t.Helper()
	var out, errs strings.Builder
	command := exec.CommandContext(p.t.Context(), "probesmith", args...)
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Env = append(command.Environ(), "XDG_CACHE_HOME="+p.cache)
	command.Stdin = strings.NewReader(manifests)
	command.Stdout = &out
	command.Stderr = &errs
	err := command.Run()
	if command.ProcessState == nil {
		p.t.Fatal(err)
	}
	return testkit.Outcome{Stdout: out.String(), Stderr: errs.String(), Code: command.ProcessState.ExitCode()}
}

func (p postRenderer) log() string { return testkit.Read(p.t, p.cache+"/probesmith/post-render.log") }

const renderedByHelm = `---
# Source: shop/templates/pod.yaml
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: app
      image: app
      livenessProbe:
        tcpSocket: {port: 80}
        timeoutSeconds: 1
`

func TestPostRenderChangesOnlyTheProbeForHelm3And4(t *testing.T) {
	want := strings.Replace(renderedByHelm, "timeoutSeconds: 1", "timeoutSeconds: 5", 1)
	// Helm 3 starts a program with no command.
	const set = "--set=liveness.timeoutSeconds=5"
	for _, line := range []string{"post-render " + set, set, "--workload=* " + set, "-c app " + set} {
		p := postRenderer{t: t, cache: t.TempDir()}
		outcome := p.run(renderedByHelm, strings.Fields(line)...)
		testkit.Equal(t, line, testkit.Outcome{Stdout: want, Stderr: p.log()}, outcome)
	}
}

func TestPostRenderPassesAnEmptyReleaseThrough(t *testing.T) {
	outcome := postRenderer{t: t, cache: t.TempDir()}.run("", "post-render", "--set=liveness.timeoutSeconds=5", "--allow-unmatched")
	testkit.Equal(t, outcome.Stderr, 0, outcome.Code)
	testkit.Equal(t, "the output", "", outcome.Stdout)
}

func TestPostRenderLogsWhyItGaveHelmNothing(t *testing.T) {
	p := postRenderer{t: t, cache: t.TempDir()}
	for flag, want := range map[string]struct {
		code   int
		logged string
	}{
		"--set=startup.timeoutSeconds=5": {1, "has a startup probe to change"},
		"--emit=kustomize":               {2, "Helm would take the output of --diff or --emit"},
		"--polcy=a":                      {2, "unknown flag: --polcy"},
	} {
		outcome := p.run(renderedByHelm, "post-render", flag)
		testkit.Equal(t, flag, testkit.Outcome{Code: want.code, Stderr: p.log()}, outcome)
		testkit.Contains(t, p.log(), want.logged)
	}
}

func TestPostRenderLogsToANamedFile(t *testing.T) {
	p := postRenderer{t: t, cache: t.TempDir()}
	first, second := t.TempDir()+"/log", t.TempDir()+"/log"
	p.run(renderedByHelm, "post-render", "--log="+first, "--polcy=a")
	p.run(renderedByHelm, "post-render", "--polcy=a", "--log", second)
	testkit.Contains(t, testkit.Read(t, first), "unknown flag: --polcy")
	testkit.Contains(t, testkit.Read(t, second), "unknown flag: --polcy")

	outcome := p.run(renderedByHelm, "post-render", "--log="+first+"/below", "--set=liveness.timeoutSeconds=5")
	testkit.Equal(t, "the exit code, with a log that cannot be written", 0, outcome.Code)
}
