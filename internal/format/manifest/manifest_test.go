package manifest_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

// These pieces stand in a test's text as their names.
var pieces = strings.NewReplacer(
	"PROBE", "{grpc: {port: 1}, periodSeconds: 5}",
	"PODSPEC", "{containers: [{name: app, image: a}]}",
	"DEPLOYMENT", "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:",
	"RESOURCE", "apiVersion: example.com/v1\nkind: Shop\nmetadata: {name: s}\nspec:",
	"RELEASE", "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: r}\nspec:",
)

func parse(t *testing.T, text string) *document.Document {
	t.Helper()
	spans := document.Split(&source.File{Name: "f.yaml", Text: []byte(pieces.Replace(text))})
	doc, err := spans[0].Parse()
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func readObject(t *testing.T, text string) *manifest.Object {
	t.Helper()
	return manifest.Objects(parse(t, text), "")[0]
}

func readPod(t *testing.T, text string) (*model.Pod, *document.Draft) {
	t.Helper()
	object := readObject(t, text)
	draft := object.Doc.Draft()
	return object.Pods[0].Read(draft, nil), draft
}

// podWith returns a Pod whose container has some more fields.
func podWith(fields string) string {
	return "kind: Pod\nmetadata: {name: p}\nspec:\n  containers:\n  - {name: app, image: a, " + fields + "}\n"
}

func TestObjectsAndPodSpecsAreFoundWhereverTheyStand(t *testing.T) {
	for _, tt := range []struct{ text, want string }{
		{"DEPLOYMENT {template: {spec: PODSPEC}}", "Deployment[spec.template.spec]"},
		{"[{kind: Pod, spec: PODSPEC}, {a: b}]", "Pod[[0].spec]"},
		{"{kind: PodList, items: [{spec: PODSPEC}]}", "PodList[] Pod[items[0].spec]"},
		{"RESOURCE {a: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: PODSPEC}}", "Shop[] Pod[spec.a.spec]"},
		{"RESOURCE {containers: [{name: a}], workers: [PODSPEC]}", "Shop[spec spec.workers[0]]"},
		{"RESOURCE {metrics: {containers: [{name: a, usage: 1}]}}\nstatus: PODSPEC", "Shop[]"},
		{"RESOURCE {match: {containers: [{name: '*', image: a}]}}", "Shop[]"},
		{"{apiVersion: apps/v1, kind: Deploymnet, spec: PODSPEC}", "Deploymnet[]"},
		{"{kind: CustomResourceDefinition, spec: PODSPEC}", "CustomResourceDefinition[]"},
		{"{kind: 'ENC[AES256_GCM,data:x]', spec: PODSPEC}", ""},
	} {
		var got []string
		for _, object := range manifest.Objects(parse(t, tt.text), "") {
			var paths []document.Path
			for _, pod := range object.Pods {
				paths = append(paths, pod.Path)
			}
			got = append(got, fmt.Sprintf("%s%v", object.Kind, paths))
		}
		testkit.Equal(t, tt.text, tt.want, strings.Join(got, " "))
	}
}

func TestTheDefaultNamespaceStandsInForAnUnknownOne(t *testing.T) {
	for metadata, want := range map[string]string{"{}": "dev", "{namespace: '${NS}'}": "dev", "{namespace: prod}": "prod"} {
		testkit.Equal(t, metadata, want, manifest.Objects(parse(t, "kind: Pod\nmetadata: "+metadata), "dev")[0].Namespace)
	}
}

func TestTheOwnerIsTheControllerOrTheOnlyOwner(t *testing.T) {
	for _, tt := range []struct{ references, controller, owner string }{
		{"[{name: a}]", "", "a"},
		{"[{name: a}, {name: b}]", "", ""},
		{"[{name: a}, {name: b, controller: true}]", "b", "b"},
	} {
		object := readObject(t, "kind: Pod\nmetadata: {ownerReferences: "+tt.references+"}")
		testkit.Equal(t, "controller of "+tt.references, tt.controller, object.Controller().Name)
		testkit.Equal(t, "owner of "+tt.references, tt.owner, object.Owner().Name)
	}
}

func TestManagedByHelm(t *testing.T) {
	for metadata, want := range map[string]bool{
		"{labels: {app.kubernetes.io/managed-by: Helm}}":  true,
		"{annotations: {meta.helm.sh/release-name: web}}": true,
		"{labels: {app.kubernetes.io/managed-by: flux}}":  false,
	} {
		testkit.Equal(t, metadata, want, readObject(t, "kind: Pod\nmetadata: "+metadata).ManagedByHelm())
	}
}

func TestAPartIsToldFromAWhole(t *testing.T) {
	const imageless = "{selector: {}, template: {spec: {containers: [{name: app}]}}"
	for _, tt := range []struct{ text, want string }{
		{"DEPLOYMENT {selector: {}, template: {spec: PODSPEC}}", ""},
		{"DEPLOYMENT {template: {spec: PODSPEC}}", "it has no selector"},
		{"DEPLOYMENT " + imageless + "}", "a container has no image"},
		{"DEPLOYMENT " + imageless + ", triggers: [{imageChangeParams: {containerNames: [app]}}]}", ""},
		{"kind: Pod\nmetadata: {ownerReferences: []}\nspec: {containers: [{name: app}]}", ""},
		{"RESOURCE PODSPEC", "the controller of Shop completes it"},
		{"RELEASE {values: PODSPEC}", "it is in the values of a chart"},
	} {
		pod, _ := readPod(t, tt.text)
		reason := ""
		if pod.Part != nil {
			reason = pod.Part.Reason
		}
		testkit.Equal(t, tt.text, tt.want, reason)
		testkit.Equal(t, "the grace period is unknown", tt.want != "", pod.GraceSeconds == nil)
	}
}

func TestAPatchIsReadWithItsDirectives(t *testing.T) {
	object := readObject(t, `kind: Pod
metadata: {name: p}
spec:
  initContainers: [{name: proxy, livenessProbe: null}]
  containers: [{$patch: replace}, {name: gone, $patch: delete}, {name: app, image: a, readinessProbe: {$patch: delete}}]`)
	object.Patch = &model.PatchUse{Targets: []string{"other"}}
	pod := object.Pods[0].Read(nil, nil)
	testkit.Equal(t, "reason", "a kustomization lists it as a patch", pod.Part.Reason)
	testkit.Equal(t, "unknown", model.Unknowns{Name: true, PodLabels: true}, pod.Unknown)
	testkit.Equal(t, "containers", 2, len(pod.Containers))
	testkit.Equal(t, "proxy's role", engine.RoleSidecar, pod.Containers[0].Role)
	testkit.Equal(t, "proxy deletes", [3]bool{engine.Liveness: true}, pod.Containers[0].Part.Deletes)
	testkit.Equal(t, "app deletes", [3]bool{engine.Readiness: true}, pod.Containers[1].Part.Deletes)
}

func TestATemplateWithoutContainersStillHasItsLabels(t *testing.T) {
	pod := readObject(t, "DEPLOYMENT {template: {metadata: {labels: {a: b}}}}").BareTemplate().Read(nil, nil)
	testkit.Equal(t, "labels", map[string]string{"a": "b"}, pod.PodLabels)
	testkit.Equal(t, "reason", "it has no container", pod.Part.Reason)
	testkit.Equal(t, "with a container", true, readObject(t, podWith("")).BareTemplate() == nil)
}

func TestARunningPodIsReadWithItsState(t *testing.T) {
	pod, _ := readPod(t, `kind: Pod
metadata:
  annotations: {probesmith.dev/ignore: "a, b", probesmith.dev/lock: all}
spec:
  hostNetwork: true
  initContainers: [{name: init, image: a}, {name: proxy, image: a, restartPolicy: Always}]
  containers:
  - name: app
    image: a
    command: [run]
    args: [--fast]
    ports: [{name: web, containerPort: 80}]
    env: [{name: A, value: b}, {name: C, valueFrom: {}}]
  ephemeralContainers: [{name: debug, image: a}]
status: {phase: Running, podIP: 127.0.0.1, containerStatuses: [{name: app, restartCount: 4}]}`)
	var roles []engine.Role
	for _, c := range pod.Containers {
		roles = append(roles, c.Role)
	}
	testkit.Equal(t, "roles", []engine.Role{engine.RoleInit, engine.RoleSidecar, engine.RoleApp, engine.RoleEphemeral}, roles)
	testkit.Equal(t, "address", "127.0.0.1", pod.State.Address)
	testkit.Contains(t, fmt.Sprint(pod.Ignored), "a b")

	app := pod.Containers[2]
	testkit.Equal(t, "lock", "all", app.Lock)
	testkit.Equal(t, "host network", true, app.HostNetwork)
	testkit.Equal(t, "restarts", 4, app.Restarts)
	testkit.Equal(t, "arguments", []string{"run", "--fast"}, app.Arguments())
	testkit.Equal(t, "ports", []corev1.ContainerPort{{Name: "web", ContainerPort: 80}}, app.Ports)
	testkit.Equal(t, "variables", []corev1.EnvVar{{Name: "A", Value: "b"}, {Name: "C", ValueFrom: &corev1.EnvVarSource{}}}, app.Env())
}

func TestASiteKnowsWhereItsProbeIs(t *testing.T) {
	object := readObject(t, podWith("livenessProbe: PROBE"))
	pod := object.Pods[0].Read(nil, nil)
	c := pod.Containers[0]
	_, excerpt := c.Quote(engine.Liveness, "grpc.port", model.Value)
	testkit.Equal(t, "a value", "1", excerpt.Marked)
	_, excerpt = c.Quote(engine.Startup, "", model.Key)
	testkit.Equal(t, "an absent probe", "app", excerpt.Marked)
	testkit.Equal(t, "origin", 5, c.Origin(pod.Resolve()[0].After[engine.Liveness], engine.FieldPeriod).Line)
	testkit.Equal(t, "path", "spec.containers[name=app].livenessProbe", c.SetAt(engine.Liveness).Path)

	object.Pods[0].Top = &manifest.Top{Workload: model.Workload{Kind: "Deployment", Name: "web"}, SpecPath: "spec.template.spec"}
	want := model.SetAt{Kind: "Deployment", Name: "web", Path: "spec.template.spec.containers[name=app].livenessProbe"}
	testkit.Equal(t, "through its owner", want, c.SetAt(engine.Liveness))
}

// write applies a setting to a container, and returns the messages of any refusals.
func write(t *testing.T, c *model.Container, setting string) (refusals string) {
	t.Helper()
	p, errs := policy.FromFlags([]string{setting}, nil)
	if errs != nil {
		t.Fatal(errs)
	}
	steps := policy.Steps(policy.NewSet([]*policy.Policy{p}, "").Entries(), &c.Container)
	resolution := engine.Resolve(nil, &c.Container, steps...)
	for _, d := range c.Write(&resolution) {
		refusals += d.Message
	}
	return refusals
}

func TestWrite(t *testing.T) {
	for _, tt := range []struct{ before, setting, after, refusal string }{
		{"livenessProbe: PROBE", "liveness.periodSeconds=9", "livenessProbe: {grpc: {port: 1}, periodSeconds: 9}", ""},
		{"livenessProbe: PROBE, tty: true", "liveness.strategy=Remove", "tty: true", ""},
		{
			"livenessProbe: PROBE, tty: true", "startup={strategy: AddIfMissing, grpc: {port: 2}}",
			"livenessProbe: PROBE, startupProbe: {grpc: {port: 2}}, tty: true", "",
		},
		{
			"livenessProbe: {grpc: {port: $PORT}}", "liveness.grpc.port=2",
			"livenessProbe: {grpc: {port: $PORT}}", "grpc.port is a placeholder that is filled in later, so patch does not overwrite it",
		},
	} {
		pod, draft := readPod(t, podWith(tt.before))
		testkit.Equal(t, tt.setting, tt.refusal, write(t, pod.Containers[0], tt.setting))
		testkit.Equal(t, tt.setting, document.JSON(parse(t, podWith(tt.after)).Root), document.JSON(draft.Root()))
	}
}

func TestARepairChangesTheDraftOnlyOnceApplied(t *testing.T) {
	pod, draft := readPod(t, podWith(`livenessProbe: {grpc: {port: "1"}}`))
	repairs := pod.Containers[0].Repairs(engine.Liveness, func(engine.Code) bool { return true })
	testkit.Contains(t, document.JSON(draft.Root()), `{"port":"1"}`)
	repairs[0].Apply()
	testkit.Contains(t, document.JSON(draft.Root()), `{"port":1}`)
}

func TestRemarks(t *testing.T) {
	for _, tt := range []struct{ text, want string }{
		{podWith("livenessProbe: PROBE, lifecycle: {}"), ""},
		{podWith("livenesProbe: PROBE"), "unknown-field livenesProbe rejected=true"},
		{podWith("startupProbe: null"), "null-probe startupProbe rejected=false"},
		{podWith("") + "  readinessProbe: PROBE", "unknown-field readinessProbe rejected=true"},
		{"RESOURCE {readinessProbe: PROBE, containers: [{name: a, startupProbe: null}]}", ""},
		{
			"kind: Job\nmetadata: {annotations: {probesmith.dev/lock: all}}\nspec: {template: {spec: PODSPEC}}",
			"misplaced-lock probesmith.dev/lock rejected=false",
		},
	} {
		pod, _ := readPod(t, tt.text)
		got := ""
		for _, f := range pod.Remarks() {
			got += fmt.Sprint(f.Rule, " ", f.Excerpt.Marked, " rejected=", f.Rejected)
		}
		testkit.Equal(t, tt.text, tt.want, got)
	}
}

func TestAPolicysPlaceholdersAreNoFaults(t *testing.T) {
	const head = "apiVersion: probesmith.dev/v1alpha1\nkind: ProbePolicy\nmetadata: {name: p}\n"
	for period, want := range map[string]int{"5": 0, "0": 1, "'${PERIOD}'": 0} {
		object := readObject(t, head+"spec: {containers: [{name: a, livenessProbe: {periodSeconds: "+period+"}}]}")
		testkit.Equal(t, "is a policy", true, object.IsPolicy())
		testkit.Equal(t, "faults with a period of "+period, want, len(object.PolicyFaults()))
	}
}

func causesOf(unread []model.Unread) string {
	var codes []string
	for _, u := range unread {
		codes = append(codes, u.Cause.Code)
	}
	return strings.Join(codes, " ")
}

func TestWhatIsNotReadIsReportedWithItsCause(t *testing.T) {
	for _, tt := range []struct{ text, want string }{
		{podWith("livenessProbe: PROBE"), ""},
		{podWith("args: ['livenessProbe: {}']"), ""},
		{podWith("resources: {livenessProbe: PROBE}"), "misplaced-probe"},
		{podWith("livenessProbe: PROBE") + "spec: PODSPEC", "repeated-key"},
		{"{apiVersion: apps/v1, kind: Deploymnet, spec: {livenessProbe: PROBE}}", "unknown-kind"},
		{"{apiVersion: v1, kind: ConfigMap, data: {a: 'livenessProbe: {}'}}", "embedded-text"},
		{"{kind: cluster, livenessProbe: PROBE}", "no-kind"},
		{"RESOURCE {livenessProbe: PROBE}", ""},
		{"RESOURCE {livenessProbeTimeout: 5}", "resource-setting"},
		{"RESOURCE {jsonPatch: [{op: remove, path: /a/livenessProbe}]}", "patch"},
		{"RELEASE {values: {livenessProbe: PROBE, readinessProbe: PROBE}}", "helm-values"},
		{"RELEASE {}", "release"},
	} {
		_, unread := readObject(t, tt.text).Leftovers(nil, manifest.Known{})
		testkit.Equal(t, tt.text, tt.want, causesOf(unread))
	}
}

func TestADocumentWithNoKindIsReportedOnlyIfItHasSettings(t *testing.T) {
	for text, want := range map[string]string{
		"livenessProbe: PROBE":                       "no-kind",
		"{livenessProbe: PROBE, sops: {mac: x}}":     "encrypted",
		"[{op: remove, path: /a/livenessProbe}]":     "patch",
		"a: 'livenessProbe: {}'":                     "embedded-text",
		"{openapi: 3.0.0, livenessProbe: PROBE}":     "",
		"livenessProbe: {periodSeconds: The period}": "",
	} {
		testkit.Equal(t, text, want, causesOf(manifest.UnreadWithoutKind(parse(t, text))))
	}
}

func TestStanzasInAResourceAreGroupedIntoContainers(t *testing.T) {
	object := readObject(t, `RESOURCE
  web: {livenessProbe: PROBE, readinessProbe: PROBE, customLivenessProbe: PROBE}
  workers: [{name: mail, startupProbe: PROBE}]
  known: {livenessProbe: PROBE}`)
	draft := object.Doc.Draft()
	pod, _ := object.Leftovers(draft, manifest.Known{Covers: func(path string) bool { return path == "spec.known.livenessProbe" }})
	var got []string
	for _, c := range pod.Containers {
		for _, k := range engine.Kinds() {
			if c.Probes[k] != nil {
				got = append(got, fmt.Sprint(c.Name, " ", c.SetAt(k).Path, " line ", c.Position(k, "").Line))
			}
		}
	}
	want := []string{
		"spec.web spec.web.livenessProbe line 5",
		"spec.web spec.web.readinessProbe line 5",
		"spec.web spec.web.customLivenessProbe line 5",
		"mail spec.workers[0].startupProbe line 6",
	}
	testkit.Equal(t, "probes", want, got)
	testkit.Equal(t, "containers", 3, len(pod.Containers))

	testkit.Equal(t, "refusals", "", write(t, pod.Containers[1], "liveness.periodSeconds=9"))
	testkit.Equal(t, "its stanza", "9", document.TextAt(draft.Root(), "spec", "web", "customLivenessProbe", "periodSeconds"))
	testkit.Equal(t, "its neighbour", "5", document.TextAt(draft.Root(), "spec", "web", "livenessProbe", "periodSeconds"))
}

func TestAChartsValuesGetTheBenefitOfTheDoubt(t *testing.T) {
	pod, _ := readObject(t, `RELEASE
  values:
    livenessProbe: {periodSeconds: "5", httpGet: {scheme: http}}
    readinessProbe: {periodSeconds: 5, enabled: false}`).Leftovers(nil, manifest.Known{})
	c := pod.Containers[0]
	testkit.Equal(t, "faults", 0, len(pod.Resolve()[0].After[engine.Liveness].Faults()))

	f := model.Finding{Rejected: true}
	testkit.Equal(t, "a finding on a probe that is on is kept", true, c.AdaptFinding(engine.Liveness, &f))
	testkit.Equal(t, "rejected", false, f.Rejected)
	testkit.Equal(t, "a finding on a probe that is off is kept", false, c.AdaptFinding(engine.Readiness, &f))
}

func TestAPodMayHaveOnlySoManyContainers(t *testing.T) {
	testkit.Equal(t, "one container", nil, readObject(t, podWith("")).CheckLimits())
	many := readObject(t, "kind: Pod\nspec: {containers: [&c {name: a}"+strings.Repeat(", *c", 25_000)+"]}")
	testkit.Equal(t, "too many", "f.yaml:2:8: the pod has more than the limit of 25,000 containers", fmt.Sprint(many.CheckLimits()))
}
