package policy_test

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

const oneEntry = "containers: [{name: app, livenessProbe: {periodSeconds: 1}}]"

var web = model.Workload{Kind: "Deployment", Namespace: "dev", Name: "web"}

func readSet(t *testing.T, text string) *policy.Set {
	t.Helper()
	policies, errs := read(t, text)
	if errs != nil {
		t.Fatal(errs)
	}
	return policy.NewSet(policies, "")
}

// withTarget returns a set of one policy, which is for the cluster if the target selects namespaces.
func withTarget(t *testing.T, target string) *policy.Set {
	t.Helper()
	text := head + "spec: {target: " + target + ", " + oneEntry + "}"
	if strings.Contains(target, "namespaceSelector") {
		text = strings.Replace(text, "ProbePolicy", "ClusterProbePolicy", 1)
	}
	return readSet(t, text)
}

func parseValue(t *testing.T, text string) *document.Node {
	t.Helper()
	node, err := document.ParseValue(text)
	if err != nil {
		t.Fatal(err)
	}
	return node
}

func withLiveness(t *testing.T, text string) *engine.Container {
	t.Helper()
	container := &engine.Container{Name: "app"}
	container.Probes[engine.Liveness] = probeyaml.Reader{}.Read(parseValue(t, text))
	return container
}

func TestSelectSaysWhatItWouldHaveToKnow(t *testing.T) {
	for _, tt := range []struct {
		target   string
		selected bool
		needs    model.Unknowns
	}{
		{"{kinds: [Job]}", false, model.Unknowns{}},
		{"{names: [other]}", true, model.Unknowns{Name: true}},
		{"{excludeNames: [web]}", true, model.Unknowns{Name: true}},
		{"{selector: {matchLabels: {app: web}}}", true, model.Unknowns{}},
		{"{selector: {matchLabels: {app: db, tier: gold}}}", false, model.Unknowns{}},
		{"{selector: {matchLabels: {tier: gold}}}", true, model.Unknowns{PodLabels: true}},
		{"{namespaceSelector: {matchLabels: {tier: gold}}}", true, model.Unknowns{NamespaceLabels: true}},
		{"{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: prod}}}", false, model.Unknowns{}},
	} {
		set := withTarget(t, tt.target)
		selection := set.Select(&model.Subject{
			Workload:  web,
			PodLabels: map[string]string{"app": "web"},
			Unknown:   model.Unknowns{Name: true, PodLabels: true, NamespaceLabels: true},
		})
		testkit.Equal(t, tt.target, tt.selected, len(selection.Entries) == 1)
		testkit.Equal(t, tt.target, tt.needs, selection.Needs[set.Entries()[0].Policy])
	}
}

func TestAResourceIsReachedOnlyByName(t *testing.T) {
	resource := model.Workload{Kind: "Kafka", Name: "events"}
	owned := &model.Subject{Workload: web, OwnedBy: []model.Workload{resource}}
	for target, want := range map[string]int{"{kinds: [Kafka], names: [events]}": 1, "{names: [events]}": 0} {
		set := withTarget(t, target)
		testkit.Equal(t, target, want, len(set.For(owned)))
		testkit.Equal(t, target+" names resources", want == 1, set.NamesResources())
	}

	set := readSet(t, head+"spec: {containers: [{name: '*', livenessProbe: {periodSeconds: 1}}]}")
	selection := set.Select(&model.Subject{Workload: web, Resource: resource})
	testkit.Equal(t, "entries", 0, len(selection.Entries))
	testkit.Equal(t, "passed over", 1, len(selection.PassedOver))
}

func TestExcludeNamesWinsOverNames(t *testing.T) {
	owned := &model.Subject{Workload: web, OwnedBy: []model.Workload{{Kind: "Kafka", Name: "events"}}}
	for target, want := range map[string]int{
		"{excludeNames: []}":                       1,
		"{excludeNames: [db, 'web-*']}":            1,
		"{excludeNames: [db, 'w*']}":               0,
		"{names: [web], excludeNames: [web]}":      0,
		"{excludeNames: [events]}":                 1,
		"{kinds: [Kafka], excludeNames: [events]}": 0,
		"{kinds: [Kafka], excludeNames: [web]}":    0,
	} {
		set := withTarget(t, target)
		testkit.Equal(t, target+" in a file", want, len(set.For(owned)))
		inCluster := v1alpha1.ProbePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: "dev", Name: "p"}, Spec: set.Entries()[0].Policy.Spec}
		testkit.Equal(t, target+" in a cluster", want, len(policy.NewStored(nil, []v1alpha1.ProbePolicy{inCluster}).For(owned)))
	}
	_, errs := read(t, head+"spec: {target: {excludeNames: ['[web']}, "+oneEntry+"}")
	testkit.Contains(t, fmt.Sprint(errs), `"[web" is not a valid pattern`)
}

func TestMissesNamesTheCondition(t *testing.T) {
	for target, want := range map[string]string{
		"{kinds: [Job]}":                             "target.kinds does not have Deployment",
		"{names: ['db-*']}":                          "target.names does not have web",
		"{excludeNames: ['w*']}":                     "target.excludeNames has web",
		"{selector: {matchLabels: {a: b}}}":          "its pod's labels",
		"{namespaceSelector: {matchLabels: {a: b}}}": "its namespace does not match",
	} {
		testkit.Contains(t, withTarget(t, target).Entries()[0].Misses(web), want)
	}
}

func TestAbsentNamesAreThoseThatAnotherNameWouldHide(t *testing.T) {
	for names, want := range map[string]string{"[web, wbe, 'x*']": "wbe at p.yaml:4:30", "[a, b]": "", "[web]": ""} {
		got := ""
		for _, absent := range withTarget(t, "{names: "+names+"}").AbsentNames([]string{"db", "web"}) {
			got += fmt.Sprint(absent.Name, " at ", absent.Position)
		}
		testkit.Equal(t, names, want, got)
	}
}

func TestLiterallyMatchesOnlyTheName(t *testing.T) {
	p, errs := policy.FromFlags([]string{"liveness.periodSeconds=1"}, []string{policy.Literally("a[*]")})
	if errs != nil {
		t.Fatal(errs)
	}
	entry := policy.NewSet([]*policy.Policy{p}, "").Entries()[0]
	testkit.Equal(t, "the name", true, entry.Selects(&engine.Container{Name: "a[*]"}))
	testkit.Equal(t, "what the pattern matches", false, entry.Selects(&engine.Container{Name: "a*"}))
}

func TestUsageFindsOverridesThatReachNothing(t *testing.T) {
	set := readSet(t, head+`spec:
  containers:
  - name: app
    livenessProbe: {periodSeconds: 1}
    readinessProbe: {periodSeconds: 1}
  - name: absent
    livenessProbe: {periodSeconds: 1}`)
	container := withLiveness(t, "grpc: {port: 1}")
	steps := policy.Steps(set.Entries(), container)
	resolution := engine.Resolve(engine.Kubernetes(), container, steps...)
	usage := policy.NewUsage(set)
	usage.Note(steps, resolution.Missed)

	entries, missed := usage.Unused()
	if len(entries) != 1 || len(missed) != 1 {
		t.Fatalf("unused: %d entries and %d steps", len(entries), len(missed))
	}
	testkit.Equal(t, "the unused entry", "p.yaml:9:5", entries[0].Position().String())
	testkit.Equal(t, "the step that found no probe", engine.Readiness, missed[0].Kind)
	testkit.Equal(t, "the other step", true, usage.Hit(steps[0]))
	from := resolution.After[engine.Liveness].Source(engine.FieldPeriod)
	testkit.Equal(t, "where the period is set", "p.yaml:7:21", set.Position(from).String())
}

func TestARefusedStepIsSkippedOnlyIfItMayBe(t *testing.T) {
	set := readSet(t, head+`spec:
  containers:
  - {name: app, livenessProbe: {grpc: {service: a}}}
  - {name: app, livenessProbe: {periodSeconds: 70}}`)
	container := withLiveness(t, "exec: {command: [check]}") // no port for grpc to take over
	steps := policy.Steps(set.Entries(), container)

	resolution, skipped := policy.ResolveSkipping(engine.Kubernetes(), container, steps, func(*engine.Step) bool { return true })
	testkit.Equal(t, "skipped", 1, len(skipped))
	testkit.Equal(t, "diagnostics", 0, len(resolution.Diagnostics))
	testkit.Equal(t, "period", 70, resolution.After[engine.Liveness].Effective().PeriodSeconds)

	resolution, skipped = policy.ResolveSkipping(engine.Kubernetes(), container, steps, func(*engine.Step) bool { return false })
	testkit.Equal(t, "skipped", 0, len(skipped))
	testkit.Equal(t, "diagnostics", 1, len(resolution.Diagnostics))
}

func stored(t *testing.T, namespace, name, spec string) v1alpha1.ProbePolicy {
	t.Helper()
	p := v1alpha1.ProbePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Generation: 1}}
	if err := yaml.UnmarshalStrict([]byte(spec), &p.Spec); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAStoredPolicyWithAFaultIsSetAside(t *testing.T) {
	policies := []v1alpha1.ProbePolicy{
		stored(t, "dev", "good", oneEntry),
		stored(t, "dev", "host", "containers: [{name: app, livenessProbe: {tcpSocket: {host: db}}}]"),
		stored(t, "dev", "empty", "target: {kinds: [], names: []}\n"+oneEntry),
	}
	want := map[string]string{
		"ProbePolicy/host":  "in a cluster a policy may clear host, but not set it",
		"ProbePolicy/empty": "spec.target.kinds: kinds is an empty list, which could mean all or none",
	}
	for range 50 { // of two faults, the same one is first each time
		cluster := policy.NewStored(nil, policies)
		got := map[string]string{}
		for p, fault := range cluster.Faults {
			got[p.ID()] = fault
		}
		testkit.Equal(t, "faults", want, got)
		testkit.Equal(t, "entries that apply", 1, len(cluster.Entries()))
	}
}

func TestTheDigestFollowsOnlyItsOwnNamespace(t *testing.T) {
	policies := []v1alpha1.ProbePolicy{stored(t, "dev", "p", oneEntry), stored(t, "prod", "p", oneEntry)}
	before := policy.NewStored(nil, policies)
	policies[0].Generation++
	after := policy.NewStored(nil, policies)
	testkit.Equal(t, "dev changes", true, before.Digest("dev") != after.Digest("dev"))
	testkit.Equal(t, "prod", before.Digest("prod"), after.Digest("prod"))
	testkit.Equal(t, "several namespaces", true, after.HasSeveralNamespaces())
}

func TestAGivenPolicyReplacesTheStoredOneOfItsName(t *testing.T) {
	cluster := policy.NewStored(nil, []v1alpha1.ProbePolicy{stored(t, "dev", "p", oneEntry), stored(t, "dev", "q", oneEntry)})
	var got []string
	for _, entry := range cluster.With(withTarget(t, "{}")).Entries() {
		got = append(got, fmt.Sprint(entry.Policy.Name, " stored=", entry.Policy.IsStored()))
	}
	testkit.Equal(t, "policies", []string{"p stored=false", "q stored=true"}, got)
}

func TestACopyIsLocatedByPaths(t *testing.T) {
	_, errs := policy.DecodeCopy(parseValue(t, head+"spec: {priority: 0.5, "+oneEntry+"}"))
	want := "ProbePolicy/p spec.priority: priority is 0.5, and must be a whole number up to 2147483647"
	testkit.Equal(t, "errors", want, describe(errs))
}
