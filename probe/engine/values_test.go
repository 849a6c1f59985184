package engine_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/probe/engine"
	"github.com/probesmith/probesmith/probe/internal/expect"
)

func TestAKubernetesProbeIsReadAndWrittenWithoutLoss(t *testing.T) {
	probes := []string{
		"{exec: {command: [a, b]}, initialDelaySeconds: 1, periodSeconds: 2, timeoutSeconds: 3}",
		"{httpGet: {port: http, path: /a, host: db, scheme: HTTPS, httpHeaders: [{name: A, value: b}]}}",
		"{tcpSocket: {port: 1, host: db}, successThreshold: 1, failureThreshold: 4, terminationGracePeriodSeconds: 5}",
		"{grpc: {port: 1, service: a}}",
	}
	for _, text := range probes {
		for _, k := range engine.Kinds() {
			c := expect.Decode[*corev1.Container](t, k.Key()+": "+text)
			r := engine.Resolve(nil, engine.NewContainer(c, engine.RoleApp))
			expect.Equal(t, text, *k.In(c), r.After[k].WithOwnerDefaults())
		}
	}
}

func TestTheOwnersDefaultsStandBeforeThePlatforms(t *testing.T) {
	c := container(t, "startup: {httpGet: {port: 1}, timeoutSeconds: 0}")
	c.Parameters = map[string]int64{"start": 90}
	c.Defaults = expect.Decode[*engine.Defaults](t, `
startup:
  periodSeconds: {default: 15}
  timeoutSeconds: {default: 5}
  failureThreshold: {derive: {from: start, default: 300}}`)
	startup := engine.Resolve(nil, c).After[engine.Startup]

	handedOver := "{httpGet: {port: 1}, periodSeconds: 15, failureThreshold: 7}"
	expect.Equal(t, "what the owner hands over", expect.Decode[*corev1.Probe](t, handedOver), startup.WithOwnerDefaults())
	stored := "{httpGet: {port: 1, path: /, scheme: HTTP}, periodSeconds: 15, failureThreshold: 7, timeoutSeconds: 1, successThreshold: 1}"
	expect.Equal(t, "what the API server stores", expect.Decode[*corev1.Probe](t, stored), startup.Effective())
	derived := engine.Source{Layer: engine.LayerDerived, Key: "start"}
	expect.Equal(t, "the threshold's source", derived, startup.Source(engine.FieldFailureThreshold))
}

func TestAWrongDeclarationIsFound(t *testing.T) {
	mistakes := map[string]string{
		"liveness: {successThreshold: {default: 2}}":                       "must be from 1 to 1",
		"liveness: {periodSeconds: {min: 20}}":                             "must be from 20",
		"liveness: {periodSeconds: {default: 5, max: 4}}":                  "must be from 1 to 4",
		"readiness: {terminationGracePeriodSeconds: {default: 5}}":         "Kubernetes does not allow this field on this probe",
		"startup: {timeoutSeconds: {derive: {from: a}}}":                   "startup.timeoutSeconds.derive",
		"startup: {failureThreshold: {derive: {default: 5}}}":              "startup.failureThreshold.derive",
		"startup: {failureThreshold: {derive: {from: a, formula: hours}}}": "startup.failureThreshold.derive",
	}
	for text, want := range mistakes {
		expect.Contains(t, fmt.Sprint(expect.Decode[*engine.Defaults](t, text).Validate()), want)
	}
	valid := "startup: {terminationGracePeriodSeconds: {max: 60}, periodSeconds: {derive: {from: a, formula: minutes}}}"
	expect.Equal(t, "a valid declaration", nil, expect.Decode[*engine.Defaults](t, valid).Validate())
}

func TestSchedule(t *testing.T) {
	c := container(t, "readiness: {grpc: {port: 1}, initialDelaySeconds: 30, timeoutSeconds: 15, successThreshold: 2}")
	schedule, known := engine.Resolve(nil, c).After[engine.Readiness].Schedule()

	expect.Equal(t, "known", true, known)
	expect.Equal(t, "SafeStart", 49, schedule.SafeStart())
	expect.Equal(t, "FirstAttempt", engine.Window{Earliest: 29, Latest: 40}, schedule.FirstAttempt())
	expect.Equal(t, "Kill when failing", engine.Window{Earliest: 49, Latest: 60}, schedule.Kill(engine.Failing))
	expect.Equal(t, "Kill when hanging", engine.Window{Earliest: 74, Latest: 85}, schedule.Kill(engine.Hanging))
	expect.Equal(t, "Verdict", engine.Window{Earliest: 20, Latest: 30}, schedule.Verdict(engine.Failing))
	expect.Equal(t, "Recovery", engine.Window{Earliest: 10, Latest: 20}, schedule.Recovery())
	expect.Equal(t, "Ready", engine.Window{Earliest: 29, Latest: 50}, schedule.Ready())
}

func TestHasHandlerCountsDefaults(t *testing.T) {
	liveness := engine.Resolve(nil, container(t, "liveness: {httpGet: {port: 1}}")).After[engine.Liveness]
	answers := map[string]bool{
		"httpGet: {path: /, scheme: HTTP}": true,
		"httpGet: {path: /a}":              false,
		"tcpSocket: {port: 1}":             false,
	}
	for text, want := range answers {
		asked := expect.Decode[engine.Handler](t, text).Actions()[0]
		expect.Equal(t, text, want, liveness.HasHandler(&asked))
	}
}

const everyHandlerField = `
exec: {command: [a]}
httpGet: {path: /, port: 1, host: a, scheme: HTTP, httpHeaders: [{name: A, value: b}], protocol: HTTP1}
tcpSocket: {port: 1, host: a}
grpc: {port: 1, service: a, mode: TLS}
`

func TestEachFieldOfAHandlerIsKeptAndCanBeCleared(t *testing.T) {
	handler := expect.Decode[engine.Handler](t, everyHandlerField)
	expect.Equal(t, "the handler", handler, engine.HandlerOf(handler.Actions()...))
	for _, action := range handler.Actions() {
		for _, f := range action.Type.Fields() {
			cleared := action
			cleared.Clear(f)
			if !action.Has(f) || cleared.Has(f) || action.Same(&cleared, f) {
				t.Errorf("%s is missing, or was not cleared", action.Type.PathTo(f))
			}
		}
	}
}

func TestACopyOfARuleSharesNothing(t *testing.T) {
	const timings = "{initialDelaySeconds: 1, periodSeconds: 1, timeoutSeconds: 1, successThreshold: 1, failureThreshold: 1}"
	text := everyHandlerField + "budgetSeconds: 1\natLeast: " + timings + "\natMost: " + timings
	rule := expect.Decode[*engine.Rule](t, text)

	copied := rule.DeepCopy()
	rule.Exec.Command[0] = "changed"
	*rule.AtLeast.PeriodSeconds = 2
	expect.Equal(t, "the copy", expect.Decode[*engine.Rule](t, text), copied)
}

func TestOnlyARuleOfNumbersIsPlain(t *testing.T) {
	answers := map[string]bool{
		"periodSeconds: 5":            true,
		"atLeast: {periodSeconds: 5}": false,
		"strategy: Replace":           false,
		"strategy: AddIfMissing":      false,
		"ifHandler: exec":             false,
	}
	for text, want := range answers {
		expect.Equal(t, text, want, expect.Decode[*engine.Rule](t, text).IsPlain())
	}
}
