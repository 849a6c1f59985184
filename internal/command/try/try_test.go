package try_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/probesmith/probesmith/internal/cluster"
	"github.com/probesmith/probesmith/internal/command/try"
	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/prober"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

var formats = []format.Format{documents.Format{}}

const web = `kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: app
      image: app
      readinessProbe: {httpGet: {port: 80, path: /ready}, timeoutSeconds: 60}
      livenessProbe: {httpGet: {port: 80, path: /live}, timeoutSeconds: 60}
      startupProbe: {exec: {command: [check]}}
    - name: proxy
      image: proxy
      livenessProbe: {tcpSocket: {port: 80}, timeoutSeconds: 60}
    - name: logs
      image: logs
`

// serve returns a target whose port 80 leads to a new server.
func serve(t *testing.T, handler http.HandlerFunc) *prober.Target {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return prober.At("127.0.0.1", map[int]int{80: server.Listener.Addr().(*net.TCPAddr).Port}, false)
}

func choose(t *testing.T, filter try.Filter, at *prober.Target, settings ...string) []try.Chosen {
	t.Helper()
	chosen, err := filter.Choose(pipeline.New(formats, pipelinetest.File("web.yaml", web)), pipelinetest.Set(t, settings...), at)
	if err != nil || chosen.Refused() {
		t.Fatal(err, chosen)
	}
	return chosen.Results
}

func run(t *testing.T, chosen []try.Chosen, repeat int) *try.Result {
	t.Helper()
	var attempts atomic.Int32
	result, err := try.Run(t.Context(), chosen, repeat, func() { attempts.Add(1) })
	if err != nil {
		t.Fatal(err)
	}
	testkit.Equal(t, "some attempt was counted", true, attempts.Load() > 0)
	return result
}

var onlyReadiness = try.Filter{Kinds: []engine.Kind{engine.Readiness}}

func TestAFilterChoosesProbesInTheOrderInWhichTheyStart(t *testing.T) {
	for name, tt := range map[string]struct {
		filter try.Filter
		want   []string
	}{
		"all":          {try.Filter{}, []string{"app startup", "app liveness", "app readiness", "proxy liveness"}},
		"by pattern":   {try.Filter{Containers: []string{"p*", "logs"}}, []string{"proxy liveness"}},
		"by kind":      {onlyReadiness, []string{"app readiness"}},
		"with no such": {try.Filter{Containers: []string{"db"}}, nil},
	} {
		chosen := choose(t, tt.filter, nil)
		var got []string
		for _, c := range chosen {
			for _, p := range c.Probes {
				got = append(got, c.Container.Name+" "+p.Kind.String())
			}
		}
		testkit.Equal(t, name, tt.want, got)
		testkit.Equal(t, name+": the count", len(tt.want), try.Count(chosen))
	}
}

func TestEachProbeGetsItsOutcome(t *testing.T) {
	at := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/live" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	result := run(t, choose(t, try.Filter{}, at), 1)
	var got []string
	for _, trial := range result.Trials {
		got = append(got, trial.Container+" "+trial.Probe+": "+trial.Outcome)
	}
	want := []string{"app startup: skipped", "app liveness: success", "app readiness: failure", "proxy liveness: success"}
	testkit.Equal(t, "the outcomes", want, got)
	testkit.Equal(t, "the summary", "4 probes: success 2, failure 1, skipped 1", result.Summary())
	testkit.Equal(t, "has failed", true, result.Failed())

	overridden := run(t, choose(t, try.Filter{}, at, "readiness.httpGet.path=/live"), 1)
	testkit.Equal(t, "has failed with an override", false, overridden.Failed())
}

func TestOfSeveralAttemptsTheWorstCounts(t *testing.T) {
	var requests atomic.Int32
	at := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		request := requests.Add(1)
		if request == 2 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	trial := run(t, choose(t, onlyReadiness, at), 4).Trials[0]
	testkit.Equal(t, "the outcome", "failure", trial.Outcome)
	testkit.Equal(t, "attempts, and those that passed", [2]int{4, 3}, [2]int{trial.Latency.Attempts, trial.Latency.Passed})
	testkit.Equal(t, "the timeout", 60, trial.Latency.Timeout)
}

func TestWhatKeepsAttemptsFromBeingMadeIsReportedOnce(t *testing.T) {
	unreachable := &prober.Target{Open: func(context.Context) (prober.Dial, func(), error) {
		return nil, nil, fmt.Errorf("%w: no right to forward ports", prober.ErrUnusable)
	}}
	result := run(t, choose(t, try.Filter{}, unreachable), 1)
	testkit.Equal(t, "the errors", "[the pod cannot be reached: no right to forward ports]", fmt.Sprint(result.Errors))
}

func TestAnInterruptedRunHasNoResult(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	at := serve(t, func(http.ResponseWriter, *http.Request) { interrupt() })
	_, err := try.Run(ctx, choose(t, onlyReadiness, at), 2, func() {})
	testkit.Equal(t, "is cancelled", true, errors.Is(err, context.Canceled))
}

func TestInAClusterOneRunningPodStandsForItsWorkload(t *testing.T) {
	replica := func(name, status string) string {
		metadata := "{name: " + name + ", ownerReferences: [{kind: StatefulSet, name: web, controller: true}]}"
		return strings.Replace(web, "{name: web}", metadata, 1) + "status: " + status + "\n---\n"
	}
	const running = "{phase: Running, podIP: 127.0.0.1}"
	text := replica("pending", "{phase: Pending}") + replica("unnamed", running) + replica("first", running) + replica("second", running)
	in := pipeline.New(formats, &source.File{Name: "answer", Text: []byte(text), Live: true})
	in.Keep = func(pod *model.Pod) bool { return pod.Object.Name != "unnamed" }

	try.OnlyRunning(in)
	chosen, err := new(try.Filter).Choose(in, pipelinetest.Set(t), nil)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range try.InOnePodEach(chosen.Results, &cluster.Client{}, false) {
		got = append(got, c.Pod.Object.Name+" "+c.Container.Name)
		testkit.Equal(t, "is aimed at the pod", true, c.Probes[0].Target.InPod)
		testkit.Equal(t, "may run commands", false, c.Probes[0].Target.Exec != nil)
	}
	testkit.Equal(t, "the containers", []string{"first app", "first proxy"}, got)
}
