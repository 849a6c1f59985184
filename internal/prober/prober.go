// Package prober runs a probe as the kubelet would. It trusts nothing in the
// probe: a [Target] alone decides where connections go and whether commands run.
package prober

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/internal/support/term"
	"github.com/probesmith/probesmith/probe/engine"
)

// Outcome is how an attempt ends.
type Outcome string

// The outcomes.
const (
	Success Outcome = "success"
	// Warning passes, with an event.
	Warning Outcome = "warning"
	Failure Outcome = "failure"
	// Errored is an attempt that the kubelet would discard.
	Errored Outcome = "error"
	Skipped Outcome = "skipped"
)

// Passes reports whether the kubelet counts the outcome as a success.
func (o Outcome) Passes() bool { return o == Success || o == Warning }

// Result is one attempt. Its texts are safe for a terminal, and hold no secret.
type Result struct {
	Outcome Outcome
	Message string
	// Hint gives the likely cause and the fix, and may be empty.
	Hint string
	Took time.Duration
	// TimedOut says that the attempt was cut off, and so got no answer in all the time that it was given.
	TimedOut bool
	// Err is set, and the outcome is Skipped, if the target could not be used at all.
	Err error
}

// userAgent is that of the kubelet that the tests compare with.
const userAgent = "kube-probe/1.34"

// Dial connects to one of the container's ports.
type Dial func(ctx context.Context, port int) (net.Conn, error)

// Target is a running container.
type Target struct {
	// Host stands for the pod's address in requests.
	Host string
	// InPod says that commands run in the container itself, and so with all of its variables.
	InPod bool
	// Open prepares one attempt, before the attempt's timeout starts. release is called after the attempt.
	Open func(ctx context.Context) (dial Dial, release func(), err error)
	// Exec runs a command and returns its exit code, or an error if the command could not be started.
	// If Exec is nil, exec probes are skipped.
	Exec func(ctx context.Context, command, environment []string) (code int, output string, err error)
}

// ErrUnusable is wrapped by an error of [Target.Exec] that says nothing about the probe, such as a missing right.
var ErrUnusable = errors.New("the pod cannot be reached")

// Probe is a resolved probe and the target to run it against.
type Probe struct {
	Target    *Target
	Container *engine.Container
	*engine.Resolved
	// UnknownBy names what hides a part of the probe, such as a variable, and may be empty.
	UnknownBy string
}

// Timeout returns the time that an attempt may take, or zero if that is unknown.
func (p *Probe) Timeout() time.Duration {
	seconds, _ := p.Value(engine.FieldTimeout)
	return cmp.Or(p.OwnTimeout(), time.Duration(seconds)*time.Second)
}

// Port returns the number of the port that the probe connects to, or 0.
func (p *Probe) Port() int {
	actions := p.CompletedActions()
	if len(actions) != 1 {
		return 0
	}
	return int(p.Container.PortOf(&actions[0]))
}

// Obstacle returns the result of every attempt if there is no use in making one.
func (p *Probe) Obstacle() (Result, bool) {
	for _, d := range p.Faults() {
		switch {
		case d.Rejected:
			return Result{Outcome: Errored, Message: term.Safe("the platform would refuse it: " + d.Message), Hint: term.Safe(d.Hint)}, true
		case d.Code == engine.CodePortNameUnresolved:
			return Result{Outcome: Errored, Message: term.Safe(d.Message), Hint: term.Safe(d.Hint)}, true
		}
	}
	missing := p.missingFromPart()
	switch {
	case missing != "":
		message := "this is only a part of the probe, and does not tell its " + string(missing)
		return skip(message, "try the whole workload, as kustomize build or helm template prints it, or use --live"), true
	case p.ForeignHandler() != "":
		return skip("only its platform can run "+p.ForeignHandler(), ""), true
	case p.Unknown(engine.FieldHandler) || p.Timeout() == 0:
		message := "its handler or its timeout is set by " + cmp.Or(p.UnknownBy, "an expression")
		return skip(term.Safe(message), "give the value with --set"), true
	case p.isExec() && p.Target.Exec == nil:
		return skip("an exec probe runs a command from the manifest", "read the command with explain, and then give --exec to run it"), true
	case !p.isExec() && p.Port() == 0:
		return skip("the probe's port is not known until the workload is deployed", "give the port with --set"), true
	}
	return Result{}, false
}

func (p *Probe) isExec() bool { return p.CompletedActions()[0].Type == engine.HandlerExec }

func skip(message, hint string) Result {
	return Result{Outcome: Skipped, Message: message, Hint: hint}
}

// missingFromPart returns a field that an attempt needs and a part does not write, or "".
func (p *Probe) missingFromPart() engine.Field {
	if !p.IsPart() {
		return ""
	}
	if len(p.Actions) == 0 {
		return engine.FieldHandler
	}
	for _, f := range p.Actions[0].Type.Fields() {
		if p.Unknown(f) && !f.IsOptional() {
			return f
		}
	}
	if p.Unknown(engine.FieldTimeout) {
		return engine.FieldTimeout
	}
	return ""
}

// Run makes one attempt.
func (p *Probe) Run(ctx context.Context, timeout time.Duration) Result {
	if result, blocked := p.Obstacle(); blocked {
		return result
	}
	a := attempt{Probe: p, Action: p.EffectiveActions()[0], timeout: timeout}
	if a.Action.Type != engine.HandlerExec {
		dial, release, err := p.Target.Open(ctx)
		if err != nil {
			return Result{Outcome: Skipped, Message: ErrUnusable.Error(), Err: err}
		}
		defer release()
		a.dial = dial
	}
	start := time.Now()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	result := a.run(ctx)
	if a.Action.Host != nil {
		result.Message += fmt.Sprintf(" (from %s; the kubelet would connect to %q)", p.Target.Host, secret.InText(*a.Action.Host))
	}
	result.Took = time.Since(start)
	result.TimedOut = result.Took >= timeout
	if result.TimedOut {
		result.Hint = cmp.Or(p.ownTimeoutHint(), result.Hint)
	}
	result.Message = term.Safe(result.Message)
	result.Hint = term.Safe(result.Hint)
	return result
}

// ownTimeoutHint is for a late answer. It is empty if timeoutSeconds decides what is late.
func (p *Probe) ownTimeoutHint() string {
	if p.OwnTimeout() == 0 {
		return ""
	}
	return fmt.Sprintf("with no periodSeconds the platform allows an attempt %v; set one, and timeoutSeconds applies", p.OwnTimeout())
}

func (a *attempt) run(ctx context.Context) Result {
	switch a.Action.Type {
	case engine.HandlerExec:
		return a.exec(ctx)
	case engine.HandlerHTTPGet:
		return a.http(ctx)
	case engine.HandlerGRPC:
		return a.grpc(ctx)
	}
	return a.tcp(ctx)
}

// afterDiscarding ends the sentence about attempts that error, for each kind of probe.
var afterDiscarding = [...]string{
	engine.Liveness:  ".",
	engine.Readiness: ", and the pod never turns ready.",
	engine.Startup:   ", and the other probes never begin.",
}

// Next says what the kubelet would do after attempts with this outcome. It returns "" if there is nothing to say.
func (p *Probe) Next(outcome Outcome) string {
	failures := "failureThreshold failures"
	if threshold, known := p.Value(engine.FieldFailureThreshold); known {
		failures = strconv.FormatInt(threshold, 10)
	}
	switch {
	case outcome == Skipped || slices.ContainsFunc(p.Faults(), func(d engine.Diagnostic) bool { return d.Rejected }):
		return ""
	case outcome == Errored:
		return "The kubelet discards an attempt that errors, so it never restarts anything" + afterDiscarding[p.Kind]
	case outcome == Failure && p.Kind == engine.Readiness:
		return fmt.Sprintf("After %s in a row the pod gets no traffic. Nothing is restarted.", failures)
	case outcome == Failure:
		return fmt.Sprintf("After %s in a row the kubelet restarts the container.", failures)
	case outcome == Warning:
		return "The kubelet counts it as a success, and records a ProbeWarning event."
	}
	return ""
}
