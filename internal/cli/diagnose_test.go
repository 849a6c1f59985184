package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/probesmith/probesmith/internal/testkit"
)

func secondsAgo(n int) string {
	return time.Now().Add(-time.Duration(n) * time.Second).UTC().Format(time.RFC3339)
}

// killedReplica returns a pod of the Deployment "web" that its liveness probe keeps killing, and the event that says so.
func killedReplica(name string) []string {
	spec, _, _ := strings.Cut(liveReplica(name, liveCheck), "status:")
	pod := spec + fmt.Sprintf(`status:
  phase: Running
  containerStatuses:
    - name: app
      restartCount: 4
      state: {waiting: {reason: CrashLoopBackOff}}
      lastState: {terminated: {startedAt: %q, finishedAt: %q, exitCode: 143, reason: Error}}
`, secondsAgo(85), secondsAgo(60))
	return []string{pod, fmt.Sprintf(`
apiVersion: v1
kind: Event
metadata: {name: %[1]s.kill}
involvedObject: {kind: Pod, namespace: shop, name: %[1]s, fieldPath: "spec.containers{app}"}
type: Normal
reason: Killing
message: Container app failed liveness probe, will be restarted <script>
lastTimestamp: %q
`, name, secondsAgo(60))}
}

func TestDiagnoseLive(t *testing.T) {
	s := newStandIn(t, append(killedReplica("web-abc-1"), livePod("name: alone", liveCheck))...)
	testkit.Contains(t, s.run(1, "diagnose --live"), "Deployment/shop/web, container app: killed-while-starting", "allowed   ====",
		"\n      probesmith rollout deployment/web -n shop\n", "Looked at 2 pods of 2 workloads: 1 container in trouble.")
	testkit.Contains(t, s.run(1, "diagnose --live -A"),
		"shop       Deployment/web  app        killed-while-starting  liveness  1/1   4", "By cause: killed-while-starting 1.")
	testkit.Contains(t, s.run(1, "diagnose --live -o html"), "<h2>Deployment/shop/web, container app: killed-while-starting", "<h3>app ")
	testkit.Contains(t, s.run(0, "diagnose --live -o policy"), "kind: ProbePolicy", `namespace: "shop"`)
	testkit.Contains(t, s.run(0, "diagnose --live pod/alone -o policy"), "There is no policy to apply.", "0 containers in trouble")
	testkit.Contains(t, s.run(0, "explain --live"), "waiting (CrashLoopBackOff)", "exit code 143", "diagnose")
	testkit.Equal(t, "writes", nil, s.Writes())

	s.Forbid("list", "events")
	testkit.Contains(t, s.run(1, "diagnose --live"), "could not see events", "container app: unknown", "not read: events")
	s.Forbid("list", "pods")
	testkit.Contains(t, s.run(2, "diagnose --live"), "could not see pods")
}

func TestDiagnoseTakesADumpAndNoManifest(t *testing.T) {
	s := newStandIn(t)
	dump := strings.Join(killedReplica("web-abc-1"), "---")
	dump = strings.Replace(dump, "name: web-abc-1, labels", "name: web-abc-1, namespace: shop, labels", 1)
	found := testkit.Decode[testkit.Diagnoses](t, s.runWithInput(dump, 1, "diagnose -o json").Stdout)
	testkit.Equal(t, "causes", map[string]string{"web": "killed-while-starting liveness"}, found.Causes())

	manifest, _, _ := strings.Cut(dump, "status:")
	testkit.Contains(t, s.runWithInput(manifest, 2, "diagnose").Stderr, "the input has no pod with a status")
	testkit.Contains(t, s.runWithInput(dump, 2, "diagnose --since 0").Stderr, "--since must be above 0")
}

const kubeletMetrics = `# TYPE prober_probe_duration_seconds histogram
prober_probe_duration_seconds_bucket{container="app",namespace="shop",pod="web-abc-1",probe_type="Liveness",le="0.5"} 90
prober_probe_duration_seconds_bucket{container="app",namespace="shop",pod="web-abc-1",probe_type="Liveness",le="2.5"} 100
prober_probe_duration_seconds_bucket{container="app",namespace="shop",pod="web-abc-1",probe_type="Liveness",le="+Inf"} 100
prober_probe_duration_seconds_bucket{container="app",namespace="shop",pod="other",probe_type="Liveness",le="+Inf"} 7
# TYPE prober_probe_total counter
prober_probe_total{container="app",namespace="shop",pod="web-abc-1",probe_type="Liveness",result="failed"} 4
prober_probe_total{container="app",namespace="shop",pod="web-abc-1",probe_type="Liveness",result="successful"} 100
`

// startedReplica took 12 s to turn ready, on the node "a".
func startedReplica(name string) string {
	return strings.NewReplacer(
		"spec:\n", "spec:\n  nodeName: a\n",
		"livenessProbe:", "readinessProbe: {tcpSocket: {port: http}}, livenessProbe:",
		"conditions: [", `conditions: [{type: ContainersReady, status: "True", lastTransitionTime: "2020-01-01T00:00:12Z"}, `,
	).Replace(liveReplica(name, liveCheck+", timeoutSeconds: 2"))
}

func TestTuneLive(t *testing.T) {
	s := newStandIn(t, startedReplica("web-abc-1"), startedReplica("web-abc-2"),
		"{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}", livePod("name: alone", liveCheck))
	s.Listen(8080, func(http.ResponseWriter, *http.Request) {})
	const tune = "tune --live --samples 2 --probe liveness "
	testkit.Contains(t, s.run(0, tune+"deployment/web"), "metrics are left out",
		"the slowest of 2 starts took 12.00 s", "budgetSeconds: 36", "the slowest of 4 answers", "0 of 4 attempts failed")
	testkit.Contains(t, s.run(0, tune+"pod/alone"), "No startup budget: no pod's status shows")

	s.Handle("GET /api/v1/nodes/a/proxy/metrics/probes", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, kubeletMetrics) })
	testkit.Contains(t, s.run(0, tune+"deployment/web"), "the kubelet has 100 answers within 2.00 s, and 4 failures", "timeoutSeconds: 6")

	var queries string
	prometheus := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		queries += r.FormValue("query")
		if r.URL.Path != "/api/v1/query" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, `{"status": "success", "data": {"result": [
			{"metric": {"probe_type": "Liveness", "le": "1.0"}, "value": [1, "5000"]},
			{"metric": {"probe_type": "Liveness", "le": "+Inf"}, "value": [1, "5000"]}]}}`)
	}))
	defer prometheus.Close()
	testkit.Contains(t, s.run(0, tune+"deployment/web --prometheus", prometheus.URL), "over 1w, has 5000 answers within 1.00 s")
	testkit.Contains(t, queries, `namespace="shop", container="app", pod=~"web-abc-1|web-abc-2|web-`, "[1w]")
	testkit.Contains(t, s.run(2, tune+"deployment/web --prometheus", prometheus.URL+"/grafana"), "does not answer as Prometheus: 404")
	testkit.Contains(t, s.run(2, tune+"deployment/web --prometheus localhost:9090"), "--prometheus takes a URL")
	testkit.Contains(t, s.run(2, tune), "--live takes one TYPE/NAME")
}

func TestTuneLiveGivesNoPolicyWithoutAnAnswer(t *testing.T) {
	s := newStandIn(t, livePod("name: alone", liveCheck))
	s.Listen(8080, http.NotFound)
	out := s.runWithInput("", 1, "tune --live --samples 2 pod/alone")
	testkit.Contains(t, out.Stderr, "passed 0 of 2 attempts", "status 404", "there is no policy")
	testkit.Equal(t, "output", "", out.Stdout)
}

func TestRepeatedAttemptsTellHowLateAnAnswerIs(t *testing.T) {
	s := newStandIn(t, livePod("name: alone", liveCheck))
	s.Listen(8080, func(http.ResponseWriter, *http.Request) { time.Sleep(1100 * time.Millisecond) })
	testkit.Contains(t, s.run(1, "try --live pod/alone --repeat 2 -o json"), "timed out after 1s; the answer came after ", `"passed":0`)
}
