//go:build e2e

package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

func kubectl(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	return testkit.Run(t, stdin, "kubectl", args...)
}

// installCRD waits until the API server serves the CRD's newest schema, and removes it after the test.
func installCRD(t *testing.T, crd string) {
	t.Helper()
	name := strings.TrimSpace(kubectl(t, crd, "apply", "--server-side", "--force-conflicts", "-o", "name", "-f", "-"))
	t.Cleanup(func() { kubectl(t, "", "delete", "--ignore-not-found", name) })
	testkit.Eventually(t, name, func() (string, bool) {
		state := kubectl(t, "", "get", name, "-o", "jsonpath={.status}")
		return state, strings.Contains(state, `"status":"True","type":"Established"`)
	})
}

func TestTheExampleOperator(t *testing.T) {
	crd := testkit.Read(t, testkit.Root("examples", "operator", "config", "example.probesmith.dev_shops.yaml"))
	shop := func(name, spec string) string {
		return fmt.Sprintf("{apiVersion: example.probesmith.dev/v1, kind: Shop, metadata: {name: %s}, spec: {image: shop, %s}}", name, spec)
	}
	// One shop is stored under an older schema, which had no bounds.
	installCRD(t, regexp.MustCompile(`(?m)^ *minimum: \d+\n`).ReplaceAllString(crd, ""))
	kubectl(t, "---\n"+shop("old", "cache: {livenessProbe: {periodSeconds: 0}}"), "create", "-f", "-")
	installCRD(t, crd)

	binary := filepath.Join(t.TempDir(), "operator")
	testkit.Run(t, "", "go", "build", "-o", binary, testkit.Root("examples", "operator"))
	operator := exec.CommandContext(t.Context(), binary)
	if err := operator.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = operator.Wait() })

	// outcome returns the shop's condition, and one probe of one of its Deployments.
	outcome := func(t *testing.T, name, component, probe string) string {
		generation := kubectl(t, "", "get", "shop", name, "-o", "jsonpath={.metadata.generation}")
		kubectl(t, "", "wait", "shop", name, "--for=jsonpath={.status.conditions[0].observedGeneration}="+generation)
		return kubectl(t, "", "get", "shop", name, "-o", "jsonpath={.status.conditions[0]['status','message']}") + "\n" +
			kubectl(t, "", "get", "deployment", name+"-"+component, "-o", "jsonpath={.spec.template.spec.containers[0]."+probe+"Probe}")
	}
	apply := func(t *testing.T, name, spec string) { kubectl(t, "---\n"+shop(name, spec), "apply", "-f", "-") }
	refused := func(t *testing.T, spec, reason string) {
		testkit.Eventually(t, "the refusal of "+spec, func() (string, bool) {
			out := testkit.Try(t, "---\n"+shop("refused", spec), "kubectl", dryRun...)
			return out.Stdout + out.Stderr, out.Code != 0 && strings.Contains(out.Stderr, reason)
		})
	}

	t.Run("Case1ReplaceHandler", func(t *testing.T) {
		apply(t, "one", "")
		testkit.Contains(t, outcome(t, "one", "frontend", "liveness"), `"tcpSocket":{"port":"rpc"}`)
		for override, handler := range map[string]string{
			"grpc: {port: 7233}":                     `"grpc":{"port":7233,"service":""}`,
			"exec: {command: [check]}":               `"exec":{"command":["check"]}`,
			"$patch: replace, httpGet: {path: /now}": `"httpGet":{"path":"/now","port":"rpc","scheme":"HTTP"}`,
		} {
			apply(t, "one", "frontend: {livenessProbe: {"+override+"}}")
			testkit.Contains(t, outcome(t, "one", "frontend", "liveness"), "True", handler, `"initialDelaySeconds":30`)
		}
		apply(t, "one", "frontend: {livenessProbe: {$patch: delete}}")
		testkit.Equal(t, "after $patch: delete", "True \n", outcome(t, "one", "frontend", "liveness"))
		refused(t, "frontend: {livenessProbe: {grpc: {}, tcpSocket: {}}}", "may have only one of")
	})
	t.Run("Case2TimingOnly", func(t *testing.T) {
		apply(t, "two", "cache: {livenessProbe: {initialDelaySeconds: 20, failureThreshold: 6}, readinessProbe: {periodSeconds: 15}}")
		testkit.Contains(t, outcome(t, "two", "cache", "liveness"), "False spec.cache.readinessProbe: there is no readiness probe",
			`"failureThreshold":6,"httpGet":{"path":"/healthz","port":8080,"scheme":"HTTP"},"initialDelaySeconds":20,"periodSeconds":15`)
		refused(t, "cache: {livenessProbe: {grpc: {port: 1}}}", `unknown field "spec.cache.livenessProbe.grpc"`)
	})
	t.Run("Case3DocumentedDefaults", func(t *testing.T) {
		refused(t, "cache: {livenessProbe: {periodSeconds: 0}}", "should be greater than or equal to 1")
		testkit.Contains(t, outcome(t, "old", "cache", "liveness"), "False spec.cache.livenessProbe.periodSeconds", `"periodSeconds":15`)
		installed := kubectl(t, "", "get", "crd", "shops.example.probesmith.dev", "-o", "json")
		testkit.Contains(t, installed, "Seconds between attempts. Defaults to 15.")
	})
	t.Run("Case4DefaultsWithoutAParent", func(t *testing.T) {
		apply(t, "four", "")
		testkit.Contains(t, outcome(t, "four", "cache", "liveness"),
			`"failureThreshold":5`, `"periodSeconds":15,"successThreshold":1,"timeoutSeconds":5`)
		testkit.Contains(t, outcome(t, "four", "cache", "startup"), `"failureThreshold":31`)
		apply(t, "four", "cacheStartSeconds: 600, cache: {startupProbe: {periodSeconds: 20}}")
		testkit.Contains(t, outcome(t, "four", "cache", "startup"),
			`"failureThreshold":31`, `"periodSeconds":20,"successThreshold":1,"timeoutSeconds":5`)
	})
}

// The types stand in three lists with no maxItems, where CEL's cost counts the most.
const outsideTypes = `// +groupName=outside.example.com
// +kubebuilder:object:generate=true
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/probesmith/probesmith/probe"
)

// +kubebuilder:object:root=true
type Fleet struct {
	metav1.TypeMeta   'json:",inline"'
	metav1.ObjectMeta 'json:"metadata,omitempty"'
	Spec              FleetSpec 'json:"spec"'
}

type FleetSpec struct {
	Servers []Server          'json:"servers,omitempty"'
	Helpers []Server          'json:"helpers,omitempty"'
	Tuned   []probe.TimingSet 'json:"tuned,omitempty"'
	Single  *probe.Override   'json:"single,omitempty"'
}

type Server struct {
	probe.OverrideSet 'json:",inline"'
}
`

func TestAModuleOutsideGeneratesAndInstallsItsCRD(t *testing.T) {
	module := t.TempDir()
	ours := testkit.Read(t, testkit.Root("go.mod"))
	testkit.Write(t, module+"/go.mod", strings.Replace(ours, "module github.com/probesmith/probesmith", "module example.com/outside", 1)+
		"require github.com/probesmith/probesmith v0.0.0\nreplace github.com/probesmith/probesmith => "+testkit.Root()+"\n")
	testkit.Write(t, module+"/go.sum", testkit.Read(t, testkit.Root("go.sum")))
	testkit.Write(t, module+"/v1/types.go", strings.ReplaceAll(outsideTypes, "'", "`"))
	t.Chdir(module)
	testkit.Run(t, "", "controller-gen", "object", "crd", "paths=./...", "output:crd:dir=config")
	testkit.Run(t, "", "go", "build", "./...")
	installCRD(t, testkit.Read(t, "config/outside.example.com_fleets.yaml"))

	for _, tt := range []struct{ spec, refusal string }{
		{"servers: [{livenessProbe: {initialDelaySeconds: 0, $patch: replace, httpGet: {port: http, scheme: '', httpHeaders: []}}}]", ""},
		{"tuned: [{readinessProbe: {successThreshold: 2}}], single: {grpc: {port: 1}}", ""},
		{"servers: [{livenessProbe: {periodSeconds: 0}}]", "greater than or equal to 1"},
		{"servers: [{startupProbe: {exec: {}, grpc: {}}}]", "may have only one of"},
		{"servers: [{livenessProbe: {successThreshold: 2}}]", "successThreshold must be 1"},
		{"tuned: [{livenessProbe: {successThreshold: 2}}]", "successThreshold must be 1"},
		{"tuned: [{readinessProbe: {terminationGracePeriodSeconds: 5}}]", "takes no terminationGracePeriodSeconds"},
		{"single: {tcpSocket: {port: '80'}}", "should match"},
	} {
		fleet := "apiVersion: outside.example.com/v1\nkind: Fleet\nmetadata: {name: a}\nspec: {" + tt.spec + "}"
		out := testkit.Try(t, fleet, "kubectl", "apply", "--server-side", "--dry-run=server", "-o", "json", "-f", "-")
		testkit.Equal(t, tt.spec+" is taken: "+out.Stderr, tt.refusal == "", out.Code == 0)
		testkit.Contains(t, out.Stderr, tt.refusal)
		testkit.Equal(t, tt.spec+" keeps $patch", strings.Contains(tt.spec, "$patch"), strings.Contains(out.Stdout, `"$patch": "replace"`))
	}
}
