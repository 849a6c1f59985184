package probetest_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
	"github.com/probesmith/probesmith/probe/probetest"
	"github.com/probesmith/probesmith/probe/schema"
)

// recorder keeps what a check would fail a test with.
type recorder struct {
	testing.TB
	failure string
}

func (r *recorder) Errorf(format string, args ...any) { r.failure += fmt.Sprintf(format, args...) }

func TestTheChecksFailUntilTheFilesAreUpdated(t *testing.T) {
	numbers := "{initialDelaySeconds: {}, periodSeconds: {description: How often. Defaults to 10., default: 10}, timeoutSeconds: {}, successThreshold: {}, failureThreshold: {}, terminationGracePeriodSeconds: {}}"
	crd := testkit.Write(t, filepath.Join(t.TempDir(), "crd.yaml"),
		"spec: {versions: [{schema: {openAPIV3Schema: {properties: {nodes: {items: {properties: {check: {properties: "+numbers+"}}}}}}}}]}")
	page := testkit.Write(t, filepath.Join(t.TempDir(), "page.md"), "Before\n"+schema.TableStart+"\n| old |\n"+schema.TableEnd+"\nAfter\n")
	defaults := &engine.Defaults{Liveness: engine.Settings{PeriodSeconds: engine.Setting{Default: 15, Max: 60}, TerminationGracePeriodSeconds: engine.Setting{Unsupported: true}}}
	binding := schema.Binding{Path: "nodes.check", Defaults: defaults, Only: new(engine.Liveness)}
	failure := func() string {
		r := &recorder{TB: t}
		probetest.CheckCRD(r, crd, binding)
		probetest.CheckPage(r, page, binding)
		return r.failure
	}

	t.Setenv(probetest.UpdateVariable, "")
	testkit.Contains(t, failure(), "crd.yaml disagrees", "page.md disagrees")
	t.Setenv(probetest.UpdateVariable, "1")
	testkit.Equal(t, "updating", "", failure())
	t.Setenv(probetest.UpdateVariable, "")
	testkit.Equal(t, "after the update", "", failure())

	text := strings.Join(strings.Fields(testkit.Read(t, crd)), " ")
	testkit.Contains(t, text, "description: 'How often. Defaults to 15. Allowed: 1 to 60.' maximum: 60 minimum: 1")
	if strings.Contains(text, "default:") || strings.Contains(text, "terminationGrace") {
		t.Errorf("the CRD still has a default, or a field that is not supported: %s", text)
	}
	testkit.Contains(t, testkit.Read(t, page), "Before\n", "| `nodes.check.periodSeconds` | 15 | 1 to 60 |\n", "After\n")

	defaults.Liveness.PeriodSeconds.Default = 20
	testkit.Contains(t, failure(), "crd.yaml disagrees", "page.md disagrees", "Defaults to 20")
	binding.Path = "nodes.chekc"
	testkit.Contains(t, failure(), "has no field nodes.chekc")
}
