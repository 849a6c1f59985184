package cli_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/cli"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/internal/testkit/apiserver"
)

// standIn runs commands against a stand-in for the API server.
type standIn struct {
	*apiserver.Server
	t *testing.T
}

func newStandIn(t *testing.T, objects ...string) standIn {
	return standIn{Server: apiserver.New(t, objects...), t: t}
}

// runWithInput runs a command line whose words have no spaces, checks its exit code, and returns how it ended.
func (s standIn) runWithInput(stdin string, code int, line string, more ...string) testkit.Outcome {
	s.t.Helper()
	args := append(strings.Fields(line), more...)
	args = append(args, "--kubeconfig", s.Kubeconfig)
	var out, errs strings.Builder
	got := cli.Main(s.t.Context(), args, cli.Streams{In: strings.NewReader(stdin), Out: &out, Err: &errs})
	if got != code {
		s.t.Fatalf("%s: exit code %d, want %d\n%s%s", line, got, code, &out, &errs)
	}
	return testkit.Outcome{Stdout: out.String(), Stderr: errs.String(), Code: got}
}

// run returns all that the command has printed.
func (s standIn) run(code int, line string, more ...string) string {
	s.t.Helper()
	outcome := s.runWithInput("", code, line, more...)
	return outcome.Stdout + outcome.Stderr
}

func (s standIn) explain(flags string, more ...string) []testkit.Explained {
	s.t.Helper()
	outcome := s.runWithInput("", 0, "explain --live -o json "+flags, more...)
	return testkit.Decode[testkit.Explanation](s.t, outcome.Stdout).Probes
}

// rules returns those of the findings of lint or drift.
func (s standIn) rules(code int, line string, more ...string) (rules []string) {
	s.t.Helper()
	outcome := s.runWithInput("", code, line+" -o json", more...)
	for _, finding := range testkit.Decode[testkit.Findings](s.t, outcome.Stdout).Findings {
		rules = append(rules, finding.Rule)
	}
	return rules
}

// livePolicy returns a ProbePolicy for the liveness probe of the container "app".
func livePolicy(name, fields string) string {
	return fmt.Sprintf(`
apiVersion: probesmith.dev/v1alpha1
kind: ProbePolicy
metadata: {name: %s}
spec: {containers: [{name: app, livenessProbe: {%s}}]}
`, name, fields)
}

// livePod returns a pod that has long been ready. metadata and liveness are fields in flow style.
func livePod(metadata, liveness string) string {
	return fmt.Sprintf(`
apiVersion: v1
kind: Pod
metadata: {%s}
spec:
  containers: [{name: app, image: "app:1", ports: [{name: http, containerPort: 8080}], livenessProbe: {%s}}]
status:
  phase: Running
  podIP: 127.0.0.1
  conditions: [{type: Ready, status: "True", lastTransitionTime: "2020-01-01T00:00:00Z"}]
  containerStatuses:
    - {name: app, ready: true, started: true, restartCount: 0, state: {running: {startedAt: "2020-01-01T00:00:00Z"}}}
`, metadata, liveness)
}

// liveReplica returns a pod of the Deployment "web".
func liveReplica(name, liveness string) string {
	return livePod("name: "+name+`, labels: {app: web, pod-template-hash: abc},
		ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-abc, controller: true}]`, liveness)
}

const liveCheck = "httpGet: {port: http}"

func TestExplainLiveChoosesPodsAndShowsReplicasOnce(t *testing.T) {
	s := newStandIn(t,
		liveReplica("web-abc-1", liveCheck),
		liveReplica("web-abc-2", liveCheck),
		livePod("name: alone", liveCheck),
		livePod("name: far, namespace: other", liveCheck),
	)
	for flags, want := range map[string]string{
		"":             "alone web",
		"-l app=web":   "web",
		"po/web-abc-2": "web",
		"-n other":     "far",
		"-A":           "far alone web",
	} {
		var names []string
		for _, row := range s.explain(flags) {
			names = append(names, row.Workload.Name)
		}
		testkit.Equal(t, flags, want, strings.Join(names, " "))
	}
	testkit.Equal(t, "writes", nil, s.Writes())
}

func TestLiveRefusesWhatNamesNothing(t *testing.T) {
	s := newStandIn(t, livePod("name: alone", liveCheck))
	for flags, want := range map[string]string{
		"deploy/nope":  `"nope" not found`,
		"gadget/a":     `the cluster has no type "gadget"`,
		"pod/":         "names no object",
		"-A pod/alone": "needs one namespace",
		"-l a=(":       "-l: ",
	} {
		testkit.Contains(t, s.run(2, "explain --live "+flags), want)
	}
}

func TestExplainLiveShowsRestartsAndEvents(t *testing.T) {
	s := newStandIn(t, strings.Replace(livePod("name: alone", liveCheck), "restartCount: 0", "restartCount: 4", 1), `
apiVersion: v1
kind: Event
metadata: {name: a}
type: Warning
count: 9
involvedObject: {kind: Pod, namespace: shop, name: alone, fieldPath: "spec.containers{app}"}
message: "Liveness probe failed: connection refused"
`)
	testkit.Contains(t, s.run(0, "explain --live -o json"), `"restarts":4`, `"outcome":"failure","count":9`)
	testkit.Contains(t, s.run(0, "explain --live"), "connection refused")
	testkit.Contains(t, s.run(0, "explain --live -o html"), "connection refused")

	s.Forbid("list", "events")
	testkit.Contains(t, s.run(2, "explain --live"), "could not see events")
}

func TestAPolicyThatAPodHasYetToGetIsPending(t *testing.T) {
	s := newStandIn(t, apiserver.PolicyCRDs, livePolicy("slow", "timeoutSeconds: 5"), liveReplica("web-abc-1", liveCheck))
	testkit.Contains(t, s.run(0, "explain --live -o json"), "a new pod will differ because of ProbePolicy/slow")
	testkit.Contains(t, s.run(1, "drift --live"), "timeoutSeconds will be 5 in a new pod", "policy-pending")

	s.Forbid("list", "probepolicies.probesmith.dev")
	testkit.Contains(t, s.run(0, "drift --live"), "So the report shows the probes that the pods have now")
}

func TestExplainLiveNamesThePolicyBehindAValue(t *testing.T) {
	const trace = `{"version": 1, "policies": ["ProbePolicy/slow"], "containers": {"app": {"liveness": {
		"original": {"httpGet": {"port": "http"}, "timeoutSeconds": 2},
		"setBy": {"timeoutSeconds": "ProbePolicy/slow"}}}}}`
	pod := livePod(fmt.Sprintf("name: alone, annotations: {probesmith.dev/trace: %q}", trace), liveCheck+", timeoutSeconds: 5")
	s := newStandIn(t, apiserver.PolicyCRDs, livePolicy("slow", "timeoutSeconds: 5"), pod)
	testkit.Contains(t, s.run(0, "explain --live"), "ProbePolicy/slow, was 2")
	testkit.Equal(t, "drift", nil, s.rules(0, "drift --live"))

	s.Delete("probepolicies.probesmith.dev", "slow")
	testkit.Contains(t, s.run(1, "drift --live"), "timeoutSeconds will be 2 in a new pod")
}

func TestAPreviewReplacesTheClustersPolicyOfTheSameName(t *testing.T) {
	s := newStandIn(t, apiserver.PolicyCRDs,
		livePolicy("b", "timeoutSeconds: 9, periodSeconds: 7"),
		livePolicy("c", "failureThreshold: 8"),
		livePolicy("d", "httpGet: {port: absent}"),
		livePod("name: alone", liveCheck),
	)
	edited := testkit.Write(t, t.TempDir()+"/b.yaml", livePolicy("b", "timeoutSeconds: 4, failureThreshold: 5"))
	probe := s.explain("-p", edited)[0].Effective
	numbers := []int32{probe.PeriodSeconds, probe.TimeoutSeconds, probe.FailureThreshold}
	testkit.Equal(t, "period, timeout and failures", []int32{10, 4, 8}, numbers)
	testkit.Contains(t, s.run(0, "explain --live -p", edited), "policy c, in the cluster")
}

func TestLintLiveReportsACauseOnceAndNamesWhatItCouldNotSee(t *testing.T) {
	const unknownPort = "httpGet: {port: nope}"
	s := newStandIn(t, liveReplica("web-abc-1", unknownPort), liveReplica("web-abc-2", unknownPort))
	testkit.Equal(t, "findings on the port", 1, strings.Count(s.run(1, "lint --live -o github"), `"nope"`))

	s.Forbid("list", "deployments.apps")
	testkit.Contains(t, s.run(2, "lint --live"), "could not see deployments.apps", "Deployment/shop/web")
}

func TestDriftLiveComparesAChartsCRDWithTheInstalledOne(t *testing.T) {
	example := func(name string) string { return testkit.Root("examples", "4-crd-default-ignored", name) }
	crd := testkit.Read(t, example("crd.yaml"))
	older := strings.Replace(crd, ", default: 6", "", 1)
	s := newStandIn(t, older, testkit.Read(t, example("cluster.yaml")), testkit.Read(t, example("pod.yaml")))
	const drift = "drift --live -n default cluster/db"
	testkit.Equal(t, "under the older CRD", []string{"installed-crd-differs"}, s.rules(1, drift, example("crd.yaml")))
	s.Apply(crd)
	testkit.Equal(t, "under the chart's", []string{"default-never-applies"}, s.rules(1, drift, example("crd.yaml")))

	setAt := s.explain("-n default --set startup.timeoutSeconds=30 -c postgres cluster/db")[0].SetAt
	testkit.Contains(t, setAt.Command, "kubectl patch", `"timeoutSeconds":30`)
}

func TestTryLiveRunsEachProbeInThePod(t *testing.T) {
	s := newStandIn(t)
	s.Listen(8080, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/ill" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	s.Exec(func(container string, command []string) apiserver.Exit {
		return map[string]apiserver.Exit{
			"app [check a]": {},
			"app [check b]": {Code: 3, Output: "b is down"},
			"app [nope]":    {Complaint: "unable to start container process: no such file"},
		}[fmt.Sprint(container, " ", command)]
	})
	for handler, want := range map[string]struct {
		code             int
		outcome, message string
	}{
		"httpGet: {port: http}":             {0, "success", "200"},
		"httpGet: {port: http, path: /ill}": {1, "failure", "503"},
		"httpGet: {port: 9}":                {1, "failure", "refused"},
		"tcpSocket: {port: http}":           {0, "success", "port 8080 is open"},
		"exec: {command: [check, a]}":       {0, "success", ""},
		"exec: {command: [check, b]}":       {1, "failure", "b is down"},
		"exec: {command: [nope]}":           {1, "error", "no such file"},
	} {
		s.Apply(livePod("name: alone", "timeoutSeconds: 60, "+handler))
		outcome := s.runWithInput("", want.code, "try --live pod/alone --exec -o json")
		result := testkit.Decode[testkit.Trials](t, outcome.Stdout).Results[0]
		testkit.Equal(t, handler, want.outcome, result.Outcome)
		testkit.Contains(t, result.Message, want.message)
	}
}

func TestTryLiveTakesOnePodOfAWorkloadAndRunsNoCommandUnasked(t *testing.T) {
	const command = "exec: {command: [check]}"
	s := newStandIn(t, liveReplica("web-abc-1", command), liveReplica("web-abc-2", command))
	s.Exec(func(string, []string) apiserver.Exit {
		t.Error("a command was run")
		return apiserver.Exit{}
	})
	testkit.Contains(t, s.run(0, "try --live -l app=web"), "Tried 1 probe: skipped 1.")
	testkit.Contains(t, s.run(2, "try --live -l app=other"), "there is no probe to try")
}

func TestTryLiveWithoutTheRightIsNoVerdictOnTheProbe(t *testing.T) {
	for subresource, handler := range map[string]string{"pods/portforward": liveCheck, "pods/exec": "exec: {command: [check]}"} {
		s := newStandIn(t, livePod("name: alone", "timeoutSeconds: 60, "+handler))
		s.Forbid("get", subresource)
		s.Forbid("create", subresource)
		testkit.Contains(t, s.run(2, "try --live pod/alone --exec"), subresource)
	}
}
