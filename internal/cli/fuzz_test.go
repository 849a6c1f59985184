package cli_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

// seed adds the examples and the small files of the scripts that wanted picks.
func seed(f *testing.F, wanted func(name, text string) bool) {
	f.Helper()
	examples, _ := filepath.Glob(testkit.Root("examples", "*", "*.*"))
	scripts, _ := filepath.Glob("testdata/script/*.txtar")
	for _, path := range append(examples, scripts...) {
		text := testkit.Read(f, path)
		for _, file := range append(txtar.Parse([]byte(text)).Files, txtar.File{Name: path, Data: []byte(text)}) {
			if len(file.Data) < 3000 && !strings.HasPrefix(file.Name, "huge") && wanted(file.Name, string(file.Data)) {
				f.Add(string(file.Data))
			}
		}
	}
}

// commandsHold checks that no command crashes, and that what patch prints can be read and needs no second run.
func commandsHold(t *testing.T, text string) {
	if run(t, text, "lint").Code == 2 {
		return
	}
	for _, command := range []string{
		"lint --diff",
		"explain",
		"drift",
		"convert --to=azurerm",
		"patch --emit=kustomize --set=liveness.tcpSocket={}",
	} {
		run(t, text, strings.Fields(command)...)
	}

	patch := []string{
		"patch", "--allow-unmatched",
		"--set=liveness.timeoutSeconds=7", "--set=readiness.strategy=Remove", "--set=startup.from=liveness",
	}
	first := run(t, text, patch...)
	if first.Code != 0 {
		testkit.Equal(t, "the output after a failure", "", first.Stdout)
		return
	}
	second := run(t, first.Stdout, patch...)
	if second.Code != 0 || second.Stdout != first.Stdout {
		t.Errorf("the first run gives %q, and the second %#v", first.Stdout, second)
	}
}

func FuzzTerraform(f *testing.F) {
	seed(f, func(name, _ string) bool { return filepath.Ext(name) == ".tf" })
	f.Add(`resource "azapi_resource" "a" {
  type = "Microsoft.App/jobs@1"
  body = { properties = { template = { containers = [{ name = "a", probes = [{ type = "Readiness" }, {
    type = "Liveness", httpGet = { port = local.p }
  }] }] } } }
}
locals { p = try(lookup({ a = 80 }, "a", 1), 2) }
`)
	f.Fuzz(commandsHold)
}

func FuzzDocuments(f *testing.F) {
	seed(f, func(name, text string) bool {
		return (filepath.Ext(name) == ".yaml" || filepath.Ext(name) == ".json") && !strings.Contains(text, "ProbePolicy")
	})
	f.Fuzz(commandsHold)
}

func FuzzPolicies(f *testing.F) {
	seed(f, func(name, text string) bool {
		return filepath.Ext(name) == ".yaml" && strings.Contains(text, "ProbePolicy")
	})
	manifest := testkit.Root("examples", "1-replace-handler", "deployment.yaml")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := source.New("p", []byte(text))
		if err != nil {
			return
		}
		if _, faults := policy.Read(file); faults != nil {
			return
		}
		staysValid(t, run(t, text, "patch", "--no-profiles", "--allow-unmatched", "-p", "-", manifest))
	})
}

func FuzzSettings(f *testing.F) {
	for _, setting := range []string{
		"liveness.httpGet.path=/x",
		"liveness.exec.command=[cat, 5]",
		"liveness.grpc={}",
		"liveness.atLeast.timeoutSeconds=5",
		"startup.from=liveness",
		"liveness.strategy=Replace",
		"liveness.httpGet.httpHeaders=[{name: a, value: b}]",
		"startup={from: livenessProbe, budgetSeconds: 9}",
	} {
		f.Add(setting, "liveness.periodSeconds=3")
	}
	manifest := testkit.Read(f, testkit.Root("examples", "1-replace-handler", "deployment.yaml"))
	f.Fuzz(func(t *testing.T, first, second string) {
		if _, faults := policy.FromFlags([]string{first, second}, nil); faults == nil {
			staysValid(t, run(t, manifest, "patch", "--no-profiles", "--set="+first, "--set="+second))
		}
	})
}

func staysValid(t *testing.T, patched testkit.Outcome) {
	if patched.Code == 0 {
		testkit.Equal(t, "lint's exit code on the result", 0, run(t, patched.Stdout, "lint", "--no-profiles").Code)
	}
}

const (
	// resourceWithSettings takes an API version and a kind.
	resourceWithSettings = `apiVersion: %q
kind: %q
metadata: {name: a}
spec:
  probes: {liveness: {timeoutSeconds: 0}}
  containers: []
  port: 8080
  version: "${VERSION}"
  pools: [{name: a, livenessProbe: {periodSeconds: 2}}, {name: b, port: "80"}, {}]
`
	// profileWithExpressions has a workload for each item of a list, and an expression in each sort of place.
	profileWithExpressions = `apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: widgets
group: example.com
releases:
  - apiVersions: [v1]
    resources:
      - kind: Widget
        plural: widgets
        workloads:
          - kind: StatefulSet
            name: "{name}-{item.name}"
            each: {cel: "spec.pools.filter(p, has(p.name))"}
            vars: {port: {cel: "int(item.?port.orValue(spec.port))"}, path: /a//b}
            when: {cel: "size(objects.ConfigMap) == 0"}
            notes: [{cel: "atLeast(spec.version, '1.2') ? 'new' : ''"}]
            containers:
              - name: {cel: metadata.name}
                ports: [{name: web, number: {cel: vars.port}}]
                handlers: {liveness: {httpGet: {path: {cel: cleanPath(vars.path)}, port: web}}, startup: {cel: "{'grpc': {'port': 1}}"}}
                defaults: {liveness: {periodSeconds: {default: {cel: "size(spec.pools) * 5"}}}}
                places: [{path: "{item}.{probe}Probe", handler: {cel: "'Whole'"}}]
`
	// policyForAKind takes that kind.
	policyForAKind = `apiVersion: probesmith.dev/v1alpha1
kind: ProbePolicy
metadata: {name: p}
spec:
  target: {kinds: [%q]}
  containers: [{name: "*", livenessProbe: {periodSeconds: 7}}]
`
)

// FuzzProfiles uses any profile that can be read on a resource of its first kind.
func FuzzProfiles(f *testing.F) {
	builtIn, _ := filepath.Glob(testkit.Root("internal", "format", "operator", "profiles", "*.yaml"))
	if len(builtIn) == 0 {
		f.Fatal("found no built-in profile to start from")
	}
	for _, path := range builtIn {
		f.Add(testkit.Read(f, path))
	}
	f.Add(profileWithExpressions)
	f.Add(strings.Replace(profileWithExpressions, `{cel: "spec.pools.filter(p, has(p.name))"}`, "spec.pools", 1))
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		profile, err := profile.Read(&source.File{Text: []byte(text)})
		if err != nil || len(profile.Releases[0].Resources) == 0 {
			return
		}
		kind := profile.Releases[0].Resources[0].Kind
		resource := fmt.Sprintf(resourceWithSettings, profile.Group+"/v1", kind)
		profileFile := testkit.Write(t, folder+"/profile.yaml", text)
		policyFile := testkit.Write(t, folder+"/policy.yaml", fmt.Sprintf(policyForAKind, kind))

		for _, command := range []string{"lint", "explain", "drift"} {
			run(t, resource, command, "--profile", profileFile)
		}
		patched := run(t, resource, "patch", "-p", policyFile, "--profile", profileFile)
		if patched.Code != 0 {
			testkit.Equal(t, "the output after a failure", "", patched.Stdout)
		}
	})
}

// FuzzTrace gives a running pod any annotation, since anyone can forge it.
func FuzzTrace(f *testing.F) {
	f.Add(`{"version": 1, "policies": ["ProbePolicy/p"], "containers": {"app": {
		"liveness": {
			"original": {"httpGet": {"port": "http", "httpHeaders": [{"name": "a"}]}, "timeoutSeconds": 1},
			"headersChanged": true,
			"setBy": {"handler": "ProbePolicy/p"}
		},
		"readiness": {"rewritten": true},
		"startup": {"original": {"exec": {"command": ["a"]}, "grpc": {}}}
	}}}`)
	policies, _ := policy.FromFlags([]string{"liveness.timeoutSeconds=5", "liveness.tcpSocket={}", "startup.from=liveness"}, nil)
	set := policy.NewSet([]*policy.Policy{policies}, "")
	f.Fuzz(func(t *testing.T, trace string) {
		if admission.TraceOf(admission.Pod{Annotations: map[string]string{admission.TraceAnnotation: trace}}) == nil {
			return
		}
		pod := testkit.Decode[corev1.Pod](t, `{"kind": "Pod", "spec": {"containers": [{
			"name": "app",
			"livenessProbe": {"tcpSocket": {"port": 1}},
			"readinessProbe": {"httpGet": {"port": 1, "path": "/app-health/app/readyz"}}
		}]}}`)
		pod.Annotations = map[string]string{admission.TraceAnnotation: trace}
		verdict := admission.Judge(admission.Read(&pod), set, &model.Subject{})
		for _, d := range verdict.Decisions {
			d.Shadowed(set, func(_ *engine.Step, message func() string) { message() })
		}
		for _, stale := range verdict.Stale {
			_ = stale.String()
		}
		text, _ := json.Marshal(&pod)
		for _, command := range []string{"explain", "drift"} {
			testkit.Equal(t, command+"'s exit code", 0, run(t, string(text), command, "--no-profiles").Code)
		}
	})
}
