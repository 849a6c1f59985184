package admission_test

import (
	"encoding/json"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

const addReadiness = "readiness.strategy=AddIfMissing readiness.grpc.port=1"

// admitted returns a pod as the webhook would leave it.
func admitted(t *testing.T, liveness string, policies *policy.Set) *corev1.Pod {
	pod := podOf(t, "", liveness, "")
	decisions, trace := admission.Admit(admission.Read(pod), policies, &model.Subject{})
	for _, k := range engine.Kinds() {
		*k.In(&pod.Spec.Containers[0]) = decisions[0].After[k].Effective()
	}
	text, _ := json.Marshal(trace)
	pod.Annotations = map[string]string{admission.TraceAnnotation: string(text)}
	return pod
}

func TestOnceItsPolicyIsDeletedAPodWantsItsOriginalBack(t *testing.T) {
	const original = "{httpGet: {port: web, httpHeaders: [{name: Authorization, value: hunter2}]}, periodSeconds: 7}"
	for settings, want := range map[string]struct {
		change        string
		hasNewHandler bool
	}{
		"liveness.timeoutSeconds=5":                      {"liveness: timeoutSeconds 5 -> 1", false},
		"liveness.tcpSocket.port=81":                     {"liveness: tcpSocket -> httpGet", true},
		"liveness.strategy=Remove":                       {"liveness: ", true},
		"liveness.strategy=Replace liveness.grpc.port=1": {"periodSeconds 10 -> 7", true},

		addReadiness: {"readiness: ", false},
	} {
		policies := policyOf(t, strings.Fields(settings)...)
		pod := admitted(t, original, policies)
		trace := pod.Annotations[admission.TraceAnnotation]
		testkit.Equal(t, settings+": the trace has a secret", false, strings.Contains(trace, "hunter2"))
		testkit.Equal(t, settings+": stale with the policy", 0, len(admission.Judge(admission.Read(pod), policies, &model.Subject{}).Stale))

		stale := admission.Judge(admission.Read(pod), policy.NewSet(nil, ""), &model.Subject{}).Stale
		if len(stale) != 1 {
			t.Fatalf("%s: %d probes are stale without the policy", settings, len(stale))
		}
		testkit.Contains(t, stale[0].String(), want.change)
		testkit.Equal(t, settings+": a new handler", want.hasNewHandler, stale[0].HasNewHandler())
		testkit.Equal(t, settings+": the cause", admission.TraceOf(admission.Read(pod)).Policies[0], stale[0].Cause())
	}
}

func TestATraceThatCannotBeReadIsNone(t *testing.T) {
	for _, text := range []string{"", "{", `{"version": 2, "policies": ["a"]}`} {
		pod := admission.Pod{Annotations: map[string]string{admission.TraceAnnotation: text}}
		testkit.Equal(t, text, nil, admission.TraceOf(pod))
	}
}

func TestAProbeThatAMeshRewroteFirstIsSkipped(t *testing.T) {
	pod := podOf(t, "", "{httpGet: {path: /app-health/app/livez, port: 15020}}", "")
	policies := policyOf(t, strings.Fields("liveness.timeoutSeconds=5 "+addReadiness)...)
	decisions, trace := admission.Admit(admission.Read(pod), policies, &model.Subject{})
	testkit.Equal(t, "the reason", "RewrittenByMesh", decisions[0].Skips[0].Reason)
	testkit.Equal(t, "liveness is changed", false, decisions[0].Changed(engine.Liveness))
	testkit.Equal(t, "readiness is changed", true, decisions[0].Changed(engine.Readiness))
	testkit.Equal(t, "the trace", &admission.ProbeTrace{Rewritten: true}, trace.Probe("app", engine.Liveness))
}

func TestAVerdictKnowsWhichFieldsThePoliciesDecide(t *testing.T) {
	for settings, setsPeriod := range map[string]bool{
		"liveness.timeoutSeconds=5":                      false,
		"liveness.periodSeconds=5":                       true,
		"liveness.strategy=Replace liveness.grpc.port=1": true,
	} {
		pod := admission.Read(podOf(t, "", "{tcpSocket: {port: 80}}", ""))
		verdict := admission.Judge(pod, policyOf(t, strings.Fields(settings)...), &model.Subject{})
		testkit.Equal(t, settings, setsPeriod, verdict.Sets(0, engine.Liveness, engine.FieldPeriod))
	}
}
