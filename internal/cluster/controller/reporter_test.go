package controller

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/testkit"
)

var slow = livenessPolicy("slow", "timeoutSeconds: 5")

func TestEachPodIsCurrentStaleOrSkipped(t *testing.T) {
	f := newFixture(t, webhookConfiguration, slow,
		readyPod("name: current", 5),
		readyPod("name: stale-a", 1),
		readyPod("name: stale-b", 1),
		readyPod("name: exempt, labels: {exempt: a}", 1),
		readyPod("name: leaving, deletionTimestamp: '2020-01-01T00:00:00Z', finalizers: [a]", 1),
		readyPod("name: ended", 1)+"  phase: Succeeded\n",
	)
	f.report()
	testkit.Equal(t, "the status", "1 2 1 InForce Excluded NoneUnhealthy", f.summary("slow"))
	want := []v1alpha1.SkipReason{{Reason: "Excluded", Pods: 1, Message: "Pod/shop/exempt: the webhook's selectors exclude these pods"}}
	testkit.Equal(t, "why", want, f.status("slow").SkipReasons)
}

func TestWhatHasNoEffectIsReportedOnce(t *testing.T) {
	f := newFixture(t, webhookConfiguration, readyPod("name: web", 3),
		livenessPolicy("a-shadowed", "timeoutSeconds: 2"),
		livenessPolicy("b-wins", "timeoutSeconds: 3"),
		livenessPolicy("c-refused", "tcpSocket: {port: nowhere}"),
		livenessPolicy("d-invalid", "periodSeconds: 0"),
		policyWith("e-no-probe", "containers: [{name: app, startupProbe: {periodSeconds: 2}}]"),
	)
	recorded := f.report()
	for name, want := range map[string]string{
		"a-shadowed": "1 0 0 InForce Shadowed NoneUnhealthy",
		"b-wins":     "1 0 0 InForce Applied NoneUnhealthy",
		"c-refused":  "0 0 1 InForce Refused NoneUnhealthy",
		"d-invalid":  "0 0 0 Invalid Invalid NoneUnhealthy",
		"e-no-probe": "1 0 0 InForce Unmatched NoneUnhealthy",
	} {
		testkit.Equal(t, name, want, f.summary(name))
	}
	testkit.Equal(t, "events", 4, len(recorded))
	testkit.Contains(t, strings.Join(recorded, "\n"), "ProbePolicy/b-wins overrides the timeoutSeconds", "finds no probe to change")

	f.create(readyPod("name: web-2", 3))
	testkit.Equal(t, "events, when only the counts change", nil, f.report())
}

func TestAProblemIsKnownAgainThoughItsMessageWasCut(t *testing.T) {
	long := policyWith("long", "containers: [{name: app, livenessProbe: {tcpSocket: {port: nowhere}}}]")
	f := newFixture(t, webhookConfiguration, long, readyPod("name: "+strings.Repeat("a", 1000), 1))
	testkit.Equal(t, "events", 1, len(f.report()))
	f.create(readyPod("name: b", 1))
	testkit.Equal(t, "events, when only the counts change", nil, f.report())
}

var halfMatched = policyWith("half", `containers: [
	{name: app, livenessProbe: {timeoutSeconds: 5}},
	{name: absent, livenessProbe: {timeoutSeconds: 5}}]`)

func TestANewLeaderNeitherRepeatsNorWithdrawsAProblem(t *testing.T) {
	f := newFixture(t, webhookConfiguration, halfMatched, readyPod("name: web", 5))
	testkit.Equal(t, "events", 1, len(f.report()))
	f.elect(f.Client)
	f.create(readyPod("name: web-2", 5))
	testkit.Equal(t, "events of the new leader", nil, f.report())
	testkit.Equal(t, "the status", "2 0 0 InForce Unmatched NoneUnhealthy", f.summary("half"))

	f.create(readyPod("name: exempt, labels: {exempt: a}", 5))
	testkit.Equal(t, "a later problem", []string{"Excluded Pod/shop/exempt: the webhook's selectors exclude these pods"}, f.report())
}

func TestTheGapBetweenTwoPodsIsNoProblem(t *testing.T) {
	for name, policy := range map[string]string{"slow": slow, "half": halfMatched} {
		f := newFixture(t, webhookConfiguration, policy, readyPod("name: web", 5))
		f.report()
		before := f.status(name).Conditions
		f.delete(readyPod("name: web", 5))
		testkit.Equal(t, name+": events", nil, f.report())
		testkit.Equal(t, name+": conditions", before, f.status(name).Conditions)
	}
}

func TestAShorterStartIsAWarningThatOutlivesThePods(t *testing.T) {
	const warning = "Pod/shop/web, container app: the time that the container has to start falls from 20 s to 10 s"
	f := newFixture(t, webhookConfiguration, livenessPolicy("quick", "periodSeconds: 5"), readyPod("name: web", 1))
	testkit.Contains(t, fmt.Sprint(f.report()), "ShorterStart "+warning)
	f.delete(readyPod("name: web", 1))
	testkit.Equal(t, "events", nil, f.report())
	testkit.Contains(t, fmt.Sprint(f.status("quick").Warnings), warning)
}

const killedPod = `
apiVersion: v1
kind: Pod
metadata: {name: web, namespace: shop, uid: u}
spec:
  containers: [{name: app, livenessProbe: {tcpSocket: {port: 80}, timeoutSeconds: 5}}]
status:
  containerStatuses:
    - name: app
      restartCount: 3
      state: {waiting: {}}
      lastState: {terminated: {exitCode: 1, startedAt: "2020-01-01T00:00:00Z", finishedAt: "2020-01-01T01:00:00Z"}}
`

const killEvent = `
apiVersion: v1
kind: Event
metadata: {name: kill, namespace: shop}
involvedObject: {kind: Pod, uid: u, fieldPath: "spec.containers{app}"}
reason: Killing
message: Container app failed liveness probe, will be restarted
lastTimestamp: "2020-01-01T00:59:59Z"
`

func TestAnEventTellsAKillFromACrash(t *testing.T) {
	f := newFixture(t, webhookConfiguration, slow, killedPod)
	testkit.Equal(t, "events", []string{"PodsUnready 1 unhealthy pod: pod shop/web is not ready."}, f.report())
	f.create(killEvent)
	testkit.Equal(t, "events, while it stays unhealthy", nil, f.report())
	testkit.Contains(t, fmt.Sprint(f.status("slow").Conditions), "the liveness probe is killing container app of pod shop/web")
}

func TestWithNoEventAProbeIsOnlySuspected(t *testing.T) {
	pod := strings.NewReplacer("exitCode: 1", "exitCode: 143", "01:00:00Z", "00:00:25Z").Replace(killedPod)
	f := newFixture(t, webhookConfiguration, slow, pod)
	testkit.Contains(t, fmt.Sprint(f.report()), "PodsUnready", "its liveness probe may be the cause, but no event confirms that")
}

func TestReadySaysWhatKeepsNewPodsFromThePolicy(t *testing.T) {
	edited := func(old, replacement string) []string {
		return []string{slow, strings.Replace(webhookConfiguration, old, replacement, 1)}
	}
	for want, objects := range map[string][]string{
		"There is no MutatingWebhookConfiguration": {slow},
		"has no rule for pods":                     edited("[pods]", "[nodes]"),
		"has no certificate yet":                   edited("caBundle: Y2E=", ""),
		"No replica of the webhook is ready":       edited("caBundle:", "service: {name: a}, caBundle:"),
		"leaves this namespace out":                edited("[system]", "[shop]"),
	} {
		f := newFixture(t, objects...)
		f.report()
		ready := f.status("slow").Conditions[0]
		testkit.Equal(t, want, "Ready False", fmt.Sprint(ready.Type, " ", ready.Status))
		testkit.Contains(t, ready.Message, want)
	}
}

func TestOneLostSelfCheckIsNoOutageAndTwoAre(t *testing.T) {
	f := newFixture(t, webhookConfiguration, slow)
	for _, tt := range []struct {
		lost int
		want string
	}{{0, "InForce"}, {1, "InForce"}, {2, "WebhookNotServing"}, {0, "InForce"}} {
		f.lostChecks = tt.lost
		f.report()
		testkit.Equal(t, fmt.Sprint(tt.lost, " lost"), tt.want, f.status("slow").Conditions[0].Reason)
	}
}

func TestADeletedPolicyLeavesNothingBehind(t *testing.T) {
	gone := livenessPolicy("gone", "timeoutSeconds: 5")
	f := newFixture(t, webhookConfiguration, gone)
	f.report()
	f.delete(gone)
	f.report()
	testkit.Equal(t, "its gauge was still there", false, policyReady.DeleteLabelValues("shop", "gone"))
	testkit.Equal(t, "remembered policies", 0, len(f.reported))
}

func TestOnlyTheLastReplicaSignsOff(t *testing.T) {
	f := newFixture(t, webhookConfiguration, slow, readyPod("name: web", 5))
	f.report()
	testkit.Equal(t, "signing off", nil, signOff(t.Context(), f.view, f.Client))
	testkit.Equal(t, "while the webhook is served", "1 0 0 InForce Applied NoneUnhealthy", f.summary("slow"))
	f.delete(webhookConfiguration)
	testkit.Equal(t, "signing off", nil, signOff(t.Context(), f.view, f.Client))
	testkit.Equal(t, "after an uninstall", "1 0 0 WebhookNotServing Applied NotObserved", f.summary("slow"))
}
