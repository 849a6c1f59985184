package engine_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

func realisticTemplate(t testing.TB) *corev1.PodTemplateSpec {
	return decode[*corev1.PodTemplateSpec](t, `
metadata:
  labels: {app.kubernetes.io/name: shop, app.kubernetes.io/component: frontend}
  annotations: {prometheus.io/scrape: "true"}
spec:
  serviceAccountName: shop
  securityContext: {runAsNonRoot: true, runAsUser: 1000}
  initContainers:
    - {name: migrate, image: shop:1, args: [migrate]}
    - {name: proxy, image: proxy:1, restartPolicy: Always, startupProbe: {tcpSocket: {port: 15000}}}
  containers:
    - name: server
      image: shop:1
      args: [serve, --config=/etc/shop/config.yaml]
      ports: [{name: rpc, containerPort: 7233}, {name: http, containerPort: 8080}]
      env:
        - {name: MODE, value: production}
        - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
        - {name: PASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}
      resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 512Mi}}
      volumeMounts: [{name: config, mountPath: /etc/shop}]
      livenessProbe: {tcpSocket: {port: rpc}, initialDelaySeconds: 30, periodSeconds: 20}
      readinessProbe: {httpGet: {port: http, path: /ready, scheme: HTTPS}}
    - {name: exporter, image: exporter:1, ports: [{containerPort: 9090}]}
  volumes: [{name: config, configMap: {name: shop}}]`)
}

var declared = &engine.Defaults{
	Liveness: engine.Settings{PeriodSeconds: engine.Setting{Default: 15, Min: 5}, TimeoutSeconds: engine.Setting{Default: 5}},
	Startup:  engine.Settings{FailureThreshold: engine.Setting{Derive: engine.Derivation{From: "start", Default: 300}}},
}

func TestApplyToTemplate(t *testing.T) {
	const defaults = "tcpSocket: {port: rpc}, initialDelaySeconds: 30, periodSeconds: 15, timeoutSeconds: 5"
	for _, tt := range []struct {
		name, overrides string
		kind            engine.Kind
		want, errors    string
	}{
		{name: "the defaults hold with no parent object, and beat the base", overrides: "null", want: "{" + defaults + "}"},
		{name: "and beside one field", overrides: "livenessProbe: {failureThreshold: 9}", want: "{" + defaults + ", failureThreshold: 9}"},
		{name: "zero overrides a delay", overrides: "livenessProbe: {initialDelaySeconds: 0}", want: "{tcpSocket: {port: rpc}, periodSeconds: 15, timeoutSeconds: 5}"},
		{name: "a handler evicts", overrides: "livenessProbe: {grpc: {}}", want: "{grpc: {port: 7233}, initialDelaySeconds: 30, periodSeconds: 15, timeoutSeconds: 5}"},
		{name: "Replace returns to the operator's defaults", overrides: "livenessProbe: {$patch: replace, grpc: {}}", want: "{grpc: {port: 7233}, periodSeconds: 15, timeoutSeconds: 5}"},
		{name: "Remove", overrides: "livenessProbe: {$patch: delete}", want: "null"},
		{name: "a stored zero gives the operator's default, and the rest applies", overrides: "livenessProbe: {periodSeconds: 0, failureThreshold: 9}",
			want: "{" + defaults + ", failureThreshold: 9}", errors: "spec.probes.livenessProbe.periodSeconds"},
		{name: "so does a value outside the declared range", overrides: "livenessProbe: {periodSeconds: 4}", want: "{" + defaults + "}", errors: "spec.probes.livenessProbe.periodSeconds"},
		{name: "a refused override leaves the defaults", overrides: "livenessProbe: {httpGet: {port: nope}, timeoutSeconds: 9}", want: "{" + defaults + "}", errors: "spec.probes.livenessProbe.httpGet.port"},
		{name: "two handlers", overrides: "livenessProbe: {grpc: {}, httpGet: {}}", want: "{" + defaults + "}", errors: "spec.probes.livenessProbe.grpc"},
		{name: "a probe that is not there", overrides: "startupProbe: {periodSeconds: 5}", kind: engine.Startup, want: "null", errors: "spec.probes.startupProbe"},
		{name: "a derivation follows the user's period", overrides: "startupProbe: {grpc: {port: 1}, periodSeconds: 5}", kind: engine.Startup, want: "{grpc: {port: 1}, periodSeconds: 5, failureThreshold: 121}"},
		{name: "and yields to the user's threshold", overrides: "startupProbe: {grpc: {port: 1}, failureThreshold: 70}", kind: engine.Startup, want: "{grpc: {port: 1}, failureThreshold: 70}"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			base, overrides := realisticTemplate(t), decode[*engine.OverrideSet](t, tt.overrides)
			got, result := engine.ApplyToTemplate(base, engine.Change{
				Container: "server", Defaults: declared, Parameters: map[string]int64{"start": 600},
				Overrides: overrides, Path: field.NewPath("spec", "probes"),
			})
			testkit.Equal(t, "probe", decode[*corev1.Probe](t, tt.want), *tt.kind.In(&got.Spec.Containers[0]))
			var paths []string
			for _, err := range result.Errors() {
				paths = append(paths, err.Field)
			}
			testkit.Equal(t, "errors", tt.errors, strings.Join(paths, " "))
			condition := result.Condition("ProbesApplied", 7)
			if (condition.Status == metav1.ConditionTrue) != (tt.errors == "") || !strings.Contains(condition.Message, tt.errors) || condition.ObservedGeneration != 7 {
				t.Errorf("condition: %+v", condition)
			}

			testkit.Equal(t, "the base", realisticTemplate(t), base)
			testkit.Equal(t, "the overrides", decode[*engine.OverrideSet](t, tt.overrides), overrides)
			got.Spec.Containers[0].LivenessProbe, got.Spec.Containers[0].StartupProbe = base.Spec.Containers[0].LivenessProbe, nil
			testkit.Equal(t, "the rest", base, got)
		})
	}
}

func TestOnlyContainersAndSidecarsThatAreThereTakeOverrides(t *testing.T) {
	timings := decode[*engine.TimingSet](t, "startupProbe: {periodSeconds: 60}")
	for name, want := range map[string]string{
		"proxy":   "",
		"migrate": "there is no startup probe to change",
		"sever":   `spec.x: Invalid value: there is no container "sever"; the containers are: migrate, proxy, server, exporter`,
	} {
		_, result := engine.ApplyToTemplate(realisticTemplate(t), engine.Change{Container: name, Overrides: timings, Path: field.NewPath("spec", "x")})
		if errs := result.Errors(); (len(errs) == 0) != (want == "") || !strings.Contains(fmt.Sprint(errs), want) {
			t.Errorf("%s: got %v, want %q", name, errs, want)
		}
	}
}

func TestResultSources(t *testing.T) {
	_, result := engine.ApplyToContainer(&realisticTemplate(t).Spec.Containers[0],
		engine.Change{Defaults: declared}, engine.Change{Overrides: decode[*engine.OverrideSet](t, "{livenessProbe: {timeoutSeconds: 9}, startupProbe: {grpc: {port: 1}}}")})
	var got []engine.Layer
	for _, f := range engine.TimingFields() {
		got = append(got, result.Source("server", engine.Liveness, f).Layer)
	}
	got = append(got, result.Source("server", engine.Startup, engine.FieldFailureThreshold).Layer)
	testkit.Equal(t, "layers", []engine.Layer{"owner-default", "owner-default", "written", "platform-default", "platform-default", "derived"}, got)
}

func TestFormulas(t *testing.T) {
	base := decode[*corev1.Probe](t, "{grpc: {port: 1}}")
	for formula, want := range map[engine.Formula]string{engine.FormulaBudget: "0 16", engine.FormulaPeriods: "0 15", engine.FormulaMinutes: "50 3"} {
		derived := engine.Setting{Derive: engine.Derivation{From: "start", Default: 150, Formula: formula}}
		defaults := &engine.Defaults{Startup: engine.Settings{FailureThreshold: derived}}
		if formula == engine.FormulaMinutes {
			defaults.Startup.PeriodSeconds = derived
		}
		got, result := engine.ApplyToProbe(engine.Startup, base, defaults, nil, nil)
		testkit.Equal(t, fmt.Sprint(formula, result.Errors()), want, fmt.Sprint(got.PeriodSeconds, got.FailureThreshold))
	}
}

func TestAWrongDeclarationIsReported(t *testing.T) {
	for _, text := range []string{
		"liveness: {successThreshold: {default: 2}}", "liveness: {periodSeconds: {min: 20}}", "liveness: {periodSeconds: {default: 5, max: 4}}",
		"readiness: {terminationGracePeriodSeconds: {default: 5}}", "startup: {timeoutSeconds: {derive: {from: a}}}", "startup: {failureThreshold: {derive: {default: 5}}}",
	} {
		if _, result := engine.ApplyToProbe(engine.Liveness, nil, decode[*engine.Defaults](t, text), nil, nil); len(result.Errors()) != 1 {
			t.Errorf("%s: got %v", text, result.Errors())
		}
	}
}

func TestNilIsSafe(t *testing.T) {
	var timing *engine.Timing
	var set *engine.OverrideSet
	var resolved *engine.Resolved
	template, a := engine.ApplyToTemplate(nil)
	container, b := engine.ApplyToContainer(nil, engine.Change{Overrides: set}, engine.Change{})
	absent, c := engine.ApplyToProbe(engine.Liveness, nil, nil, timing, nil)
	merged, err := engine.MergePodTemplate(nil, nil)
	_, known := resolved.Schedule()
	if template == nil || container == nil || absent != nil || merged == nil || err != nil || known || resolved.Effective() != nil || resolved.Faults() != nil {
		t.Error("nil should mean empty")
	}
	if all := engine.Join(a, b, c, engine.Result{}); all.Errors() != nil || all.Source("", engine.Startup, engine.FieldPeriod).Layer != "" {
		t.Errorf("got %+v", all)
	}
	if period, _ := new(engine.Resolved).Value(engine.FieldPeriod); period != 10 || len(new(engine.Resolved).Faults()) != 1 {
		t.Error("a zero Resolved should be Kubernetes' probe with no handler")
	}
	if _, result := engine.ApplyToProbe(9, nil, nil, nil, nil); result.Errors() == nil || engine.Resolve(nil, nil, nil).Missed != nil {
		t.Error("an unknown kind should be an error")
	}
}

// The race detector is what makes this test sharp.
func TestCallsShareArgumentsAndResultsShareNothing(t *testing.T) {
	base := realisticTemplate(t)
	change := engine.Change{Container: "server", Defaults: declared, Overrides: decode[*engine.OverrideSet](t, "livenessProbe: {exec: {command: [a]}, terminationGracePeriodSeconds: 5}")}
	before, _ := json.Marshal(change.Overrides)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			got, _ := engine.ApplyToTemplate(base, change)
			p := got.Spec.Containers[0].LivenessProbe
			p.Exec.Command[0], *p.TerminationGracePeriodSeconds = "changed", 6
		})
	}
	group.Wait()
	after, _ := json.Marshal(change.Overrides)
	testkit.Equal(t, "the overrides", string(before), string(after))
}
