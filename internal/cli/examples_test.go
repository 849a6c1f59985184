package cli_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

var (
	flagsThatCopy    = regexp.MustCompile(`(?:--set startup\.\S+ )*--set startup\.from=\w+(?: --set startup\.[\w.]+=\w+)*`)
	policyThatCopies = regexp.MustCompile(`(?m)^ +startupProbe:\n(?: {8,}.*\n)*? +from: \w+\n(?: {8,}.*\n)*`)
)

// policyForDB lacks only the stanzas of its container.
const policyForDB = `apiVersion: probesmith.dev/v1alpha1
kind: ProbePolicy
metadata: {name: p}
spec:
  containers:
    - name: db
`

func TestNoExampleOrHintReplacesTheHandlerOfAStartupProbe(t *testing.T) {
	slowStart := podWith("livenessProbe: {tcpSocket: {port: 80}, initialDelaySeconds: 200}, " +
		"readinessProbe: {tcpSocket: {port: 80}, initialDelaySeconds: 300}")
	texts := []string{
		run(t, "", "patch", "--help").Stdout,
		run(t, slowStart, "lint").Stdout,
		run(t, slowStart, "convert", "--to=arm").Stderr,
	}
	for _, pattern := range []string{"*.md", "docs/*.md", "examples/*/*.md", "examples/*/policy.yaml"} {
		paths, _ := filepath.Glob(testkit.Root(pattern))
		for _, path := range paths {
			texts = append(texts, testkit.Read(t, path))
		}
	}
	all := strings.Join(texts, "\n")
	var overrides [][]string
	for _, flags := range flagsThatCopy.FindAllString(all, -1) {
		overrides = append(overrides, strings.Fields(flags))
	}
	for _, stanza := range policyThatCopies.FindAllString(all, -1) {
		overrides = append(overrides, []string{"-p", testkit.Write(t, t.TempDir()+"/policy.yaml", policyForDB+stanza)})
	}
	if len(overrides) < 7 {
		t.Errorf("found only %q", overrides)
	}
	for _, override := range overrides {
		out := run(t, "", append([]string{"patch", "testdata/faults/edits/has-startup.yaml"}, override...)...)
		if !strings.Contains(out.Stdout, "/recovered") {
			t.Errorf("%q gives:\n%s%s", override, out.Stdout, out.Stderr)
		}
	}
}

func TestAHundredUnreadFilesMakeOneLine(t *testing.T) {
	folder := t.TempDir()
	for i := range 100 {
		testkit.Write(t, filepath.Join(folder, strings.Repeat("v", i+1)+".yaml"), "livenessProbe: {timeoutSeconds: 5}")
	}
	out := run(t, "", "lint", "-o", "json", folder)
	testkit.Equal(t, "entries", 100, strings.Count(out.Stdout, `"cause":"no-kind"`))
	testkit.Equal(t, "lines, with the summary", 2, strings.Count(out.Stderr, "\n"))
	testkit.Contains(t, out.Stderr, "and 97 more")
}
