package drift_test

import (
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/builtin"
	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/command/drift"
	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

func inFile(documents ...string) *source.File {
	return &source.File{Name: "f.yaml", Text: []byte(strings.Join(documents, "\n---\n"))}
}

func inCluster(documents ...string) *source.File {
	file := inFile(documents...)
	file.Live = true
	return file
}

func describe(findings []model.Finding) (lines []string) {
	for _, f := range findings {
		lines = append(lines, f.Rule+": "+f.Message)
	}
	return lines
}

func compare(t *testing.T, files ...*source.File) []string {
	t.Helper()
	profiles, _ := profile.NewCatalog(true, nil)
	in := pipeline.New(builtin.All().Formats(profiles), files...)
	in.AllCRDs = true
	result, err := drift.Run(in, nil)
	if err != nil {
		t.Fatal(err)
	}
	testkit.Equal(t, "unreadable", 0, len(result.Coverage.Unreadable))
	return describe(result.List)
}

func statefulSet(probe string) string {
	return "apiVersion: apps/v1\nkind: StatefulSet\nmetadata: {name: web}\n" +
		"spec: {selector: {}, template: {spec: {containers: [{name: app, image: a, livenessProbe: " + probe + "}]}}}"
}

// replica returns a pod of the StatefulSet, into which a mesh has injected a container.
func replica(name, probe string) string {
	return `apiVersion: v1
kind: Pod
metadata:
  name: ` + name + `
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: web, controller: true}]
spec:
  containers:
  - {name: app, image: a, livenessProbe: ` + probe + `}
  - {name: proxy, image: a, livenessProbe: {grpc: {port: 9}}}`
}

func TestAPodIsComparedWithItsTemplate(t *testing.T) {
	const grpc = "{grpc: {port: 1}}"
	for _, tt := range []struct{ name, template, pod, want string }{
		{"defaults that are filled in", grpc, "{grpc: {port: 1}, periodSeconds: 10}", ""},
		{"a placeholder", "{grpc: {port: 1}, periodSeconds: $P}", "{grpc: {port: 1}, periodSeconds: 4}", ""},
		{"a number", grpc, "{grpc: {port: 1}, periodSeconds: 4}", "periodSeconds is 10 in the template, and 4 in the pod"},
		{"a handler", grpc, "{tcpSocket: {port: 1}}", "handler is grpc port=1 in the template, and tcpSocket port=1 in the pod"},
		{"a missing probe", grpc, "null", "handler is grpc port=1 in the template, and absent in the pod"},
	} {
		var want []string
		if tt.want != "" {
			want = []string{"stale-pod: " + tt.want + " (2 pods, such as web-0)"}
		}
		testkit.Equal(t, tt.name, want, compare(t, inFile(statefulSet(tt.template), replica("web-0", tt.pod), replica("web-1", tt.pod))))
	}
}

func TestHandlersThatDifferInASecretAreToldApartWithoutIt(t *testing.T) {
	for _, handler := range []string{
		"{exec: {command: [check, SECRET]}}",
		"{httpGet: {port: 1, path: '/?key=SECRET'}}",
		"{httpGet: {port: 1, httpHeaders: [{name: A, value: SECRET}]}}",
	} {
		template := statefulSet(strings.Replace(handler, "SECRET", "hunter1", 1))
		got := compare(t, inFile(template, replica("web-0", strings.Replace(handler, "SECRET", "hunter2", 1))))
		testkit.Equal(t, handler, 1, len(got))
		testkit.Equal(t, handler+" shows the secret", false, strings.Contains(strings.Join(got, ""), "hunter"))
	}
}

func TestAnAnnotationSwitchesARuleOff(t *testing.T) {
	pod := strings.Replace(replica("web-0", "null"), "metadata:", "metadata:\n  annotations: {probesmith.dev/ignore: stale-pod}", 1)
	testkit.Equal(t, "findings", nil, compare(t, inFile(statefulSet("{grpc: {port: 1}}"), pod)))
}

func postgres(spec string) string {
	return "apiVersion: postgresql.cnpg.io/v1\nkind: Cluster\nmetadata: {name: db}\nspec: " + spec
}

// postgresCRD returns a CRD whose liveness stanza has a period, and some more properties.
func postgresCRD(properties string) string {
	return `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: clusters.postgresql.cnpg.io}
spec:
  group: postgresql.cnpg.io
  names: {kind: Cluster, plural: clusters}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              probes:
                properties:
                  liveness: {properties: {periodSeconds: {}, ` + properties + "}}"
}

const postgresPod = `apiVersion: v1
kind: Pod
metadata:
  name: db-1
  ownerReferences: [{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, name: db, controller: true}]
spec:
  containers: [{name: postgres, image: a, livenessProbe: {tcpSocket: {port: 1}, timeoutSeconds: 5}}]`

func TestAResourceIsComparedWithItsPods(t *testing.T) {
	for spec, want := range map[string][]string{
		"{probes: {liveness: {timeoutSeconds: 5}}}": nil,
		"{probes: {liveness: {timeoutSeconds: 9}}}": {"setting-not-in-pod: Cluster/db asks for timeoutSeconds 9, and the pods have 5"},
		"{livenessProbeTimeout: 80}":                {"setting-not-in-pod: Cluster/db asks for failureThreshold 8, and the pods have 3"},
		"{probes: {liveness: {grpc: {port: 2}}}}": {
			"setting-not-in-pod: Cluster/db asks for handler grpc port=2, and the pods have tcpSocket port=1",
		},
	} {
		testkit.Equal(t, spec, want, compare(t, inFile(postgres(spec), postgresPod)))
	}
}

func TestACRDsPromiseIsComparedWithThePrediction(t *testing.T) {
	for _, tt := range []struct {
		timeout, spec string
		want          []string
	}{
		{"{default: 5, description: Defaults to 1.}", "{}", nil},
		{"{default: 1}", "{probes: {liveness: {timeoutSeconds: 7}}}", nil},
		{"{default: 1}", "{probes: {liveness: {}}}", []string{
			"documented-default-differs: the CRD's default for timeoutSeconds is 1, and the pods will have 5",
		}},
		{"{default: 1}", "{}", []string{
			"default-never-applies: the CRD's default of 1 for timeoutSeconds never applies, " +
				"because Cluster/db has no spec.probes.liveness; the pods will have 5",
		}},
		{"{description: Defaults to 1.}", "{}", []string{
			"documented-default-differs: the CRD's description says that timeoutSeconds defaults to 1, " +
				"but the default is in the code of cloudnative-pg, and the pods will have 5",
		}},
	} {
		testkit.Equal(t, tt.timeout, tt.want, compare(t, inFile(postgresCRD("timeoutSeconds: "+tt.timeout), postgres(tt.spec))))
	}
}

func TestACRDFileIsComparedWithTheInstalledOne(t *testing.T) {
	const stanza = "v1 spec.probes.liveness"
	const timeout = "timeoutSeconds: {}"
	for _, tt := range []struct{ file, installed, want string }{
		{timeout, timeout, ""},
		{timeout, "", stanza + " is present in this file, and absent in the cluster"},
		{"", timeout, stanza + " is absent in this file, and present in the cluster"},
		{timeout + ", exec: {}", timeout, "the handler of " + stanza + " is present in this file, and absent in the cluster"},
		{timeout, timeout + ", failureThreshold: {}", stanza + ".failureThreshold is absent in this file, and present in the cluster"},
		{
			"timeoutSeconds: {maximum: 9}", "timeoutSeconds: {maximum: 8}",
			"the maximum of " + stanza + ".timeoutSeconds is 9 in this file, and 8 in the cluster",
		},
	} {
		var want []string
		if tt.want != "" {
			want = []string{"installed-crd-differs: " + tt.want}
		}
		testkit.Equal(t, tt.want, want, compare(t, inFile(postgresCRD(tt.file)), inCluster(postgresCRD(tt.installed))))
	}
}

func TestAPodThatLacksAPolicyIsPending(t *testing.T) {
	doc, err := document.Split(inCluster(replica("web-0", "{grpc: {port: 1}}")))[0].Parse()
	if err != nil {
		t.Fatal(err)
	}
	pod := manifest.Objects(doc, "dev")[0].Pods[0].Read(nil, nil)
	for override, want := range map[string]string{
		"{periodSeconds: 10}": "",
		"{periodSeconds: 4}":  "periodSeconds will be 4 in a new pod, and is 10 in the running one",
		"{strategy: Remove}":  "handler will be absent in a new pod, and is grpc port=1 in the running one",
	} {
		policies, errs := policy.Read(inFile("apiVersion: probesmith.dev/v1alpha1\nkind: ProbePolicy\nmetadata: {name: p}\n" +
			"spec: {containers: [{name: app, livenessProbe: " + override + "}]}"))
		if errs != nil {
			t.Fatal(errs)
		}
		verdict := admission.Judge(admission.Running(pod), policy.NewSet(policies, ""), &pod.Subject)
		got := describe(drift.Findings([]drift.Observation{drift.Observe(pod, pod.Resolve(), &verdict)}))
		if want != "" {
			want = "policy-pending: because of ProbePolicy/p, " + want + " (1 pod, such as web-0)"
		}
		testkit.Equal(t, override, want, strings.Join(got, "\n"))
	}
}
