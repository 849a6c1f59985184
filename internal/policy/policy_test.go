package policy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

const head = "apiVersion: probesmith.dev/v1alpha1\nkind: ProbePolicy\nmetadata: {name: p}\n"

func read(t *testing.T, text string) ([]*policy.Policy, []error) {
	t.Helper()
	file, err := source.New("p.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return policy.Read(file)
}

func describe(errs []error) string {
	var lines []string
	for _, err := range errs {
		lines = append(lines, strings.TrimSuffix(err.Error()+" / "+model.FindingFromError(err).Hint, " / "))
	}
	return strings.Join(lines, "\n")
}

func TestBadOverrides(t *testing.T) {
	for rule, want := range testkit.BadOverrides {
		_, errs := read(t, head+"spec:\n  containers:\n  - name: app\n    livenessProbe: "+rule+"\n")
		if got := describe(errs); len(errs) != 1 || !strings.Contains(got, want) {
			t.Errorf("%s:\n got %s\nwant %s", rule, got, want)
		}
	}
}

func TestEveryFaultIsReportedInOrder(t *testing.T) {
	_, errs := read(t, head+`spec:
  priority: high
  target:
    names: ["[web"]
    namespaceSelector: {}
    selector: {matchExpressions: [{key: a, operator: Is}]}
  containers:
    - name: app
      livenesProbe: {}
    - readinessProbe: {terminationGracePeriodSeconds: 5}
---
apiVersion: probesmith.dev/v1
kind: ClusterProbePolicy
spec: {containers: []}
---
kind: Deployment
`)
	var got []string
	for _, err := range errs {
		got = append(got, fmt.Sprintf("%.40s", err))
	}
	want := []string{
		"p.yaml:5:13: priority is a string, and m", `p.yaml:7:13: "[web" is not a valid patte`,
		"p.yaml:8:5: a ProbePolicy applies to its", "p.yaml:9:54: invalid selector: Invalid v",
		`p.yaml:12:7: containers[0] has no field `, "p.yaml:13:7: a name is needed here",
		"p.yaml:13:55: terminationGracePeriodSeco", "p.yaml:15:1: a policy needs metadata.nam",
		`p.yaml:15:13: apiVersion is "probesmith.`, "p.yaml:17:1: a ClusterProbePolicy needs ",
		"p.yaml:17:8: a policy needs at least one", `p.yaml:19:7: kind is "Deployment", and m`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestSetBuildsTheSamePolicyAsAFile(t *testing.T) {
	fromFile, errs := read(t, head+`spec:
  containers:
  - name: "web-*"
    livenessProbe:
      httpGet: {path: "/a #b=c", port: http, host: "", httpHeaders: [{name: A, value: b}]}
      atLeast: {timeoutSeconds: 5}
    readinessProbe: {exec: {command: ["/opt/my app/check", "5"]}, initialDelaySeconds: 0}
    startupProbe: {from: livenessProbe, $patch: replace}`)
	fromFlags, flagErrs := policy.FromFlags([]string{
		"liveness.httpGet.path=/a #b=c",
		"livenessProbe.httpGet.port=http",
		"liveness.httpGet.host=",
		"liveness.httpGet.httpHeaders=[{name: A, value: b}]",
		"liveness.atLeast.timeoutSeconds=5",
		"readiness.exec.command=[/opt/my app/check, 5]",
		"readiness.initialDelaySeconds=0",
		"startup.from=liveness",
		"startup.$patch=replace",
	}, []string{"web-*"})
	if errs != nil || flagErrs != nil {
		t.Fatal(errs, flagErrs)
	}
	if diff := cmp.Diff(fromFile[0].Spec, fromFlags.Spec); diff != "" {
		t.Errorf("(-file +flags):\n%s", diff)
	}
}

func TestBadSetNamesTheFlag(t *testing.T) {
	for settings, want := range map[string]string{
		"timeoutSeconds=5":                              "--set timeoutSeconds: expected PROBE.FIELD=VALUE",
		"liveness.timeoutSeconds":                       "expected PROBE.FIELD=VALUE",
		"liveness.timeoutSeconds=":                      "--set liveness.timeoutSeconds: the value is missing",
		"liveness.exec.command=[a":                      "--set liveness.exec.command: invalid YAML",
		"liveness.grpc.port=1 liveness.grpc={}":         "--set liveness.grpc: this flag would undo an earlier --set",
		"liveness.grpc.port=1 liveness.periodSeconds=0": "--set liveness.periodSeconds: periodSeconds is 0",
		"readiness.timeout=1":                           `--set readiness.timeout: a probe has no field "timeout" / did you mean`,
	} {
		_, errs := policy.FromFlags(strings.Fields(settings), []string{"a", "b"})
		if got := describe(errs); len(errs) != 1 || !strings.Contains(got, want) {
			t.Errorf("%s:\n got %s\nwant %s", settings, got, want)
		}
	}
}

func TestOrderAndTargets(t *testing.T) {
	var text string
	for _, p := range [][3]string{
		{"ProbePolicy", "{name: b}", ""},
		{"ProbePolicy", "{name: first}", "priority: -1,"},
		{"ProbePolicy", "{name: a}", ""},
		{"ClusterProbePolicy", "{name: all}", "priority: 9, target: {namespaceSelector: {}},"},
		{"ClusterProbePolicy", "{name: gold}", "target: {namespaceSelector: {matchLabels: {tier: gold}}},"},
		{"ClusterProbePolicy", "{name: named}", "target: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: prod}}},"},
		{"ProbePolicy", "{name: prod, namespace: prod}", ""},
		{"ProbePolicy", "{name: web}", "target: {kinds: [Deployment], names: [x, 'web-*'], selector: {matchLabels: {app: web}}},"},
	} {
		const containers = "[{name: 'a*', livenessProbe: {periodSeconds: 1}}]"
		text += fmt.Sprintf("---\n{apiVersion: probesmith.dev/v1alpha1, kind: %s, metadata: %s, spec: {%s containers: %s}}\n",
			p[0], p[1], p[2], containers)
	}
	policies, errs := read(t, text)
	if errs != nil {
		t.Fatal(errs)
	}
	web := map[string]string{"app": "web"}
	for _, tt := range []struct {
		subject          model.Subject
		defaultNamespace string
		want             string
	}{
		{
			model.Subject{
				Workload:  model.Workload{Kind: "Deployment", Name: "web-1"},
				PodLabels: web,
				Unknown:   model.Unknowns{NamespaceLabels: true},
			},
			"",
			"gold named all first a b prod web",
		},
		{
			model.Subject{Workload: model.Workload{Kind: "StatefulSet", Namespace: "prod", Name: "web-1"}, PodLabels: web},
			"",
			"named all first a b prod",
		},
		{
			model.Subject{
				Workload:        model.Workload{Kind: "Deployment", Namespace: "dev", Name: "web-1"},
				NamespaceLabels: map[string]string{"tier": "gold"},
			},
			"",
			"gold all first a b",
		},
		{model.Subject{Workload: model.Workload{Kind: "Deployment", Namespace: "dev", Name: "x"}, PodLabels: web}, "prod", "all"},
	} {
		entries := policy.NewSet(policies, tt.defaultNamespace).For(&tt.subject)
		var got []string
		for _, step := range policy.Steps(entries, &engine.Container{Name: "app"}) {
			got = append(got, step.Name)
		}
		if strings.Join(got, " ") != tt.want {
			t.Errorf("%v: got %q, want %q", tt.subject, got, tt.want)
		}
		otherName := policy.Steps(entries, &engine.Container{Name: "other"})
		initContainer := policy.Steps(entries, &engine.Container{Name: "app", Role: engine.RoleInit})
		if otherName != nil || initContainer != nil {
			t.Errorf("%v: selects too much", tt.subject)
		}
	}
}
