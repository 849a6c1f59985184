package diagnose

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/probe/engine"
)

// symptom is the way in which attempts fail. The kubelet tells it only as text.
type symptom uint8

// The symptoms, from the least telling to the most.
const (
	// unclear is a message that is not known here.
	unclear symptom = iota
	// closed is a port that takes no connection, or drops it.
	closed
	// refusing is a failure that gives no reason, such as a command's exit code.
	refusing
	timedOut
	// notYet is a 503 or NOT_SERVING, which programs also give while they start. unwell is any other 5xx.
	notYet
	unwell
	// rejected is a 4xx, or a gRPC service that the server lacks.
	rejected
	// These can never pass, whatever the program does.
	tlsToPlain
	plainToTLS
	otherProtocol
	noProgram
	noPortName
)

func (s symptom) canNeverPass() bool { return s >= tlsToPlain }

var (
	statusMessage = lazy.Regexp(`^HTTP probe failed with statuscode: (\d+)`)
	// request matches what comes before the cause, and has the user's own path in it.
	request = lazy.Regexp(`^Get "(?:[^"\\]|\\.)*": `)
	// missingProgram matches the complaint of the runtime, and that of a shell.
	missingProgram = lazy.Regexp(`unable to start container process|executable file not found|` +
		`^\S*sh: (line )?(\d+: )?\S+: (command )?not found`)
)

// phrases holds what the kubelet and Go's libraries say of a connection. The first that matches counts.
var phrases = []struct {
	text string
	symptom
}{
	{"strconv.Atoi: parsing", noPortName},
	{"server gave HTTP response to HTTPS client", tlsToPlain},
	{"does not look like a TLS handshake", tlsToPlain},
	{`malformed HTTP response "\x15\x03`, plainToTLS},
	{"malformed HTTP", otherProtocol},
	{"does not implement the grpc health protocol", otherProtocol},
	{"code = NotFound", rejected},
	{`responded with "SERVICE_UNKNOWN"`, rejected},
	{"service unhealthy", notYet},
	{"failed to connect service", closed},
	{"connection refused", closed},
	{"connection reset", closed},
	{"EOF", closed},
	{"deadline exceeded", timedOut},
	{"imeout", timedOut},
}

// symptomOf reads an attempt of the probe.
func (p *Probe) symptomOf(attempt model.Attempt) symptom {
	if p.Action.Type == engine.HandlerExec {
		return symptomOfCommand(attempt)
	}
	if match := statusMessage().FindStringSubmatch(attempt.Output); match != nil {
		status, _ := strconv.Atoi(match[1])
		return p.symptomOfStatus(status)
	}
	cause := request().ReplaceAllString(attempt.Output, "")
	for _, phrase := range phrases {
		if strings.Contains(cause, phrase.text) {
			return phrase.symptom
		}
	}
	return unclear
}

// symptomOfCommand makes nothing of what the command has printed about its own connections.
func symptomOfCommand(attempt model.Attempt) symptom {
	switch {
	case strings.HasPrefix(attempt.Output, "command timed out") || strings.HasPrefix(attempt.Output, `command "`):
		return timedOut
	case missingProgram().MatchString(attempt.Output):
		return noProgram
	case attempt.Outcome == "error":
		return unclear
	}
	return refusing
}

func (p *Probe) symptomOfStatus(status int) symptom {
	switch {
	case status >= 500 && p.IsRewritten:
		return refusing // a proxy also answers so for a closed port
	case status == 503 || status == 429:
		return notYet
	case status >= 500:
		return unwell
	}
	return rejected
}

// failure is the failed attempts of one probe that have one symptom.
type failure struct {
	symptom
	// output is that of the latest.
	output string
	// count is a lower bound, since the kubelet drops events.
	count       int64
	first, last time.Time
}

// failuresOf returns one for each symptom, oldest first.
func (r *Replica) failuresOf(p *Probe) (failures []failure) {
	for _, e := range r.events() {
		attempt, isAttempt := e.Attempt()
		if !isAttempt || attempt.Probe != p.Kind || attempt.Outcome == "warning" {
			continue
		}
		f := failure{symptom: p.symptomOf(attempt), output: attempt.Output, count: e.Count, first: e.First, last: e.Last}
		if i := slices.IndexFunc(failures, func(other failure) bool { return other.symptom == f.symptom }); i >= 0 {
			failures[i].add(f)
		} else {
			failures = append(failures, f)
		}
	}
	slices.SortFunc(failures, func(a, b failure) int { return cmp.Or(a.first.Compare(b.first), cmp.Compare(a.symptom, b.symptom)) })
	return failures
}

func (f *failure) add(other failure) {
	f.count += other.count
	if other.first.Before(f.first) {
		f.first = other.first
	}
	if other.last.After(f.last) {
		f.last = other.last
		f.output = other.output
	}
}

// failureAt returns the way in which a probe was failing just before a time, or nil.
// An event keeps only its latest time. So if none is that close, it returns the most telling of all.
func (r *Replica) failureAt(p *Probe, at time.Time) *failure {
	failures := r.failuresOf(p)
	if failures == nil {
		return nil
	}
	from := at.Add(-seconds(p.Verdict(engine.Hanging).Latest) - lag)
	isFar := func(f failure) bool {
		return f.symptom == unclear || f.last.Before(from) || f.last.After(at.Add(time.Second))
	}
	if near := slices.DeleteFunc(slices.Clone(failures), isFar); len(near) > 0 {
		byTime := func(a, b failure) int { return cmp.Or(a.last.Compare(b.last), cmp.Compare(a.symptom, b.symptom)) }
		return new(slices.MaxFunc(near, byTime))
	}
	// Fewer failures than the threshold have killed nothing, and made nothing unready.
	byWeight := func(a, b failure) int {
		return cmp.Or(cmp.Compare(min(a.count, p.Failures), min(b.count, p.Failures)), cmp.Compare(a.symptom, b.symptom))
	}
	return new(slices.MaxFunc(failures, byWeight))
}

// passedBeforeFailing reports whether the events of the present run leave a gap, in which the probe must have passed.
func (r *Replica) passedBeforeFailing(p *Probe) bool {
	if r.State.Running == nil || r.Restarts > 0 || (r.Probes[engine.Startup] != nil && p.Kind != engine.Startup) {
		return false // other runs, or the wait for the startup probe, leave gaps too
	}
	turn := seconds(max(p.Period, p.Timeout))
	expectedBy := r.State.Running.Started.Add(seconds(p.Delay))
	for _, f := range r.failuresOf(p) {
		isSparse := f.last.Sub(f.first) > time.Duration(2*f.count)*turn+lag
		if isSparse || f.first.After(expectedBy.Add(2*turn+lag)) {
			return true
		}
		expectedBy = later(expectedBy, f.last)
	}
	return false
}

// hasRelapsed reports whether a container that is ready now has been ready before, and unready in between.
func (r *Replica) hasRelapsed() bool {
	p := r.Probes[engine.Readiness]
	if p == nil || !r.Ready || r.State.Running == nil {
		return false
	}
	failed := r.failureAt(p, r.containersReady().Since)
	if failed == nil || failed.count < p.Failures || r.containersReady().Since.Before(failed.first) {
		return false
	}
	// Once it has passed, a startup probe that checks the same has shown that the check passes.
	return r.passedBeforeFailing(p) || (r.Restarts == 0 && p.ChecksAlike(r.Probes[engine.Startup]))
}
