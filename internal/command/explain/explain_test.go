package explain_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/builtin"
	"github.com/probesmith/probesmith/internal/command/explain"
	"github.com/probesmith/probesmith/internal/command/lint"
	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/apply"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

// run explains some documents. They count as a cluster's if the options have its policies.
func run(t *testing.T, applier *apply.Applier, options explain.Options, docs ...string) *explain.Result {
	t.Helper()
	profiles, _ := profile.NewCatalog(true, nil)
	file := &source.File{Name: "all.yaml", Text: []byte(strings.Join(docs, "\n---\n")), Live: options.InForce != nil}
	in := pipeline.New(builtin.All().Formats(profiles), file)
	in.AllCRDs = true
	result, err := explain.Run(in, applier, options)
	if err != nil || result.Coverage.Unreadable != nil {
		t.Fatal(err, result)
	}
	return result
}

// podsOf explains some documents with no policy.
func podsOf(t *testing.T, docs ...string) []*report.Pod {
	t.Helper()
	return run(t, pipelinetest.Set(t), explain.Options{}, docs...).Pods
}

// pod returns a Pod whose container has some more fields, from line 7 on.
func pod(fields ...string) string {
	return `kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: app
      image: app
      ` + strings.Join(fields, "\n      ")
}

// valuesOf returns "field=text" for each value of a probe.
func valuesOf(p report.Probe) string {
	var values []string
	for _, v := range slices.Concat(p.Handler, p.Numbers) {
		values = append(values, string(v.Field())+"="+v.Text())
	}
	return strings.Join(values, " ")
}

func sourceOf(p report.Probe, f engine.Field) model.Origin {
	values := slices.Concat(p.Handler, p.Numbers)
	return values[slices.IndexFunc(values, func(v report.Value) bool { return v.Field() == f })].Source()
}

func TestEachValueHasItsSource(t *testing.T) {
	applier := pipelinetest.Policies(t, `apiVersion: probesmith.dev/v1alpha1
kind: ProbePolicy
metadata: {name: slow}
spec:
  containers: [{name: app, livenessProbe: {timeoutSeconds: 5}}]`)
	result := run(t, applier, explain.Options{}, pod("livenessProbe:", "  tcpSocket: {port: 80}", "  periodSeconds: 20"))
	for field, want := range map[engine.Field]model.Origin{
		engine.FieldPeriod:           {Layer: engine.LayerWritten, File: "all.yaml", Line: 9},
		engine.FieldTimeout:          {Layer: engine.LayerPolicy, Name: "slow", File: "policy.yaml", Line: 5},
		engine.FieldFailureThreshold: {Layer: engine.LayerPlatformDefault},
	} {
		testkit.Equal(t, string(field), want, sourceOf(result.Pods[0].Containers[0].Probes[0], field))
	}
	testkit.Equal(t, "the counts", model.Checked{Files: 1, Workloads: 1, Probes: 1}, result.Checked)
}

func TestValuesAreShownForAPersonWithNoSecret(t *testing.T) {
	for probe, want := range map[string]string{
		"{httpGet: {port: http}}":                     "handler=httpGet path=/ port=http (8080) scheme=HTTP",
		"{exec: {command: [sh, -c, 'test -f /ok']}}":  `handler=exec command=sh -c "test -f /ok" `,
		"{exec: {command: [redis-cli, -a, hunter2]}}": "command=redis-cli -a *** ",
		"{tcpSocket: {port: 80}, grpc: {port: 80}}":   "handler=tcpSocket and grpc initialDelaySeconds=0",
		"{periodSeconds: 5}":                          "handler=none",
		"{grpc: {port: 80}, timeoutSeconds: '${T}'}":  "timeoutSeconds=unknown",

		"{httpGet: {port: 80, httpHeaders: [{name: Authorization, value: hunter2}]}}": "httpHeaders=Authorization: *** ",
	} {
		pods := podsOf(t, pod("ports: [{name: http, containerPort: 8080}]", "livenessProbe: "+probe))
		testkit.Contains(t, valuesOf(pods[0].Containers[0].Probes[0]), want)
	}
}

func TestAPartGetsNoDefaults(t *testing.T) {
	part := podsOf(t, `kind: Deployment
spec:
  template:
    spec:
      containers: [{name: app, livenessProbe: {timeoutSeconds: 5}, readinessProbe: null}]`)[0]
	probe := part.Containers[0].Probes[0]
	testkit.Contains(t, valuesOf(probe), "handler=unknown", "periodSeconds=unknown", "timeoutSeconds=5")
	testkit.Equal(t, "the meaning", []string{"A timing is unknown or invalid, so no times can be given."}, probe.Meaning)
	testkit.Contains(t, fmt.Sprint(part.Notes), "this is only a part", "this patch removes the readiness probe from container app")
}

func TestTheMeaningDependsOnTheOtherProbes(t *testing.T) {
	const (
		liveness  = "livenessProbe: {tcpSocket: {port: 80}, initialDelaySeconds: 5, terminationGracePeriodSeconds: 1}"
		readiness = "readinessProbe: {tcpSocket: {port: 80}}"
		startup   = "startupProbe: {tcpSocket: {port: 80}, failureThreshold: 31}"
	)
	meanings := func(fields ...string) map[engine.Kind]string {
		byKind := map[engine.Kind]string{}
		for _, p := range podsOf(t, pod(fields...))[0].Containers[0].Probes {
			byKind[p.Kind] = strings.Join(p.Meaning, " ")
		}
		return byKind
	}

	alone := meanings(liveness, readiness)
	testkit.Contains(t, alone[engine.Liveness], "May safely take 24 s to start.", "SIGKILL 2 s later")
	testkit.Contains(t, alone[engine.Readiness], "Healthy from the start", "leaves Services", "rejoins them")

	held := meanings(liveness, readiness, startup)
	testkit.Contains(t, held[engine.Startup], "May safely take 300 s to start.", "Holds back the other probes", "SIGKILL 30 s later")
	testkit.Contains(t, held[engine.Liveness], "Waits for the startup probe to pass. Its delay counts from the container's start")
	testkit.Equal(t, "liveness limits the start", false, strings.Contains(held[engine.Liveness], "May safely take"))
}

func TestALinterGivesEachPodItsFindings(t *testing.T) {
	linter, err := lint.New(nil, lint.Config{})
	if err != nil {
		t.Fatal(err)
	}
	result := run(t, pipelinetest.Set(t), explain.Options{Linter: linter}, pod("readinessProbe: {periodSeconds: 5}"))
	testkit.Contains(t, pipelinetest.Findings(result.Pods[0].Findings), "error no-handler")
}

func TestOnlyErrorsDropsTheOtherFindings(t *testing.T) {
	linter, err := lint.New(nil, lint.Config{})
	if err != nil {
		t.Fatal(err)
	}
	doc := pod("readinessProbe: {periodSeconds: 5}", "livenessProbe: {httpGet: {port: 80, host: localhost}}")
	all := run(t, pipelinetest.Set(t), explain.Options{Linter: linter}, doc).Pods[0].Findings
	errors := run(t, pipelinetest.Set(t), explain.Options{Linter: linter, OnlyErrors: true}, doc).Pods[0].Findings
	testkit.Equal(t, "has more than errors", true, len(all) > model.Tally(all).Errors)
	testkit.Equal(t, "what is left", model.Counts{Errors: model.Tally(all).Errors}, model.Tally(errors))
}

const database = "apiVersion: postgresql.cnpg.io/v1\nkind: Cluster\nmetadata: {name: db, namespace: shop}\nspec: {}"

func TestAPredictedProbeComesWithTheCommandThatChangesIt(t *testing.T) {
	at := podsOf(t, database)[0].Containers[0].Probes[0].SetAt
	testkit.Equal(t, "the place", "Cluster/db spec.probes.startup", at.Kind+"/"+at.Name+" "+at.Path)
	testkit.Contains(t, at.Command, "kubectl patch clusters")
}
