package model

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/probe/engine"
)

// Difference says in a few words how a probe changes; nil is an absent one. It
// shows no command and no header, since those may hold a secret.
func Difference(before, after *engine.Resolved) string {
	switch {
	case after == nil:
		return "removed"
	case before == nil:
		return "added, with " + handlerNames(after)
	}
	parts := handlerDifference(before, after)
	for _, f := range engine.NumberFields() {
		if was, now := numberText(before, f), numberText(after, f); was != now {
			parts = append(parts, string(f)+" "+was+" -> "+now)
		}
	}
	if own := before.OwnTimeout(); own != 0 && after.OwnTimeout() == 0 {
		parts = append(parts, "an attempt is no longer limited to "+own.String())
	} else if now := after.OwnTimeout(); now != own {
		parts = append(parts, "an attempt is now limited to "+now.String())
	}
	for _, gap := range before.Gaps {
		if gap.Field == "" && gap.Path != "" && !slices.Contains(after.Gaps, gap) {
			parts = append(parts, gap.Path+" dropped")
		}
	}
	if parts == nil {
		return "the same values, written another way"
	}
	return strings.Join(parts, ", ")
}

func handlerDifference(before, after *engine.Resolved) (parts []string) {
	if was, now := handlerNames(before), handlerNames(after); was != now {
		return []string{was + " -> " + now}
	}
	old := before.EffectiveActions()
	for i, a := range after.EffectiveActions() {
		for _, f := range a.Type.Fields() {
			switch name := string(a.Type) + "." + string(f); {
			case a.Same(&old[i], f):
			case f == engine.FieldCommand || f == engine.FieldHeaders:
				parts = append(parts, name)
			default:
				parts = append(parts, name+" "+fieldText(before, &old[i], f)+" -> "+fieldText(after, &a, f))
			}
		}
	}
	return parts
}

func handlerNames(r *engine.Resolved) string {
	var names []string
	for _, a := range r.CompletedActions() {
		names = append(names, string(a.Type))
	}
	return cmp.Or(strings.Join(names, "+"), r.ForeignHandler(), "no handler")
}

func numberText(r *engine.Resolved, f engine.Field) string {
	if value, known := r.Value(f); known {
		return strconv.FormatInt(value, 10)
	}
	return absence(r, f)
}

func fieldText(r *engine.Resolved, a *engine.Action, f engine.Field) string {
	if !a.Has(f) {
		return absence(r, f)
	}
	if f == engine.FieldPort {
		return a.Port.String()
	}
	return cmp.Or(secret.InText(**a.Text(f)), "unset")
}

func absence(r *engine.Resolved, f engine.Field) string {
	if r.Unknown(f) {
		return "unknown"
	}
	return "unset"
}
