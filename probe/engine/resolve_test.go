package engine_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/probe/engine"
	"github.com/probesmith/probesmith/probe/internal/expect"
)

type writtenProbe struct {
	engine.Timing
	engine.Handler
}

var ports = []corev1.ContainerPort{{Name: "http", ContainerPort: 8080}, {Name: "rpc", ContainerPort: 7233}}

// container reads "liveness: {…}, startup: {…}".
func container(t testing.TB, probes string) *engine.Container {
	t.Helper()
	c := &engine.Container{Name: "app", Ports: ports}
	for name, s := range expect.Decode[map[string]writtenProbe](t, "{"+probes+"}") {
		k, _ := engine.ParseKind(name)
		c.Probes[k] = &engine.Written{Timing: s.Timing, Actions: s.Actions()}
	}
	return c
}

// steps reads one "liveness: {…}" from each text. A leading "*" selects the container by a pattern.
func steps(t testing.TB, texts ...string) []*engine.Step {
	t.Helper()
	var all []*engine.Step
	for i, text := range texts {
		text, pattern := strings.CutPrefix(text, "*")
		for name, rule := range expect.Decode[map[string]engine.Rule](t, text) {
			k, _ := engine.ParseKind(name)
			faults := rule.Validate(k)
			if faults != nil {
				t.Fatalf("%s: %v", text, faults)
			}
			all = append(all, &engine.Step{
				Kind:    k,
				Rule:    rule,
				Pattern: pattern,
				Layer:   engine.LayerPolicy,
				Name:    fmt.Sprint(i),
			})
		}
	}
	return all
}

// written returns the probes as the steps leave them.
func written(r *engine.Resolution) (probes [3]*engine.Written) {
	for k, after := range r.After {
		if after != nil {
			probes[k] = &after.Written
		}
	}
	return probes
}

const (
	tcp     = "liveness: {tcpSocket: {port: rpc}, initialDelaySeconds: 30, timeoutSeconds: 4}"
	web     = "liveness: {httpGet: {port: http, path: /a, scheme: HTTPS, httpHeaders: [{name: A, value: b}]}}"
	remote  = "liveness: {httpGet: {port: 1, host: db, path: /a}}"
	stanza  = "liveness: {periodSeconds: 20}"
	command = "liveness: {exec: {command: [a, b]}}"
)

func TestResolve(t *testing.T) {
	tests := []struct {
		name   string
		before string
		lock   engine.Lock
		part   *engine.Part
		steps  []string
		// after is empty if nothing changes.
		after string
		// outcome lists the diagnostics as "severity code", and then the missed steps.
		outcome string
	}{
		{
			name:   "a new handler evicts the old and keeps the timings",
			before: tcp,
			steps:  []string{"liveness: {grpc: {port: 1}}"},
			after:  "liveness: {grpc: {port: 1}, initialDelaySeconds: 30, timeoutSeconds: 4}",
		},
		{
			name:   "grpc inherits a named port as its number",
			before: tcp,
			steps:  []string{"liveness: {grpc: {}}"},
			after:  "liveness: {grpc: {port: 7233}, initialDelaySeconds: 30, timeoutSeconds: 4}",
		},
		{
			name:   "grpc resolves a name that it is given",
			before: command,
			steps:  []string{"liveness: {grpc: {port: http}}"},
			after:  "liveness: {grpc: {port: 8080}}",
		},
		{
			name:   "neither the path nor a header is inherited",
			before: web,
			steps:  []string{"liveness: {tcpSocket: {}}"},
			after:  "liveness: {tcpSocket: {port: http}}",
		},
		{
			name:   "a new handler keeps the host, also beside a new port",
			before: remote,
			steps:  []string{"liveness: {tcpSocket: {port: 2}}"},
			after:  "liveness: {tcpSocket: {port: 2, host: db}}",
		},
		{
			name:   "so does Replace",
			before: remote,
			steps:  []string{"liveness: {strategy: Replace, httpGet: {}}"},
			after:  "liveness: {httpGet: {port: 1, host: db}}",
		},
		{
			name:   "an empty host drops it",
			before: remote,
			steps:  []string{`liveness: {tcpSocket: {host: ""}}`},
			after:  "liveness: {tcpSocket: {port: 1}}",
		},
		{
			name:    "grpc cannot keep it",
			before:  remote,
			steps:   []string{"liveness: {grpc: {}}"},
			after:   "liveness: {grpc: {port: 1}}",
			outcome: "warning host-dropped",
		},

		{
			name:   "a part takes a plain value",
			part:   &engine.Part{},
			before: stanza,
			steps:  []string{"liveness: {timeoutSeconds: 5}"},
			after:  "liveness: {periodSeconds: 20, timeoutSeconds: 5}",
		},
		{
			name:   "a part may already meet a bound",
			part:   &engine.Part{},
			before: stanza,
			steps:  []string{"liveness: {atLeast: {periodSeconds: 5}}"},
		},
		{
			name:    "a part is not moved to a bound",
			part:    &engine.Part{},
			before:  stanza,
			steps:   []string{"liveness: {atMost: {periodSeconds: 5}}"},
			outcome: "error unresolvable",
		},
		{
			name:    "a part has no default to hold to a bound",
			part:    &engine.Part{},
			before:  stanza,
			steps:   []string{"liveness: {atLeast: {timeoutSeconds: 5}}"},
			outcome: "error unresolvable",
		},
		{
			name:    "one refusal keeps a part's probe as it is",
			part:    &engine.Part{},
			before:  stanza,
			steps:   []string{"liveness: {timeoutSeconds: 5}", "liveness: {budgetSeconds: 60}"},
			outcome: "error unresolvable",
		},
		{
			name:    "a part's probe cannot be copied",
			part:    &engine.Part{},
			before:  tcp,
			steps:   []string{"startup: {from: livenessProbe}"},
			outcome: "error unresolvable",
		},
		{
			name:    "a part leaves to its base what it does not mention",
			part:    &engine.Part{},
			before:  stanza,
			steps:   []string{"readiness: {strategy: Remove}", "startup: {from: readinessProbe}"},
			outcome: "missed 0; missed 1",
		},
		{
			name:    "unless its container may be in no base",
			part:    &engine.Part{MayBeNew: true},
			steps:   []string{"startup: {from: readinessProbe}"},
			outcome: "error unresolvable",
		},
		{
			name:    "or it deletes the probe",
			part:    &engine.Part{Deletes: [3]bool{engine.Startup: true}},
			steps:   []string{"startup: {from: readinessProbe}"},
			outcome: "error unresolvable",
		},
		{
			name:    "or it has ports, which a handler may name",
			part:    &engine.Part{},
			steps:   []string{"*liveness: {grpc: {}}"},
			outcome: "error unresolvable",
		},

		{
			name:    "exec has no port to inherit",
			before:  command,
			steps:   []string{"liveness: {tcpSocket: {}}"},
			outcome: "error invalid-value",
		},
		{
			name:   "two handlers are both evicted, and the first port wins",
			before: "liveness: {exec: {command: [a]}, httpGet: {port: 1}, tcpSocket: {port: 2}}",
			steps:  []string{"liveness: {grpc: {}}"},
			after:  "liveness: {grpc: {port: 1}}",
		},
		{
			name:   "one of two handlers is kept",
			before: "liveness: {httpGet: {port: 1}, tcpSocket: {port: 2}}",
			steps:  []string{"liveness: {tcpSocket: {}}"},
			after:  "liveness: {tcpSocket: {port: 2}}",
		},
		{
			name:    "two handlers in the input are a warning",
			before:  "liveness: {httpGet: {port: 1}, tcpSocket: {port: 2}}",
			steps:   []string{"liveness: {timeoutSeconds: 2}"},
			after:   "liveness: {httpGet: {port: 1}, tcpSocket: {port: 2}, timeoutSeconds: 2}",
			outcome: "warning multiple-handlers",
		},
		{
			name:   "the same type merges by field, and empty clears",
			before: web,
			steps:  []string{`liveness: {httpGet: {path: /b, scheme: "", httpHeaders: []}}`},
			after:  "liveness: {httpGet: {port: http, path: /b}}",
		},
		{
			name:   "lists are replaced whole",
			before: command,
			steps:  []string{"liveness: {exec: {command: [c]}}"},
			after:  "liveness: {exec: {command: [c]}}",
		},
		{
			name:    "zero is not absent",
			before:  tcp,
			steps:   []string{"liveness: {initialDelaySeconds: 0}"},
			after:   "liveness: {tcpSocket: {port: rpc}, initialDelaySeconds: 0, timeoutSeconds: 4}",
			outcome: "warning shorter-start",
		},

		{
			name:   "Merge adds a complete handler on a named container",
			before: command,
			steps:  []string{"readiness: {tcpSocket: {port: 1}}"},
			after:  command + ", readiness: {tcpSocket: {port: 1}}",
		},
		{
			name:    "Merge adds nothing through a pattern",
			before:  command,
			steps:   []string{"*readiness: {tcpSocket: {port: 1}}"},
			outcome: "missed 0",
		},
		{
			name:    "Merge adds nothing from timings or half a handler",
			before:  command,
			steps:   []string{"readiness: {periodSeconds: 1}", "startup: {httpGet: {path: /}}"},
			outcome: "missed 0; missed 1",
		},
		{
			name:   "an earlier entry reaches a probe that a later one adds",
			before: command,
			steps:  []string{"*readiness: {periodSeconds: 2}", "readiness: {tcpSocket: {port: 1}}"},
			after:  command + ", readiness: {tcpSocket: {port: 1}, periodSeconds: 2}",
		},
		{
			name:   "Replace gives exactly what is given",
			before: web,
			steps:  []string{"liveness: {strategy: Replace, httpGet: {path: /b}}"},
			after:  "liveness: {httpGet: {port: http, path: /b}}",
		},
		{
			name:   "Replace keeps the handler if none is given",
			before: tcp,
			steps:  []string{"liveness: {$patch: replace, periodSeconds: 60}"},
			after:  "liveness: {tcpSocket: {port: rpc}, periodSeconds: 60}",
		},
		{
			name:  "Replace adds, also through a pattern",
			steps: []string{"*readiness: {strategy: Replace, grpc: {port: 1}}"},
			after: "readiness: {grpc: {port: 1}}",
		},
		{
			name:    "Replace with no handler leaves a probe missing",
			steps:   []string{"liveness: {strategy: Replace, periodSeconds: 5}"},
			outcome: "missed 0",
		},
		{
			name:   "AddIfMissing leaves a probe alone",
			before: command,
			steps:  []string{"liveness: {strategy: AddIfMissing, grpc: {port: 1}, periodSeconds: 1}"},
		},
		{
			name:    "a first liveness probe limits the start",
			steps:   []string{"*liveness: {strategy: AddIfMissing, grpc: {port: 1}}"},
			after:   "liveness: {grpc: {port: 1}}",
			outcome: "warning shorter-start",
		},
		{
			name:   "Remove",
			before: command + ", readiness: {grpc: {port: 1}}",
			steps:  []string{"readiness: {$patch: delete}", "startup: {strategy: Remove}"},
			after:  command,
		},
		{
			name:  "a later Remove excuses a miss",
			steps: []string{"liveness: {periodSeconds: 1}", "liveness: {from: readinessProbe}", "liveness: {strategy: Remove}"},
		},
		{
			name:    "an earlier Remove does not",
			before:  command + ", readiness: {grpc: {port: 1}}",
			steps:   []string{"readiness: {strategy: Remove}", "readiness: {periodSeconds: 1}"},
			after:   command,
			outcome: "missed 1",
		},
		{
			name:    "removing a startup probe shortens the start",
			before:  command + ", startup: {grpc: {port: 1}, failureThreshold: 30}",
			steps:   []string{"startup: {strategy: Remove}"},
			after:   command,
			outcome: "warning shorter-start",
		},
		{
			name:   "ifHandler sees what earlier entries left",
			before: web,
			steps: []string{
				"liveness: {ifHandler: tcpSocket, periodSeconds: 20}",
				"liveness: {tcpSocket: {}}",
				"liveness: {ifHandler: tcpSocket, timeoutSeconds: 2}",
				"startup: {ifHandler: exec, timeoutSeconds: 2}",
			},
			after: "liveness: {tcpSocket: {port: http}, timeoutSeconds: 2}",
		},

		{
			name:   "from copies the final handler and timeout",
			before: tcp,
			steps: []string{
				"*startup: {from: livenessProbe, budgetSeconds: 300}",
				"liveness: {grpc: {}, atLeast: {timeoutSeconds: 5}}",
			},
			after: "liveness: {grpc: {port: 7233}, initialDelaySeconds: 30, timeoutSeconds: 5}, " +
				"startup: {grpc: {port: 7233}, timeoutSeconds: 5, failureThreshold: 31}",
		},
		{
			name:   "from yields to a timeout beside it",
			before: tcp,
			steps:  []string{"readiness: {from: livenessProbe, timeoutSeconds: 2}"},
			after:  tcp + ", readiness: {tcpSocket: {port: rpc}, timeoutSeconds: 2}",
		},
		{
			name:   "from copies a default timeout over another",
			before: command + ", readiness: {grpc: {port: 1}, timeoutSeconds: 9}",
			steps:  []string{"readiness: {from: livenessProbe}"},
			after:  command + ", readiness: {exec: {command: [a, b]}, timeoutSeconds: 1}",
		},
		{
			name:    "from finds nothing without its source",
			before:  "readiness: {grpc: {port: 1}}",
			steps:   []string{"readiness: {from: livenessProbe, periodSeconds: 1}"},
			outcome: "missed 0",
		},
		{
			name:   "a later handler cancels from",
			before: tcp,
			steps:  []string{"readiness: {from: livenessProbe}", "readiness: {grpc: {port: 1}}"},
			after:  tcp + ", readiness: {grpc: {port: 1}}",
		},
		{
			name:   "a later field changes the copy",
			before: "liveness: {httpGet: {port: 1, path: /a}}",
			steps:  []string{"readiness: {from: livenessProbe}", "readiness: {httpGet: {path: /b}}"},
			after:  "liveness: {httpGet: {port: 1, path: /a}}, readiness: {httpGet: {port: 1, path: /b}}",
		},
		{
			name:   "Replace cancels from",
			before: command + ", readiness: {grpc: {port: 1}}",
			steps:  []string{"readiness: {from: livenessProbe}", "readiness: {strategy: Replace}"},
		},
		{
			name:    "from may not chain",
			before:  command,
			steps:   []string{"startup: {from: readinessProbe}", "readiness: {from: livenessProbe}"},
			after:   command + ", readiness: {exec: {command: [a, b]}}",
			outcome: "error unresolvable",
		},
		{
			name:    "from may not loop",
			before:  command + ", readiness: {grpc: {port: 1}}",
			steps:   []string{"liveness: {from: readinessProbe}", "readiness: {from: livenessProbe}"},
			outcome: "error unresolvable; error unresolvable",
		},

		{
			name:   "a startup budget counts the delay",
			before: "startup: {grpc: {port: 1}, initialDelaySeconds: 21}",
			steps:  []string{"startup: {budgetSeconds: 301}"},
			after:  "startup: {grpc: {port: 1}, initialDelaySeconds: 21, failureThreshold: 30}",
		},
		{
			name:   "another budget does not",
			before: tcp,
			steps:  []string{"liveness: {budgetSeconds: 60}", "liveness: {periodSeconds: 7}"},
			after: "liveness: {tcpSocket: {port: rpc}, " +
				"initialDelaySeconds: 30, timeoutSeconds: 4, periodSeconds: 7, failureThreshold: 10}",
		},
		{
			name:   "a later threshold cancels a budget",
			before: command,
			steps:  []string{"liveness: {budgetSeconds: 600}", "liveness: {failureThreshold: 4}"},
			after:  "liveness: {exec: {command: [a, b]}, failureThreshold: 4}",
		},
		{
			name:   "a budget follows the bounded period",
			before: command,
			steps:  []string{"liveness: {budgetSeconds: 60, atMost: {periodSeconds: 5}}"},
			after:  "liveness: {exec: {command: [a, b]}, periodSeconds: 5, failureThreshold: 13}",
		},
		{
			name:    "a budget that breaks a bound is refused",
			before:  command,
			steps:   []string{"liveness: {atMost: {failureThreshold: 5}}", "liveness: {budgetSeconds: 600}"},
			outcome: "error unresolvable",
		},
		{
			name:    "a budget never overflows",
			before:  command,
			steps:   []string{"liveness: {periodSeconds: 1, budgetSeconds: 2147483647}"},
			outcome: "error unresolvable",
		},
		{
			name:   "a value inside its bounds is left as written",
			before: tcp,
			steps:  []string{"liveness: {atLeast: {timeoutSeconds: 2, periodSeconds: 10}, atMost: {failureThreshold: 3}}"},
		},
		{
			name:   "a bound sees a zero as its default",
			before: "liveness: {grpc: {port: 1}, periodSeconds: 0}",
			steps:  []string{"liveness: {atLeast: {periodSeconds: 5}}"},
		},
		{
			name:   "a later value cancels a bound",
			before: command,
			steps:  []string{"liveness: {atLeast: {timeoutSeconds: 5}}", "liveness: {timeoutSeconds: 2}"},
			after:  "liveness: {exec: {command: [a, b]}, timeoutSeconds: 2}",
		},
		{
			name:   "a later bound holds an earlier value",
			before: command,
			steps:  []string{"liveness: {timeoutSeconds: 2}", "liveness: {atLeast: {timeoutSeconds: 5}}"},
			after:  "liveness: {exec: {command: [a, b]}, timeoutSeconds: 5}",
		},
		{
			name:   "a later bound cancels one that it contradicts",
			before: tcp,
			steps:  []string{"liveness: {atLeast: {timeoutSeconds: 9}}", "liveness: {atMost: {timeoutSeconds: 6}}"},
		},

		{
			name:   "a handlers lock allows timings and the grace period",
			before: command,
			lock:   engine.LockHandlers,
			steps:  []string{"liveness: {timeoutSeconds: 2, terminationGracePeriodSeconds: 5}"},
			after:  "liveness: {exec: {command: [a, b]}, timeoutSeconds: 2, terminationGracePeriodSeconds: 5}",
		},
		{
			name:    "a handlers lock refuses the rest",
			before:  web + ", readiness: {grpc: {port: 1}}",
			lock:    engine.LockHandlers,
			steps:   []string{"liveness: {httpGet: {path: /b}}", "readiness: {strategy: Remove}", "startup: {grpc: {port: 1}}"},
			outcome: "error locked; error locked; error locked",
		},
		{
			name:   "a no-op passes a lock",
			before: "liveness: {httpGet: {port: 1}}",
			lock:   engine.LockAll,
			steps:  []string{"liveness: {httpGet: {scheme: HTTP}, periodSeconds: 10}", "startup: {strategy: Remove}"},
		},
		{
			name:    "a misspelt lock protects",
			before:  command,
			lock:    "handler",
			steps:   []string{"liveness: {periodSeconds: 11}"},
			outcome: "error locked",
		},

		{
			name:    "a port name that the container lacks is refused",
			before:  tcp,
			steps:   []string{"liveness: {tcpSocket: {port: nope}}"},
			outcome: "error port-name-unresolved",
		},
		{
			name:    "one that the input had is a warning in a new handler too",
			before:  "liveness: {tcpSocket: {port: nope}}",
			steps:   []string{"liveness: {httpGet: {}}"},
			after:   "liveness: {httpGet: {port: nope}}",
			outcome: "warning port-name-unresolved",
		},
		{
			name:    "but grpc cannot take it",
			before:  "liveness: {tcpSocket: {port: nope}}",
			steps:   []string{"liveness: {grpc: {}}"},
			outcome: "error invalid-value",
		},
		{
			name:    "a fault is not copied",
			before:  "liveness: {tcpSocket: {port: nope}}",
			steps:   []string{"readiness: {from: livenessProbe}"},
			outcome: "error port-name-unresolved",
		},
		{
			name:    "a loopback host is refused",
			before:  tcp,
			steps:   []string{"liveness: {tcpSocket: {host: localhost}}"},
			outcome: "error host-is-node",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			c := container(t, tt.before)
			c.Lock = tt.lock
			c.Part = tt.part
			r := engine.Resolve(nil, c, steps(t, tt.steps...)...)

			want := c.Probes
			if tt.after != "" {
				want = container(t, tt.after).Probes
			}
			expect.Equal(t, "probes", want, written(&r))
			changed := r.Changed(engine.Liveness) || r.Changed(engine.Readiness) || r.Changed(engine.Startup)
			expect.Equal(t, "Changed", tt.after != "", changed)

			var outcome []string
			for _, d := range r.Diagnostics {
				outcome = append(outcome, fmt.Sprint(d.Severity, " ", d.Code))
				if d.Severity == engine.SeverityError && d.Cause.Step == nil {
					t.Errorf("no step is blamed for %q", d.Message)
				}
			}
			for _, step := range r.Missed {
				outcome = append(outcome, "missed "+step.Name)
			}
			got := strings.Join(outcome, "; ")
			if got != tt.outcome {
				t.Errorf("outcome = %q, want %q\n%+v", got, tt.outcome, r.Diagnostics)
			}
		})
	}
}

func TestSources(t *testing.T) {
	r := engine.Resolve(nil, container(t, "liveness: {tcpSocket: {port: rpc}, initialDelaySeconds: 0, periodSeconds: 0}"),
		steps(t, "liveness: {httpGet: {path: /a}, atLeast: {timeoutSeconds: 5}}", "startup: {from: livenessProbe, budgetSeconds: 60}")...)
	tests := []struct {
		kind  engine.Kind
		field engine.Field
		want  string
	}{
		{engine.Liveness, engine.FieldHandler, "policy 0 httpGet"},
		{engine.Liveness, engine.FieldPath, "policy 0 httpGet.path"},
		{engine.Liveness, engine.FieldPort, "written  httpGet.port"},
		{engine.Liveness, engine.FieldScheme, "platform-default  "},
		{engine.Liveness, engine.FieldInitialDelay, "written  initialDelaySeconds"},
		{engine.Liveness, engine.FieldPeriod, "platform-default  "},
		{engine.Liveness, engine.FieldTimeout, "policy 0 atLeast.timeoutSeconds"},
		{engine.Startup, engine.FieldTimeout, "policy 1 from"},
		{engine.Startup, engine.FieldFailureThreshold, "policy 1 budgetSeconds"},
	}
	for _, tt := range tests {
		source := r.After[tt.kind].Source(tt.field)
		name := ""
		if source.Step != nil {
			name = source.Step.Name
		}
		got := fmt.Sprint(source.Layer, " ", name, " ", source.Key)
		if got != tt.want {
			t.Errorf("%s %s: source %q, want %q", tt.kind, tt.field, got, tt.want)
		}
	}
}

func TestCauseFallsBackToTheLastStep(t *testing.T) {
	r := engine.Resolve(nil, container(t, tcp), steps(t, "liveness: {periodSeconds: 20}", "liveness: {timeoutSeconds: 9}")...)
	expect.Equal(t, "a field that a step set", "0", r.Cause(engine.Liveness, engine.FieldPeriod).Step.Name)
	expect.Equal(t, "any other field", "1", r.Cause(engine.Liveness, engine.FieldPort).Step.Name)
	expect.Equal(t, "a probe with no step", engine.Source{}, r.Cause(engine.Startup, engine.FieldPort))
}

// smallPlatform runs only TCP probes on numbered ports, and has limits of its own.
func smallPlatform() *engine.Platform {
	small := engine.Kubernetes()
	small.Name = "small"
	small.Handlers = []engine.HandlerType{engine.HandlerTCPSocket}
	small.NamedPorts = false
	small.Lacks = map[engine.Field]string{engine.FieldHost: "small has no host"}
	small.Defaults.Startup.FailureThreshold.Max = 11
	small.Defaults.Startup.PeriodSeconds.Max = 60
	small.Defaults.Liveness.InitialDelaySeconds.Default = 7
	small.Defaults.Liveness.TerminationGracePeriodSeconds.Unsupported = true
	return small
}

func TestABudgetPastThePlatformsCeilingLengthensThePeriod(t *testing.T) {
	c := container(t, "liveness: {tcpSocket: {port: 1}}")
	r := engine.Resolve(smallPlatform(), c, steps(t, "startup: {tcpSocket: {port: rpc}, budgetSeconds: 300}")...)

	want := container(t, "startup: {tcpSocket: {port: 7233}, periodSeconds: 30, failureThreshold: 11}")
	expect.Equal(t, "the startup probe", want.Probes[engine.Startup], written(&r)[engine.Startup])
	delay, _ := r.After[engine.Liveness].Value(engine.FieldInitialDelay)
	expect.Equal(t, "the platform's default delay", 7, delay)
}

func TestAPlatformRefusesWhatItCannotRun(t *testing.T) {
	refusals := map[string]string{
		"startup: {from: livenessProbe, periodSeconds: 10, budgetSeconds: 300}": "above the limit of 11",
		"startup: {from: livenessProbe, budgetSeconds: 601}":                    "more than the 600 s",
		"startup: {from: livenessProbe, failureThreshold: 12}":                  "must be at most 11",
		"startup: {grpc: {port: 1}}":                                            "small cannot run grpc probes",
		"liveness: {tcpSocket: {host: db}}":                                     "small has no host",
		"liveness: {terminationGracePeriodSeconds: 5}":                          "small takes no terminationGracePeriodSeconds",
	}
	for rule, want := range refusals {
		c := container(t, "liveness: {tcpSocket: {port: 1}}")
		r := engine.Resolve(smallPlatform(), c, steps(t, rule)...)
		expect.Equal(t, rule, c.Probes, written(&r))
		if len(r.Diagnostics) != 1 {
			t.Fatalf("%s: want one refusal, got %+v", rule, r.Diagnostics)
		}
		expect.Contains(t, r.Diagnostics[0].Message, want)
	}
}

func TestZeroValuesAreSafe(t *testing.T) {
	var absent *engine.Resolved
	_, known := absent.Schedule()
	if known || absent.Effective() != nil || absent.WithOwnerDefaults() != nil || absent.Faults() != nil {
		t.Error("a nil probe should be an absent one")
	}

	var empty engine.Resolved
	period, _ := empty.Value(engine.FieldPeriod)
	expect.Equal(t, "the period of a zero probe", 10, period)
	expect.Equal(t, "its faults", "error no-handler", summary(empty.Faults()))
	expect.Equal(t, "missed steps", 0, len(engine.Resolve(nil, nil, nil).Missed))
}
