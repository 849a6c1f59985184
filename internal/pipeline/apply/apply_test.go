package apply_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/format/kustomize"
	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/apply"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

var formats = []format.Format{documents.Format{}, kustomize.Format{}}

const web = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {}
  template:
    metadata: {labels: {app: web}}
    spec:
      initContainers:
        - {name: migrate, image: app}
      containers:
        - name: app
          image: app
          livenessProbe: {tcpSocket: {port: 80}, timeoutSeconds: 1}
`

// webWith returns the Deployment with some texts replaced, given as pairs of old and new.
func webWith(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(web) }

func stream(docs ...string) *pipeline.Input {
	return pipeline.New(formats, pipelinetest.File("web.yaml", strings.Join(docs, "---\n")))
}

// policyOf returns a policy of some kind and metadata, with the members of its spec in flow style.
func policyOf(kind, metadata, spec string) string {
	return fmt.Sprintf("apiVersion: probesmith.dev/v1alpha1\nkind: %s\nmetadata: {%s}\nspec: {%s}\n", kind, metadata, spec)
}

func slowPolicy(spec string) string { return policyOf("ProbePolicy", "name: slow", spec) }

const longerTimeout = "containers: [{name: app, livenessProbe: {timeoutSeconds: 5}}]"

// refusalOf returns the findings of a run that must change nothing.
func refusalOf(t *testing.T, in *pipeline.Input, applier *apply.Applier) string {
	t.Helper()
	changed, findings := pipelinetest.Edit(t, in, applier)
	testkit.Equal(t, "the files that change", nil, changed)
	return pipelinetest.Findings(findings)
}

func TestEditSaysWhatChanges(t *testing.T) {
	applier := pipelinetest.Set(t, "liveness.timeoutSeconds=5", "readiness.from=liveness")
	units, _, err := pipeline.Visit(stream(web), "", applier.Edit)
	if err != nil {
		t.Fatal(err)
	}
	workload := model.Workload{Kind: "Deployment", Name: "web"}
	testkit.Equal(t, "the changes", []apply.Change{
		{File: "web.yaml", Workload: workload, Container: "app", Kind: engine.Liveness, What: "timeoutSeconds 1 -> 5"},
		{File: "web.yaml", Workload: workload, Container: "app", Kind: engine.Readiness, What: "added, with tcpSocket"},
	}, units[0].Changes)
	testkit.Equal(t, "findings", "", pipelinetest.Findings(append(units[0].Findings, applier.Finish()...)))
}

func TestVisitResolvesEachPodAndEditsNothing(t *testing.T) {
	timeout := func(_ *model.Pod, resolutions []engine.Resolution) (seconds int64) {
		for _, r := range resolutions {
			if liveness := r.After[engine.Liveness]; liveness != nil {
				seconds, _ = liveness.Value(engine.FieldTimeout)
			}
		}
		return seconds
	}
	in := stream(web, webWith("name: web", "name: api"))
	visited, err := apply.Visit(in, pipelinetest.Policies(t, slowPolicy("target: {names: [api]}, "+longerTimeout)), "", timeout)
	if err != nil {
		t.Fatal(err)
	}
	testkit.Equal(t, "the timeouts", []int64{1, 5}, visited.Results)
	testkit.Equal(t, "is refused", false, visited.Refused())

	in.Workloads = []string{"absent"}
	_, err = apply.Visit(in, pipelinetest.Set(t), "", timeout)
	testkit.Contains(t, fmt.Sprint(err), `no workload "absent"`)
}

func TestARefusalNamesItsCause(t *testing.T) {
	for want, manifest := range map[string]string{
		"error locked: ":       webWith("{name: web}", "{name: web, annotations: {probesmith.dev/lock: all}}"),
		"error not-settable: ": web + "sops: {mac: 'ENC[AES256_GCM,data:a]', version: 3.9.0}\n",
	} {
		got := refusalOf(t, stream(manifest), pipelinetest.Policies(t, slowPolicy(longerTimeout)))
		testkit.Contains(t, got, want, "refused: policy slow at policy.yaml:4")
	}
}

func TestAnOverrideThatFindsNothingSaysWhy(t *testing.T) {
	entry := func(name, rule string) string { return "containers: [{name: " + name + ", " + rule + "}]" }
	const timeout = "livenessProbe: {timeoutSeconds: 5}"
	for spec, want := range map[string][]string{
		entry("ap", timeout):                                 {`"ap" selects no container`, "did you mean app?", "Deployment/web: app"},
		entry("migrate", timeout):                            {"that is an init container"},
		"target: {kinds: [Job]}, " + longerTimeout:           {"Deployment/web has such a container, but"},
		entry("app", "readinessProbe: {timeoutSeconds: 5}"):  {"has a readiness probe to change"},
		entry("app", "startupProbe: {from: readinessProbe}"): {"has a readinessProbe to copy"},
	} {
		got := refusalOf(t, stream(web), pipelinetest.Policies(t, slowPolicy(spec)))
		testkit.Contains(t, got, append(want, "error unmatched: ")...)
	}
}

func TestANameThatNoWorkloadHasOnlyWarns(t *testing.T) {
	applier := pipelinetest.Policies(t, slowPolicy("target: {names: [web, api]}, "+longerTimeout))
	changed, findings := pipelinetest.Edit(t, stream(web), applier)
	testkit.Equal(t, "files changed", 1, len(changed))
	testkit.Contains(t, pipelinetest.Findings(findings), `warning unmatched: in policy slow, no workload is named "api"`)
}

func TestTheListOfWhatTheInputHasIsCutShort(t *testing.T) {
	unmatched := slowPolicy("containers: [{name: db, livenessProbe: {timeoutSeconds: 5}}]")
	testkit.Contains(t, refusalOf(t, stream(slices.Repeat([]string{web}, 23)...), pipelinetest.Policies(t, unmatched)), "and 3 more")

	narrowed := pipelinetest.Policies(t, unmatched)
	narrowed.Narrowed = true
	testkit.Contains(t, refusalOf(t, stream(""), narrowed), "the chosen part of the input has no containers")
}

func TestAllowUnmatchedOnlyWarns(t *testing.T) {
	policies := pipelinetest.Set(t, "liveness.timeoutSeconds=5", "startup.timeoutSeconds=5").Policies
	changed, findings := pipelinetest.Edit(t, stream(web), apply.New(policies, true))
	testkit.Equal(t, "the files", pipelinetest.Files{"web.yaml": webWith("timeoutSeconds: 1", "timeoutSeconds: 5")}, changed)
	testkit.Contains(t, pipelinetest.Findings(findings), "warning unmatched: ")
}

func TestAPolicyThatMayOrMayNotApplyRefusesTheRunOnce(t *testing.T) {
	byLabels := policyOf("ClusterProbePolicy", "name: slow", "target: {namespaceSelector: {matchLabels: {tier: prod}}}, "+longerTimeout)
	inNamespace := func(namespace string) string {
		return policyOf("ProbePolicy", "name: slow, namespace: "+namespace, longerTimeout)
	}
	for _, tt := range []struct{ manifest, policies, want string }{
		{web, byLabels, "and this workload has no namespace"},
		{webWith("name: web", "name: web, namespace: shop"), byLabels, "the input lacks the labels of shop"},
		{web, inNamespace("dev") + "---\n" + inNamespace("prod"), "the policies of dev and of prod would each change it"},
	} {
		got := refusalOf(t, stream(tt.manifest, tt.manifest), pipelinetest.Policies(t, tt.policies))
		testkit.Contains(t, got, "error unresolvable: ", tt.want, "the same holds for 1 more workload")
		testkit.Equal(t, "findings", 1, strings.Count(got, "\n"))
	}
}

func TestAPatternPassesOverAnOperatorsResource(t *testing.T) {
	profiles, _ := profile.NewCatalog(true, nil)
	const database = "apiVersion: postgresql.cnpg.io/v1\nkind: Cluster\nmetadata: {name: db}\nspec: {}\n"
	in := pipeline.New([]format.Format{documents.Format{Profiles: profiles}}, pipelinetest.File("all.yaml", web+"---\n"+database))

	changed, findings := pipelinetest.Edit(t, in, pipelinetest.Set(t, "liveness.timeoutSeconds=9"))
	testkit.Equal(t, "the file", webWith("timeoutSeconds: 1", "timeoutSeconds: 9")+"---\n"+database, changed["all.yaml"])
	testkit.Contains(t, pipelinetest.Findings(findings), "warning passed-over: ", "to reach Cluster/db, give --container postgres")
}
