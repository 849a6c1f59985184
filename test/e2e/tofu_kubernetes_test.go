//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/probesmith/probesmith/internal/testkit"
)

const tofuNamespace = "tofu"

// kubernetesModule is a root module with a file for each resource, named after it. Its provider reaches only the test's API server.
type kubernetesModule struct {
	t   *testing.T
	dir string
}

func newKubernetesModule(t *testing.T, resources map[string]string) *kubernetesModule {
	tofu, err := exec.LookPath("tofu")
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("TF_CLI_CONFIG_FILE", os.DevNull)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "KUBE_") { // the provider would take these too
			t.Setenv(name, "")
			_ = os.Unsetenv(name)
		}
	}
	namespace := object("apiVersion", `"v1"`, "kind", `"Namespace"`, "metadata", object("name", `"`+tofuNamespace+`"`))
	testkit.Run(t, namespace, "kubectl", "apply", "-f", "-")
	t.Cleanup(func() { deleteWorkloads(t) })

	m := &kubernetesModule{t: t, dir: t.TempDir()}
	source := hclBody("kubernetes", `{ source = "registry.terraform.io/hashicorp/kubernetes" }`)
	provider := hclBlock(`provider "kubernetes"`, hclBody("config_path", fmt.Sprintf("%q", os.Getenv("KUBECONFIG"))))
	testkit.Write(t, m.file("provider"), hclBlock("terraform", hclBlock("required_providers", source))+provider)
	testkit.Run(t, "", tofu, "-chdir="+m.dir, "init", "-plugin-dir="+filepath.Join(tofu, "..", "..", "plugins"))
	for name, text := range resources {
		testkit.Write(t, m.file(name), text)
	}
	return m
}

func (m *kubernetesModule) file(name string) string { return filepath.Join(m.dir, name+".tf") }

func (m *kubernetesModule) tofu(args ...string) testkit.Outcome {
	return testkit.Try(m.t, "", "tofu", append([]string{"-chdir=" + m.dir}, args...)...)
}

func (m *kubernetesModule) remove(names map[string]string) {
	for name := range names {
		if err := os.Remove(m.file(name)); err != nil {
			m.t.Fatal(err)
		}
	}
}

type tofuDiagnostic struct {
	Severity, Summary, Detail string
	Range                     struct{ Filename string }
}

// inconsistentManifest names the resource in the one error that has no file.
var inconsistentManifest = regexp.MustCompile(`changes to kubernetes_manifest\.(\w+)`)

// errorsByResource fails the test for an error that is about no resource.
func (m *kubernetesModule) errorsByResource(diagnostics []tofuDiagnostic) map[string]string {
	errs := map[string]string{}
	for _, d := range diagnostics {
		if d.Severity != "error" {
			continue
		}
		name := strings.TrimSuffix(d.Range.Filename, ".tf")
		if match := inconsistentManifest.FindStringSubmatch(d.Detail); match != nil {
			name = match[1]
		}
		if name == "" || name == "provider" {
			m.t.Fatalf("%s: %s", d.Summary, d.Detail)
		}
		errs[name] += d.Summary + ": " + d.Detail + "\n"
	}
	return errs
}

func (m *kubernetesModule) validate() map[string]string {
	result := testkit.Decode[struct{ Diagnostics []tofuDiagnostic }](m.t, m.tofu("validate", "-json").Stdout)
	return m.errorsByResource(result.Diagnostics)
}

func (m *kubernetesModule) apply(flags ...string) map[string]string {
	var diagnostics []tofuDiagnostic
	output := m.tofu(append([]string{"apply", "-auto-approve", "-json", "-refresh=false"}, flags...)...).Stdout
	if !strings.Contains(output, `"type":"change_summary"`) {
		m.t.Fatalf("there is no plan:\n%s", output)
	}
	for line := range strings.Lines(output) {
		diagnostics = append(diagnostics, testkit.Decode[struct{ Diagnostic tofuDiagnostic }](m.t, line).Diagnostic)
	}
	return m.errorsByResource(diagnostics)
}

var workloadCollections = []string{
	"/api/v1/namespaces/" + tofuNamespace + "/pods",
	"/api/v1/namespaces/" + tofuNamespace + "/replicationcontrollers",
	"/apis/apps/v1/namespaces/" + tofuNamespace + "/deployments",
	"/apis/apps/v1/namespaces/" + tofuNamespace + "/statefulsets",
	"/apis/apps/v1/namespaces/" + tofuNamespace + "/daemonsets",
	"/apis/batch/v1/namespaces/" + tofuNamespace + "/jobs",
	"/apis/batch/v1/namespaces/" + tofuNamespace + "/cronjobs",
}

// deleteWorkloads keeps them out of the tests that read every namespace.
func deleteWorkloads(t *testing.T) {
	client := kubernetes.NewForConfigOrDie(server).CoreV1().RESTClient()
	for _, path := range workloadCollections {
		request := client.Delete().AbsPath(path).Param("propagationPolicy", "Background")
		if err := request.Do(context.WithoutCancel(t.Context())).Error(); err != nil {
			t.Error(err)
		}
	}
}

// storedSpec is the spec of any workload.
type storedSpec struct {
	corev1.PodSpec
	Template, JobTemplate *struct{ Spec storedSpec }
}

func (s *storedSpec) podSpec() *corev1.PodSpec {
	switch {
	case s.JobTemplate != nil:
		return s.JobTemplate.Spec.podSpec()
	case s.Template != nil:
		return s.Template.Spec.podSpec()
	}
	return &s.PodSpec
}

// storedPodSpecs returns that of each workload in the API server, by the workload's name.
func storedPodSpecs(t *testing.T) map[string]*corev1.PodSpec {
	client := kubernetes.NewForConfigOrDie(server).CoreV1().RESTClient()
	specs := map[string]*corev1.PodSpec{}
	type item struct {
		Metadata metav1.ObjectMeta
		Spec     storedSpec
	}
	for _, path := range workloadCollections {
		text, err := client.Get().AbsPath(path).SetHeader("Accept", "application/json").DoRaw(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for _, stored := range testkit.Decode[struct{ Items []item }](t, string(text)).Items {
			specs[stored.Metadata.Name] = stored.Spec.podSpec()
		}
	}
	return specs
}

// checkExplain compares what explain says of some workloads with what the API server has stored.
func (m *kubernetesModule) checkExplain(names []string) {
	effective := map[string]*corev1.Probe{}
	explanation := testkit.Run(m.t, "", "probesmith", "explain", "-o", "json", m.dir)
	for _, row := range testkit.Decode[testkit.Explanation](m.t, explanation).Probes {
		effective[row.Workload.Name+" "+row.Container+" "+row.Probe] = &row.Effective
	}
	stored := storedPodSpecs(m.t)
	for _, name := range names {
		text := testkit.Read(m.t, m.file(name))
		if stored[name] == nil {
			m.t.Fatalf("the server has no object for:\n%s", text)
		}
		for _, c := range slices.Concat(stored[name].InitContainers, stored[name].Containers) {
			testkit.Equal(m.t, text, c.LivenessProbe, effective[name+" "+c.Name+" liveness"])
			testkit.Equal(m.t, text, c.ReadinessProbe, effective[name+" "+c.Name+" readiness"])
			testkit.Equal(m.t, text, c.StartupProbe, effective[name+" "+c.Name+" startup"])
		}
	}
}

func TestLintAndExplainAgreeWithTheKubernetesProvider(t *testing.T) {
	const inBlocks, asManifests = 500, 40
	w := newResourceWriter(1)
	resources := map[string]string{}
	for i := range inBlocks {
		name := fmt.Sprint("b", i)
		resources[name] = w.inBlocks(name)
	}
	for i := range asManifests {
		name := fmt.Sprint("m", i)
		resources[name] = w.asManifest(name)
	}
	m := newKubernetesModule(t, resources)
	rejections := map[string]string{}
	for _, f := range testkit.Decode[testkit.Findings](t, testkit.Try(t, "", "probesmith", "lint", "-o", "json", m.dir).Stdout).Rejected() {
		rejections[f.Workload.Name] = f.Message
	}

	invalid := m.validate()
	m.remove(invalid)
	refused := m.apply()
	var accepted []string
	for name, text := range resources {
		failure := invalid[name] + refused[name]
		if (failure != "") != (rejections[name] != "") {
			t.Errorf("%s\ntofu says: %s\nlint says: %s", text, failure, rejections[name])
		}
		if failure == "" {
			accepted = append(accepted, name)
		}
	}
	m.checkExplain(accepted)
	t.Logf("%d resources fail to validate, %d fail to apply, and %d are applied", len(invalid), len(refused), len(accepted))
	if min(len(invalid), len(refused), len(accepted)) < len(resources)/10 {
		t.Error("the generator is too one-sided to tell much")
	}
}

// probeOverrides are a policy's entries for a container.
var probeOverrides = []string{
	"livenessProbe: {initialDelaySeconds: 0, periodSeconds: 7, timeoutSeconds: 3}",
	"livenessProbe: {strategy: Replace, exec: {command: [sh, -c, 'echo \"${a}\" %{b}']}}",
	"livenessProbe: {strategy: Remove}, readinessProbe: {grpc: {port: 81, service: a}}",
	"readinessProbe: {httpGet: {port: http, scheme: HTTPS, httpHeaders: [{name: A, value: '${b}'}]}}",
	"readinessProbe: {strategy: Replace, httpGet: {port: 81}}, startupProbe: {strategy: Remove}",
	"startupProbe: {strategy: Replace, tcpSocket: {port: 81, host: ''}, budgetSeconds: 120}",
	"startupProbe: {strategy: Replace, from: livenessProbe, failureThreshold: 30}",
}

func TestTheKubernetesProviderTakesWhatPatchWrites(t *testing.T) {
	w := newResourceWriter(2)
	patched := map[string]string{}
	for i := 0; len(patched) < 50; i++ {
		name := fmt.Sprint("p", i)
		text := w.inBlocks(name)
		if i%7 == 0 {
			text = w.asManifest(name)
		}
		if testkit.Try(t, text, "probesmith", "lint").Code != 0 {
			continue
		}
		const head = "apiVersion: probesmith.dev/v1alpha1\nkind: ProbePolicy\nmetadata: {name: p}\n"
		entry := probeOverrides[w.IntN(len(probeOverrides))]
		policy := testkit.Write(t, t.TempDir()+"/p.yaml", head+"spec: {containers: [{name: container, "+entry+"}]}")
		out := testkit.Try(t, text, "probesmith", "patch", "-p", policy)
		if out.Code == 0 && out.Stdout != text {
			patched[name] = out.Stdout
		} else if out.Code != 0 && !strings.Contains(out.Stderr, "[unmatched]") && !strings.Contains(entry, "from:") {
			t.Fatalf("%s\n%s\n%s", entry, text, out.Stderr)
		}
	}
	m := newKubernetesModule(t, patched)
	testkit.Equal(t, "the errors of validate", map[string]string{}, m.validate())
	testkit.Equal(t, "the errors of apply", map[string]string{}, m.apply())
	m.checkExplain(slices.Collect(maps.Keys(patched)))
}

func TestPatchWarnsOfJustTheChangesThatTheProviderNeverSends(t *testing.T) {
	probe := hclBlock("liveness_probe", hclBody("period_seconds", "5"), hclBlock("tcp_socket", hclBody("port", "80")))
	container := hclBlock("container", hclBody("name", `"app"`, "image", `"a"`), probe)
	const spec = `{containers: [{name: "app", image: "a", livenessProbe: {tcpSocket: {port: 80}, periodSeconds: 5}}]}`
	resources := map[string]string{"manifest": manifestResource("v1", "Pod", "manifest", spec)}
	for _, resourceType := range workloadTypes {
		name := strings.ReplaceAll(resourceType, "_", "")
		resources[name] = workloadResource(resourceType, name, container)
	}
	m := newKubernetesModule(t, resources)
	testkit.Equal(t, "the errors of apply", map[string]string{}, m.apply())
	grace := storedPodSpecs(t)["replicationcontroller"].TerminationGracePeriodSeconds
	testkit.Equal(t, "a replication controller's grace period", 0, *grace)

	isWarnedOf := map[string]bool{}
	for name := range resources {
		out := testkit.Try(t, "", "probesmith", "patch", "-w", "--set", "liveness.periodSeconds=7", m.file(name))
		isWarnedOf[name] = strings.Contains(out.Stderr, "change-not-sent")
	}
	testkit.Equal(t, "what fails to apply", []string{"manifest"}, slices.Collect(maps.Keys(m.apply())))
	stored := storedPodSpecs(t)
	for name := range resources {
		isLeftAsItWas := stored[name].Containers[0].LivenessProbe.PeriodSeconds == 5
		testkit.Equal(t, "a warning for "+name, isLeftAsItWas, isWarnedOf[name])
	}

	testkit.Equal(t, "the errors of -replace", map[string]string{}, m.apply("-target=kubernetes_pod.pod", "-replace=kubernetes_pod.pod"))
	testkit.Equal(t, "the period after -replace", 7, storedPodSpecs(t)["pod"].Containers[0].LivenessProbe.PeriodSeconds)
}
