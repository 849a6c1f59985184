package diagnose

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/probe/engine"
)

// remedy is what to change for one diagnosis. No change tightens a probe, or sets a handler of its own.
type remedy struct {
	changes []change
	// suggestion is an override that the user must judge, or is empty.
	suggestion string
	advice     []string
}

// change becomes a policy of its own, named after its purpose. So applying a later remedy never takes back an earlier one.
type change struct {
	purpose, reason string
	// overrides each go into an entry of the policy.
	overrides []string
	// outranks says that another policy sets the same field.
	outranks bool
}

// The guesses, for what has never been measured.
const (
	leastGuessedBudget  = 5 * time.Minute
	leastGuessedTimeout = 5
	// margin multiplies a time that was not enough, or only just.
	margin = 3
)

func (j *judge) remedy() (r remedy) {
	switch j.cause {
	case report.KilledWhileStarting:
		r.changes = j.moreTimeToStart()
		if j.failed != nil && j.failed.symptom == timedOut {
			r.changes = append(r.changes, j.longerTimeout())
		}
	case report.SlowAnswers:
		r.changes = []change{j.longerTimeout()}
	case report.WrongCheck:
		if handler := j.likelyHandler(); handler != "" {
			r.suggestion = j.probe.Kind.Key() + ": {" + handler + "}"
		}
		r.advice = []string{"Correct the " + j.probe.Kind.String() + " probe.", j.whereToChange(j.probe.Kind, engine.FieldHandler)}
		return r
	default:
		return r
	}
	for _, c := range r.changes {
		r.advice = append(r.advice, c.reason)
	}
	r.advice = append(r.advice, j.whereToChangeTimes())
	if j.Pod.Lock != engine.Unlocked && j.Pod.Lock != engine.LockHandlers {
		r.changes = nil
		r.advice = append(r.advice, "The pod's annotation "+engine.LockAnnotation+" forbids a policy to make that change.")
	} else {
		r.advice = append(r.advice, j.howToApply())
	}
	return r
}

// budget returns the seconds to allow for a start, and the sentence that asks for them.
func (j *judge) budget() (int64, string) {
	needed := seconds(j.run.Seconds)
	if seen := j.startsSeen(); seen.count > 0 {
		budget := whole(margin * max(needed, seen.slowest))
		return budget, fmt.Sprintf("Give it %d s to start, which is %d times the slowest start that was seen.", budget, margin)
	}
	budget := whole(max(margin*needed, leastGuessedBudget))
	return budget, fmt.Sprintf("Give it %d s to start. That is a guess, since no start has been timed.", budget)
}

func (j *judge) moreTimeToStart() []change {
	budget, reason := j.budget()
	startup := j.Probes[engine.Startup]
	c := change{purpose: "start", reason: reason}
	// A startup probe that has passed does not shield liveness, and a lock on handlers lets none be added.
	if j.probe.Kind == engine.Liveness && (startup != nil || j.Pod.Lock == engine.LockHandlers) {
		c.purpose = "liveness-delay"
		c.overrides = []string{fmt.Sprintf("livenessProbe: {atLeast: {initialDelaySeconds: %d}}", budget)}
		c.outranks = j.probe.SetBy[engine.FieldInitialDelay] != ""
		return []change{c}
	}
	if startup == nil || (startup.IsAdded && startup.ChecksAlike(j.Probes[engine.Liveness])) {
		c.overrides = []string{fmt.Sprintf("startupProbe: {strategy: AddIfMissing, from: livenessProbe, budgetSeconds: %d}", budget)}
	}
	if startup != nil {
		failures := engine.FailuresToSpan(budget, startup.Period)
		c.overrides = append(c.overrides, fmt.Sprintf("startupProbe: {atLeast: {failureThreshold: %d}}", failures))
		c.outranks = startup.SetBy[engine.FieldFailureThreshold] != ""
	}
	return []change{c}
}

func (j *judge) longerTimeout() change {
	p := j.probe
	timeout := max(margin*p.Timeout, leastGuessedTimeout)
	const whyGuessed = "That is a guess, since the kubelet does not time a late answer."
	return change{
		purpose:   p.Kind.String() + "-timeout",
		reason:    fmt.Sprintf("Give its %s probe a timeout of %d s. %s", p.Kind, timeout, whyGuessed),
		overrides: []string{fmt.Sprintf("%s: {atLeast: {timeoutSeconds: %d}}", p.Kind.Key(), timeout)},
		outranks:  p.SetBy[engine.FieldTimeout] != "",
	}
}

func (j *judge) whereToChangeTimes() string {
	if j.cause == report.SlowAnswers {
		return j.whereToChange(j.probe.Kind, engine.FieldTimeout)
	}
	if j.probe.Kind == engine.Liveness && j.Probes[engine.Startup] != nil {
		return j.whereToChange(engine.Liveness, engine.FieldInitialDelay)
	}
	return j.whereToChange(engine.Startup, engine.FieldFailureThreshold)
}

func (r *Replica) whereToChange(k engine.Kind, f engine.Field) string {
	if policy := cmp.Or(r.Probes[k], &Probe{}).SetBy[f]; policy != "" {
		return r.quote(policy) + " sets this value, so change it in that policy."
	}
	sentence := strings.TrimSpace(r.SetAt[k].Sentence())
	return strings.TrimSuffix(sentence, ".") + "."
}

// howToApply says how a policy reaches the running pods.
func (r *Replica) howToApply() string {
	const apply = "Or, if probesmith's controller is installed, apply the policy that -o policy prints, and "
	switch kind := r.Pod.Workload.Kind; {
	case kinds.Named(kind).RunsToEnd || kind == "Pod":
		return apply + "create the pod again."
	case kind == "StatefulSet" || kinds.Named(kind).Name == "" || r.Pod.Owner.Kind != "":
		return apply + "replace the pods by naming the workload, because rollout --all skips a pod that may be recovering data: " +
			r.probesmith("rollout") + "."
	}
	return apply + "replace the pods: " + r.probesmith("rollout") + "."
}
