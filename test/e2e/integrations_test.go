//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	openapi "k8s.io/kube-openapi/pkg/validation/validate"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/probesmith/probesmith/internal/testkit"
)

var (
	case1Policy   = testkit.Root("examples", "1-replace-handler", "policy.yaml")
	case1Manifest = testkit.Root("examples", "1-replace-handler", "deployment.yaml")
)

// front returns a program that is kept off the PATH, since Helm 3 would hide Helm 4.
func front(name string) string { return filepath.Join(os.Getenv("FRONTS"), name) }

func TestTheHelmPlugin(t *testing.T) {
	chart := t.TempDir()
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	testkit.Write(t, chart+"/Chart.yaml", "{apiVersion: v2, name: c, version: 1.0.0}")
	testkit.Write(t, chart+"/templates/deployment.yaml", testkit.Read(t, case1Manifest))
	testkit.Write(t, chart+"/templates/hook.yaml", `
apiVersion: v1
kind: ConfigMap
metadata:
  name: hook
  annotations: {helm.sh/hook: pre-install}
`)
	testkit.Run(t, "", "helm", "plugin", "install", testkit.Root("plugins", "helm"))
	helm := func(command string, arguments ...string) testkit.Outcome {
		args := append(strings.Fields(command), "c", chart, "-n", "helm-plugin", "--post-renderer", "probesmith")
		for _, argument := range arguments {
			args = append(args, "--post-renderer-args="+argument)
		}
		return testkit.Try(t, "", "helm", args...)
	}
	rendered := helm("template", "--policy="+case1Policy).Stdout
	testkit.Contains(t, rendered, "grpc:", "# Source: c/templates/deployment.yaml", "helm.sh/hook: pre-install")
	testkit.Equal(t, "exit code", 0, helm("upgrade --install --create-namespace", "--policy="+case1Policy).Code)
	installed := kubectl(t, "", "get", "-n", "helm-plugin", "deployment/temporal-frontend", "configmap/hook", "-o", "yaml")
	testkit.Contains(t, installed, "grpc:", "meta.helm.sh/release-name: c")

	testkit.Equal(t, "exit code", 1, helm("template", "--set=startup.timeoutSeconds=5").Code)
	testkit.Contains(t, testkit.Read(t, os.Getenv("XDG_CACHE_HOME")+"/probesmith/post-render.log"), "has a startup probe to change")
	testkit.Equal(t, "exit code", 1, helm("template", "--policy="+case1Policy, "--emit=kustomize").Code)
	helm("template", "--log="+chart+"/log", "--polcy=x")
	testkit.Contains(t, testkit.Read(t, chart+"/log"), "unknown flag: --polcy")

	t.Setenv("HELM_PLUGINS", t.TempDir())
	byHelm3 := testkit.Run(t, "", front("helm"), "template", "c", chart,
		"--post-renderer", "probesmith", "--post-renderer-args=--policy="+case1Policy)
	testkit.Contains(t, byHelm3, "grpc:")
}

// kustomize builds some manifests. rest is the rest of the kustomization, and files are pairs of a name and a text.
func kustomize(t *testing.T, manifests, rest string, files ...string) testkit.Outcome {
	folder := t.TempDir()
	testkit.Write(t, folder+"/all.yaml", manifests)
	testkit.Write(t, folder+"/kustomization.yaml", "resources: [all.yaml]\n"+rest)
	for i := 0; i < len(files); i += 2 {
		testkit.Write(t, folder+"/"+files[i], files[i+1])
	}
	return testkit.Try(t, "", "kustomize", "build", "--enable-alpha-plugins", "--enable-exec", folder)
}

func TestTheKRMFunction(t *testing.T) {
	manifest := testkit.Read(t, case1Manifest)
	function := func(exec string) string {
		annotations := "  annotations:\n    config.kubernetes.io/function: 'exec: {" + exec + "}'\n"
		return strings.Replace(testkit.Read(t, case1Policy), "metadata:\n", "metadata:\n"+annotations, 1)
	}
	want := kustomize(t, testkit.Run(t, manifest, "probesmith", "patch", "-p", case1Policy), "")
	testkit.Contains(t, want.Stdout, "grpc:")
	for _, exec := range []string{"path: probesmith", "path: probesmith, args: [krm]"} {
		testkit.Equal(t, exec, want.Stdout, kustomize(t, manifest, "transformers: [policy.yaml]", "policy.yaml", function(exec)).Stdout)
	}
	renamed := strings.Replace(manifest, "name: service", "name: other", 1)
	refused := kustomize(t, renamed, "transformers: [policy.yaml]", "policy.yaml", function("path: probesmith"))
	testkit.Equal(t, "exit code", 1, refused.Code)
	testkit.Contains(t, refused.Stderr, "[unmatched]")
}

func TestEmittedPatchesDoWhatPatchDoes(t *testing.T) {
	same := func(manifests string, args ...string) bool {
		patched := testkit.Try(t, manifests, "probesmith", append([]string{"patch", "--allow-unmatched"}, args...)...)
		if patched.Code != 0 || patched.Stdout == manifests {
			return false
		}
		emitted := testkit.Run(t, manifests, "probesmith", append([]string{"patch", "--allow-unmatched", "--emit=kustomize"}, args...)...)
		want := kustomize(t, patched.Stdout, "")
		testkit.Equal(t, emitted, testkit.Outcome{Stdout: want.Stdout}, kustomize(t, manifests, emitted))
		return true
	}
	patches := testkit.Run(t, "", "probesmith", "patch", "--emit=kustomize", "-p", case1Policy, case1Manifest)
	testkit.Contains(t, patches, "- name: service", "tcpSocket: null")
	compared := 0
	for i := range 40 {
		pod := rapid.Custom(testkit.PortablePod).Example(i)
		pod = strings.Replace(pod, `"containers":[`, `"containers":[{"name":"first","image":"a"},`, 1)
		if i%4 > 0 {
			block, _ := yaml.JSONToYAML([]byte(pod))
			pod = string(block)
		}
		if i%5 == 0 {
			pod = strings.NewReplacer("v1", "example.com/v1", "Pod", "Custom").Replace(pod)
		}
		if same(pod, "-p", testkit.Write(t, t.TempDir()+"/p.json", rapid.Custom(testkit.PortablePolicy).Example(i))) {
			compared++
		}
	}
	manifest := testkit.Read(t, case1Manifest)
	prefixed := strings.Replace(manifest, "  name: temporal-frontend", "  name: prod-temporal-frontend", 1)
	emitted := testkit.Run(t, prefixed, "probesmith", "patch", "--emit=kustomize", "-p", case1Policy,
		"--set=liveness.timeoutSeconds=5", "--allow-unmatched")
	testkit.Contains(t, kustomize(t, manifest, "namePrefix: prod-\n"+emitted).Stderr, "prod-temporal-frontend")
	twin := strings.NewReplacer(
		"  name: temporal-frontend", "  name: temporal-frontend\n  namespace: other",
		"name: service", "name: other",
	).Replace(manifest)
	for _, changed := range []bool{
		compared >= 30,
		same(manifest+"---\n"+twin, "-p", case1Policy),
		same(strings.Replace(manifest, "port: rpc", `port: "rpc"`, 1), "--set=liveness.tcpSocket.port=7233"),
		same(testkit.Read(t, testkit.Root("examples", "1-replace-handler", "temporalcluster.yaml")), "-p", case1Policy),
	} {
		testkit.Equal(t, "there was something to compare", true, changed)
	}
}

func TestAsAKubectlPlugin(t *testing.T) {
	binary, err := exec.LookPath("probesmith")
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	for _, name := range []string{"kubectl-probesmith", "kubectl_complete-probesmith"} {
		testkit.Run(t, "", "ln", "-s", binary, filepath.Join(folder, name))
	}
	t.Setenv("PATH", folder+":"+os.Getenv("PATH"))
	testkit.Contains(t, kubectl(t, "", "probesmith", "lint", "--help"), "kubectl probesmith lint [PATH...]")
	testkit.Contains(t, kubectl(t, "", "probesmith", "patch", "-p", case1Policy, case1Manifest), "grpc:")
	for typed, offered := range map[string]string{
		"lint --disable no-handler,exec-t": "no-handler,exec-timeout",
		"patch --set startup.b":            "startup.budgetSeconds=",
		"try --rep":                        "--repeat",
	} {
		testkit.Contains(t, kubectl(t, "", append([]string{"__complete", "probesmith"}, strings.Fields(typed)...)...), offered)
	}
}

func TestTheCRDKeepsExcludeNamesAndChecksItsPatterns(t *testing.T) {
	crds := testkit.Run(t, "", "helm", "template", testkit.Root("charts", "probesmith"), "--show-only", "templates/crds.yaml")
	for crd := range strings.SplitSeq(crds, "\n---\n") {
		if strings.Contains(crd, "scope: Namespaced") {
			installCRD(t, crd)
		}
	}
	policy := testkit.Read(t, testkit.Root("examples", "team", "policies", "minimum.yaml"))
	create := []string{"create", "--dry-run=server", "-o", "jsonpath={.spec.target}", "-f", "-"}
	testkit.Equal(t, "the stored target", `{"excludeNames":["*-exporter"]}`, kubectl(t, policy, create...))
	refused := testkit.Try(t, strings.Replace(policy, "*-exporter", "[web", 1), "kubectl", create...)
	testkit.Contains(t, refused.Stderr, "spec.target.excludeNames[0]")
}

func TestTheJSONSchema(t *testing.T) {
	schema := testkit.Decode[spec.Schema](t, testkit.Read(t, testkit.Root("docs", "policy.schema.json")))
	check := func(text string) error {
		var value map[string]any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			return err
		}
		return openapi.AgainstSchema(&schema, value, strfmt.Default)
	}
	paths, _ := filepath.Glob(testkit.Root("examples", "*", "policy.yaml"))
	for _, path := range append(paths, case1Policy) {
		if err := check(testkit.Read(t, path)); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
	for _, mistake := range []string{"periodSeconds: 0", "timeout: 5", "strategy: merge", "timeoutSeconds: null"} {
		if check(strings.Replace(testkit.Read(t, case1Policy), "grpc:", mistake+"\n        grpc:", 1)) == nil {
			t.Errorf("the schema takes %s", mistake)
		}
	}
}
