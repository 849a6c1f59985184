package diagnose_test

import (
	"strings"
	"testing"
	"time"

	"github.com/probesmith/probesmith/internal/command/diagnose"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline/apply"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

// checkRemedies applies them to the dump that they are for, and returns the workloads whose probes they change.
func checkRemedies(t *testing.T, dump, policies string) map[string]bool {
	t.Helper()
	applier := pipelinetest.Policies(t, policies)
	visited, err := apply.Visit(load(t, dump), applier, "", func(pod *model.Pod, all []engine.Resolution) string {
		changed := ""
		for _, r := range all {
			for _, k := range engine.Kinds() {
				if r.Changed(k) {
					changed = pod.Name
					checkLooser(t, &r, k)
				}
			}
		}
		return changed
	})
	if err != nil || len(visited.Findings) > 0 {
		t.Fatal(err, pipelinetest.Findings(visited.Findings))
	}
	changed := map[string]bool{}
	for _, name := range visited.Results {
		changed[name] = true
	}
	delete(changed, "")
	return changed
}

func checkLooser(t *testing.T, r *engine.Resolution, k engine.Kind) {
	t.Helper()
	before := r.Before[k]
	if before == nil {
		before = r.Before[engine.Liveness]
	}
	was, _ := before.Schedule()
	now, _ := r.After[k].Schedule()
	if now.SafeStart() < was.SafeStart() || now.Timeout < was.Timeout || !engine.EqualActions(before.Actions, r.After[k].Actions) {
		t.Errorf("the %s probe is tighter, or has a handler of its own: %+v, and before %+v", k, now, was)
	}
}

func TestRemediesLoosenOnlyTheWorkloadsInTrouble(t *testing.T) {
	dump := recorded(t, "late")
	observed := observe(t, dump)
	policies, _ := diagnose.Diagnose(observed, observed.Newest, time.Hour).Policies()
	want := map[string]bool{}
	for name, cause := range testkit.PlantedCauses(t) {
		if strings.HasPrefix(cause, "killed-while-starting") || strings.HasPrefix(cause, "slow-answers") {
			want[name] = true
		}
	}
	testkit.Equal(t, "changed workloads", want, checkRemedies(t, dump, policies))
	testkit.Contains(t, policies, `#   - {name: "app", livenessProbe: {httpGet: {scheme: HTTP}}}`,
		`#   - {name: "app", livenessProbe: {tcpSocket: {port: 8080}}}`, `#   - {name: "app", readinessProbe: {httpGet: {port: 8080}}}`)
}

func TestEachScenesRemedyIsValid(t *testing.T) {
	for name, scene := range scenes {
		if policies, count := diagnoseAt(t, 200, scene.dump).Policies(); count > 0 {
			testkit.Equal(t, name, 1, len(checkRemedies(t, scene.dump, policies)))
		}
	}
}

func TestARemedyKeepsToALock(t *testing.T) {
	dump := killedAtStart(pod{metadata: "annotations: {probesmith.dev/lock: handlers}"}, refused)
	policies, _ := diagnoseAt(t, 200, dump).Policies()
	testkit.Contains(t, policies, "livenessProbe: {atLeast: {initialDelaySeconds: 300}}")
	checkRemedies(t, dump, policies)

	policies, count := diagnoseAt(t, 200, strings.Replace(dump, "lock: handlers", "lock: all", 1)).Policies()
	testkit.Equal(t, "policies", 0, count)
	testkit.Contains(t, policies, "probesmith.dev/lock")
}

// The second remedy replaces the first in the cluster, so it must still add the startup probe.
func TestASecondRemedyKeepsWhatTheFirstHasAdded(t *testing.T) {
	template := killedAtStart(pod{}, refused)
	first, _ := diagnoseAt(t, 200, template).Policies()
	admitted := pod{
		metadata: `annotations: {probesmith.dev/trace: '{"version": 1, "containers": {"app": {"startup":
    {"setBy": {"handler": "ProbePolicy/first", "failureThreshold": "ProbePolicy/first"}}}}}'}`,
		probes: liveness + "startupProbe: {httpGet: {path: /live, port: 8080}, failureThreshold: 31}",
		status: looping(1, 306, 0),
	}
	second, _ := diagnoseAt(t, 400, admitted.String(), failed("Startup", refused, 5, 305),
		strings.Replace(killed(306), "liveness", "startup", 1)).Policies()
	_, name, _ := strings.Cut(first, "  name: ")
	name, _, _ = strings.Cut(name, "\n")
	testkit.Contains(t, second, "name: "+name, "ProbePolicy", "priority: 1000", "AddIfMissing, from: livenessProbe, budgetSeconds: 915")
	testkit.Equal(t, "workloads", 1, len(checkRemedies(t, template, second)))
}

func TestAProbesOutputStaysTextAndKeepsItsSecrets(t *testing.T) {
	const output = "login hunter2 \x1b[2J\u2028kind: Secret\n---\nkind: Secret\u0085a: b `rm -rf`"
	probes := "env: [{name: DB_PASSWORD, value: hunter2}], " + execProbe
	dump := killedAtStart(pod{probes: probes}, output)
	result := diagnoseAt(t, 200, dump)
	policies, _ := result.Policies()
	checkRemedies(t, dump, policies)
	var printed strings.Builder
	printed.WriteString(policies)
	for _, err := range []error{result.Text(&printed), result.Fleet(&printed), result.JSON(&printed)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	testkit.Contains(t, printed.String(), "login ***")
	for _, bad := range []string{"hunter2", "\x1b", "\u2028", "\nkind: Secret"} {
		testkit.Equal(t, "it has "+bad, false, strings.Contains(printed.String(), bad))
	}
}
