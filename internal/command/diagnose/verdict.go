package diagnose

import (
	"fmt"
	"strings"
	"time"

	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/support/term"
	"github.com/probesmith/probesmith/internal/support/words"
)

// verdict is what is wrong with one replica.
type verdict struct {
	*Replica
	cause report.Cause
	// probe is nil where none is the cause. failed may be nil even so, if the events are gone.
	probe  *Probe
	failed *failure
	run    *report.Run
	// evidence and advice are sentences.
	evidence, advice []string
}

// judge looks at one replica.
type judge struct {
	verdict
	peers peers
	// now is by the clock of the replica's node. Trouble that ended before oldest is over.
	now, oldest time.Time
	hasEvents   bool
}

func (v *verdict) say(format string, args ...any) {
	v.evidence = append(v.evidence, fmt.Sprintf(format, args...))
}

func (v *verdict) advise(format string, args ...any) {
	v.advice = append(v.advice, fmt.Sprintf(format, args...))
}

// quote returns the start of an outside text, on one line and with no secret.
func (r *Replica) quote(text string) string {
	const longest = 200
	runes := []rune(strings.Join(strings.Fields(r.secrets.InPod(text)), " "))
	if len(runes) > longest {
		// The cause comes last.
		runes = []rune(string(runes[:longest/4]) + " … " + string(runes[len(runes)-longest*3/4:]))
	}
	return term.Safe(string(runes))
}

// sayFailure quotes the failed attempts, or says why there are none.
func (j *judge) sayFailure(p *Probe) {
	switch {
	case j.failed == nil:
		j.say("No event says how the %s probe fails: %s.", p.Kind, j.whyNoEvents())
	case j.failed.output == "":
		j.say("The %s probe failed at least %s, and printed nothing.", p.Kind, times(j.failed.count))
	default:
		j.say("The %s probe failed at least %s: %s", p.Kind, times(j.failed.count), j.quote(j.failed.output))
	}
}

func (j *judge) whyNoEvents() string {
	if !j.hasEvents {
		return "no events were read"
	}
	return "events expire after an hour, and the kubelet drops most events of a pod in a restart loop"
}

func times(n int64) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprint(n, " times")
}

func (j *judge) ago(at time.Time) string {
	return report.FormatDuration(max(j.now.Sub(at), 0)) + " ago"
}

// kubectl returns a command about the replica's pod.
func (r *Replica) kubectl(arguments ...string) string {
	return command(r.Pod.Workload.Namespace, append([]string{"kubectl"}, arguments...)...)
}

func (r *Replica) logs() string { return r.kubectl("logs", r.Pod.Name, "-c", r.Name) }

func (r *Replica) lastLogs() string { return r.kubectl("logs", r.Pod.Name, "-c", r.Name, "--previous") }

// probesmith returns a command about the replica's workload.
func (r *Replica) probesmith(arguments ...string) string {
	w := r.Pod.Workload
	return command(w.Namespace, append(append([]string{"probesmith"}, arguments...), strings.ToLower(w.Kind)+"/"+w.Name)...)
}

func command(namespace string, line ...string) string {
	if namespace != "" {
		line = append(line, "-n", namespace)
	}
	return "`" + words.Command(line...) + "`"
}
