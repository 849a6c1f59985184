package probetest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"k8s.io/utils/ptr"

	"github.com/probesmith/probesmith/probe"
	"github.com/probesmith/probesmith/probe/internal/expect"
	"github.com/probesmith/probesmith/probe/probetest"
	"github.com/probesmith/probesmith/probe/schema"
)

// recorder keeps what a check would fail a test with.
type recorder struct {
	testing.TB
	failures string
}

func (r *recorder) Error(args ...any) { r.failures += fmt.Sprintln(args...) }

func (r *recorder) Errorf(format string, args ...any) { r.Error(fmt.Sprintf(format, args...)) }

func writeFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	expect.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	expect.NoError(t, err)
	return string(text)
}

const crdText = `
spec:
  versions:
    - schema:
        openAPIV3Schema:
          properties:
            check:
              properties:
                initialDelaySeconds: {}
                periodSeconds: {description: How often.}
                timeoutSeconds: {}
                successThreshold: {}
                failureThreshold: {}
                terminationGracePeriodSeconds: {}
`

func TestTheChecksFailUntilTheFilesAreUpdated(t *testing.T) {
	crd := writeFile(t, "crd.yaml", crdText)
	page := writeFile(t, "page.md", schema.TableStart+"\r\n| old |\r\n"+schema.TableEnd+"\r\n")
	defaults := &probe.Defaults{Liveness: probe.Settings{PeriodSeconds: probe.Setting{Default: 15, Max: 60}}}
	binding := schema.Binding{Path: "check", Defaults: defaults, Only: ptr.To(probe.Liveness)}
	failures := func() string {
		r := &recorder{TB: t}
		probetest.CheckCRD(r, crd, binding)
		probetest.CheckPage(r, page, binding)
		return r.failures
	}

	t.Setenv(probetest.UpdateVariable, "")
	expect.Contains(t, failures(), "crd.yaml disagrees", "page.md disagrees")
	t.Setenv(probetest.UpdateVariable, "1")
	expect.Equal(t, "while updating", "", failures())
	t.Setenv(probetest.UpdateVariable, "")
	expect.Equal(t, "after the update", "", failures())
	expect.Contains(t, readFile(t, crd), "How often. Defaults to 15. Allowed: 1 to 60.")
	expect.Contains(t, readFile(t, page), "| `check.periodSeconds` | 15 | 1 to 60 |\n")

	defaults.Liveness.PeriodSeconds.Default = 20
	expect.Contains(t, failures(), "crd.yaml disagrees", "page.md disagrees", "Defaults to 20")
	binding.Path = "chekc"
	expect.Contains(t, failures(), "has no field chekc")
}

func TestAMissingFileFailsTheCheck(t *testing.T) {
	r := &recorder{TB: t}
	probetest.CheckCRD(r, filepath.Join(t.TempDir(), "crd.yaml"))
	probetest.CheckStored(r, filepath.Join(t.TempDir(), "stored.yaml"))
	expect.Contains(t, r.failures, "crd.yaml", "stored.yaml")
}
