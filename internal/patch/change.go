package patch

import (
	"slices"
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/probe"
)

// Change is one probe that is written anew.
type Change struct {
	File      string
	Workload  policy.Workload
	Container string
	Kind      probe.Kind
	What      string
}

// Describe says in a few words how a probe changes. It names the fields of a
// handler, and never their values, since a header or a command may hold a secret.
func Describe(before, after *probe.Resolved) string {
	switch {
	case after == nil:
		return "removed"
	case before == nil:
		return "added, with " + handlerNames(after)
	}
	var parts []string
	if was, now := handlerNames(before), handlerNames(after); was != now {
		parts = append(parts, was+" -> "+now)
	} else if len(after.Actions) > 0 {
		for _, f := range after.Actions[0].Type.Fields() {
			if !after.Actions[0].Same(&before.Actions[0], f) {
				parts = append(parts, now+"."+string(f))
			}
		}
	}
	for _, f := range probe.NumberFields() {
		was, wasSet := before.Get(f)
		if now, set := after.Get(f); now == was && set == wasSet && before.Unknown(f) == after.Unknown(f) {
			continue
		}
		if was, now := effective(before, f), effective(after, f); was != now {
			parts = append(parts, string(f)+" "+was+" -> "+now)
		} else {
			parts = append(parts, string(f)+" still "+now)
		}
	}
	for _, gap := range before.Gaps {
		if gap.Field == "" && gap.Path != "" && !slices.Contains(after.Gaps, gap) {
			parts = append(parts, gap.Path+" dropped")
		}
	}
	return strings.Join(parts, ", ")
}

func handlerNames(r *probe.Resolved) string {
	if len(r.Actions) == 0 {
		return "no handler"
	}
	var names []string
	for _, a := range r.Actions {
		names = append(names, string(a.Type))
	}
	return strings.Join(names, "+")
}

func effective(r *probe.Resolved, f probe.Field) string {
	value, known := r.Value(f)
	switch {
	case known:
		return strconv.FormatInt(value, 10)
	case r.Unknown(f):
		return "unknown"
	}
	return "unset"
}
