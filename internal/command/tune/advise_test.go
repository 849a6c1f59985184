package tune_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/probesmith/probesmith/internal/command/try"
	"github.com/probesmith/probesmith/internal/command/tune"
	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/arm"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/internal/platform/cloudrun"
	"github.com/probesmith/probesmith/internal/platform/knative"
	"github.com/probesmith/probesmith/internal/platform/kubevirt"
	"github.com/probesmith/probesmith/internal/prober"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

var formats = []format.Format{documents.Format{
	Others: []format.Document{arm.Format{}},
	Hosts:  []platform.Host{cloudrun.New(), knative.New(), kubevirt.New()},
}}

// pod returns a Pod whose container has some more fields.
func pod(fields ...string) string {
	return "kind: Pod\nmetadata: {name: web}\nspec: {containers: [{name: app, image: app, " + strings.Join(fields, ", ") + "}]}\n"
}

func input(text string) *pipeline.Input {
	return pipeline.New(formats, pipelinetest.File("web.yaml", text))
}

// containersIn returns those with a probe, aimed at a target.
func containersIn(t *testing.T, text string, at *prober.Target) []try.Chosen {
	t.Helper()
	chosen, err := new(try.Filter).Choose(input(text), pipelinetest.Set(t), at)
	if err != nil {
		t.Fatal(err)
	}
	return chosen.Results
}

// measured returns what a probe showed in one run, from times in seconds.
func measured(start, slowestAnswer, outage float64) tune.Measurement {
	duration := func(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }
	answers := prober.Series{{Took: time.Millisecond}, {Took: duration(slowestAnswer)}}
	return tune.Measurement{Start: duration(start), Answers: answers, Outage: duration(outage)}
}

// advise returns the policy for some runs, with margins of 3. Each run has its measurements in the order in which probes start.
func advise(t *testing.T, text string, tighten bool, runs ...[]tune.Measurement) string {
	c := containersIn(t, text, nil)[0]
	advisor := tune.Advisor{Pod: c.Pod, Container: c.Container, StartMargin: 3, LatencyMargin: 3, Tighten: tighten}
	for _, run := range runs {
		advisor.Add(c.Probes[len(c.Probes)-len(run):], run)
	}
	return advisor.Policy()
}

func TestThePolicyGivesTheReasonForEachNumber(t *testing.T) {
	got := advise(t, pod("livenessProbe: {tcpSocket: {port: 80}}"), false,
		[]tune.Measurement{measured(20, 0.25, 0)},
		[]tune.Measurement{measured(12, 1.5, 0)})
	const want = `# Measured by probesmith tune. Under a CPU limit in a cluster, the program may be slower than it was here.
apiVersion: probesmith.dev/v1alpha1
kind: ProbePolicy
metadata:
  name: tuned-web-app
spec:
  target:
    kinds: ["Pod"]
    names: ["web"]
  containers:
    - name: "app"
      startupProbe:
        strategy: AddIfMissing
        from: livenessProbe
        # the slowest of 2 starts took 20.00 s; margin 3x
        budgetSeconds: 60
        atLeast:
          # the slowest of 4 answers took 1.50 s; margin 3x
          timeoutSeconds: 5
      livenessProbe:
        atLeast:
          # the slowest of 4 answers took 1.50 s; margin 3x
          timeoutSeconds: 5
          # none of 4 attempts failed once it was up; margin 2 failures
          failureThreshold: 3
`
	testkit.Equal(t, "the policy", want, got)
}

func TestWhatThePolicyMakesOfTheProbes(t *testing.T) {
	const tcp = "tcpSocket: {port: 80}"
	generous := pod("livenessProbe: {" + tcp + ", initialDelaySeconds: 100, timeoutSeconds: 50, failureThreshold: 9}")
	withStartup := pod("startupProbe: {"+tcp+"}", "livenessProbe: {"+tcp+"}")
	const onAzure = "properties: {template: {containers: [{name: app, probes: [{type: Liveness, " + tcp + "}]}]}}"
	quick := measured(2, 0.1, 0)

	// A value is the probe's field, or for the field "start" the time that it allows to start.
	type value struct {
		kind  engine.Kind
		field engine.Field
	}
	var (
		start    = value{engine.Startup, "start"}
		delay    = value{engine.Liveness, engine.FieldInitialDelay}
		timeout  = value{engine.Liveness, engine.FieldTimeout}
		failures = value{engine.Liveness, engine.FieldFailureThreshold}
	)
	for name, tt := range map[string]struct {
		text    string
		tighten bool
		run     []tune.Measurement
		want    map[value]int64
	}{
		"what is generous stays": {
			text: generous,
			run:  []tune.Measurement{quick},
			want: map[value]int64{start: 180, delay: 100, timeout: 50, failures: 9},
		},
		"unless it may be tightened": {
			text:    generous,
			tighten: true,
			run:     []tune.Measurement{quick},
			want:    map[value]int64{start: 10, delay: 1, timeout: 1, failures: 3},
		},
		"an outage of 10 s gets 30 s, and two failures more": {
			text: withStartup,
			run:  []tune.Measurement{quick, measured(2, 0.1, 10)},
			want: map[value]int64{delay: 0, failures: 6},
		},
		"a startup probe that passes early does not shield liveness": {
			text: withStartup,
			run:  []tune.Measurement{quick, measured(15, 0.1, 0)},
			want: map[value]int64{start: 20, delay: 45},
		},
		"a platform's own time to start stays, and so do its limits": {
			text: onAzure,
			run:  []tune.Measurement{measured(2, 100, 0)},
			want: map[value]int64{start: 240, timeout: 240},
		},
	} {
		applier := pipelinetest.Policies(t, advise(t, tt.text, tt.tighten, tt.run))
		resolutions, findings := applier.Resolve(pipelinetest.OnlyPod(t, input(tt.text)))
		testkit.Equal(t, name+": refusals", 0, model.Tally(findings).Errors)
		for v, want := range tt.want {
			probe := resolutions[0].After[v.kind]
			got, _ := probe.Value(v.field)
			if v == start {
				schedule, _ := probe.Schedule()
				got = schedule.SafeStart()
			}
			testkit.Equal(t, name+": "+string(v.field), want, got)
		}
	}
}

func TestNoBudgetIsGivenWithoutGroundsForOne(t *testing.T) {
	const readiness = "readinessProbe: {tcpSocket: {port: 80}}"
	for name, text := range map[string]string{
		"nothing limits the start":          pod(readiness),
		"what limits it was not measured":   pod("livenessProbe: {exec: {command: [check]}}", readiness),
		"what it allows today is not known": pod("livenessProbe: {tcpSocket: {port: 80}, periodSeconds: '${PERIOD}'}", readiness),
	} {
		advice := advise(t, text, false, []tune.Measurement{measured(2, 0.1, 0)})
		testkit.Contains(t, advice, "readinessProbe:")
		testkit.Equal(t, name, false, strings.Contains(advice, "startupProbe"))
	}
}

func TestTuneTakesOneWholeContainer(t *testing.T) {
	whole := pod("livenessProbe: {tcpSocket: {port: 80}}")
	for text, want := range map[string]string{
		whole:                   "<nil>",
		pod():                   "there are 0",
		whole + "---\n" + whole: "there are 2",
		strings.Replace(whole, "image: app, ", "", 1): "this is only a part",
	} {
		_, err := tune.OnlyContainer(containersIn(t, text, nil))
		testkit.Contains(t, fmt.Sprint(err), want)
	}
}

func TestAProbeThatCannotRunIsLeftOutWithItsReason(t *testing.T) {
	text := pod("livenessProbe: {exec: {command: [check]}}", "readinessProbe: {tcpSocket: {port: 80}}")
	probes, leftOut := tune.Runnable(&containersIn(t, text, &prober.Target{})[0])
	testkit.Equal(t, "probes", 1, len(probes))
	testkit.Equal(t, "the probe that runs", engine.Readiness, probes[0].Kind)
	testkit.Contains(t, fmt.Sprint(leftOut), "The liveness probe is left out", "--exec")
}

func TestThePlotScalesToTheSlowestStart(t *testing.T) {
	probes := containersIn(t, pod("livenessProbe: {tcpSocket: {port: 80}}"), nil)[0].Probes
	testkit.Equal(t, "the plot", []string{
		"liveness  run 1  ####################                     5.00 s",
		"liveness  run 2  ######################################## 10.00 s",
	}, tune.Plot(probes, [][]tune.Measurement{{measured(5, 0, 0)}, {measured(10, 0, 0)}}))
}
