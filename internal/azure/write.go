package azure

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// Write implements [model.Site].
func (s *site) Write(r *engine.Resolution) (diagnostics []engine.Diagnostic) {
	edited := s.node
	for _, k := range engine.Kinds() {
		if !r.Changed(k) {
			continue
		}
		var before, after *node
		if len(s.probes[k]) > 0 {
			before = s.probes[k][0]
		}
		if r.After[k] != nil {
			after = s.compose(r, k, before)
		}
		if before != nil && after != nil && document.Equal(before, after) {
			r.After[k] = r.Before[k] // the platform has no other way to say it
		} else if field, message, hint := s.objection(k, r.After[k], before, after); message != "" {
			diagnostics = append(diagnostics, engine.Diagnostic{
				Code: model.CodeNotSettable, Severity: engine.SeverityError, Container: s.container.Name, Kind: k,
				Path: string(field), Message: message, Hint: hint, Cause: r.Cause(k, field),
			})
		} else {
			edited = s.shape.put(edited, k, before, after)
			diagnostics = slices.Concat(diagnostics, s.cutsStart(r, k), s.dropsUnsent(r, k, before, after))
		}
	}
	if changes := s.diff(change{before: s.node, after: edited}); changes != nil {
		s.wanted = edited
		s.text.rewrite(s.node, edited, changes)
	}
	return diagnostics
}

func (s *site) compose(r *engine.Resolution, k engine.Kind, before *node) *node {
	after := s.shape.write(before, k, s.container.Probes[k], &r.After[k].Written)
	if step := r.After[k].Source(engine.FieldHandler).Step; step != nil && step.Rule.From != "" {
		if from, _ := engine.ParseKind(step.Rule.From); len(s.probes[from]) > 0 {
			return s.borrow(after, s.probes[from][0])
		}
	}
	return after
}

// became reports whether another reading of the container has the probes that were meant.
func (s *site) became(other *site) bool {
	for k, probes := range other.probes {
		if !slices.EqualFunc(s.shape.find(cmp.Or(s.wanted, s.node), engine.Kind(k)), probes, document.Equal) {
			return false
		}
	}
	return true
}

// objection says why a probe cannot be replaced by another, or nothing.
func (s *site) objection(k engine.Kind, wanted *engine.Resolved, before, after *node) (field engine.Field, message, hint string) {
	if len(s.probes[k]) > 1 {
		return "", "the container has several " + k.String() + " probes, or may have", "keep one"
	}
	for _, c := range s.diff(change{before: s.node, after: s.shape.put(s.node, k, before, after)}) {
		if by := s.overwrites(c); by != "" && c.before == nil {
			return "", cmp.Or(c.key, "the probe") + " would be added to what comes from " + by + ", which is not edited", "add it there, or leave this container out with --container"
		} else if by != "" {
			return "", cmp.Or(c.key, "the probe") + " is set by " + by + ", and is not overwritten", "change it there"
		}
	}
	return "", "", ""
}

// dropsUnsent warns when an edit changes a field whose written setting was not being sent to Azure.
func (s *site) dropsUnsent(r *engine.Resolution, k engine.Kind, before, after *node) (warnings []engine.Diagnostic) {
	for _, f := range s.unsent(k) {
		if after != nil && !document.Equal(get(before, f.Field), get(after, f.Field)) {
			warnings = append(warnings, engine.Diagnostic{
				Code: RuleNotSent, Severity: engine.SeverityWarning, Container: s.container.Name, Kind: k, Path: f.Field, Cause: r.Cause(k, engine.FieldHandler),
				Message: "the " + f.Field + " that is written had no effect on a TCP probe, and is not kept", Hint: "if you want it, give it with the new handler",
			})
		}
	}
	return warnings
}

// cutsStart warns of a new startup probe that allows less than ImplicitStartSeconds.
func (s *site) cutsStart(r *engine.Resolution, k engine.Kind) []engine.Diagnostic {
	schedule, known := r.After[k].Schedule()
	if k != engine.Startup || r.Before[k] != nil || s.ingress == "" || !known || schedule.SafeStart() >= ImplicitStartSeconds {
		return nil
	}
	return []engine.Diagnostic{{
		Code: engine.CodeShorterStart, Severity: engine.SeverityWarning, Container: s.container.Name, Kind: k, Cause: r.Cause(k, engine.FieldFailureThreshold),
		Message: fmt.Sprintf("the container now has %d s to start; with no startup probe, Azure probably allows about %d s", schedule.SafeStart(), ImplicitStartSeconds),
		Hint:    "if it needs longer, set budgetSeconds",
	}}
}

// borrow gives a copied probe the expressions of its source, so that the two stay in step.
func (all origins) borrow(copied, source *node) *node {
	if o := all[source]; all[copied] == nil && o != nil && o.own && document.Equal(asNumber(source), copied) {
		return source
	}
	if all[copied] != nil || document.TypeOf(copied) < document.List {
		return copied
	}
	return document.MapChildren(copied, func(key string, child *node) *node {
		from := get(source, key)
		if i, err := strconv.Atoi(key); err == nil && i < len(document.Items(source)) {
			from = document.Items(source)[i]
		}
		return all.borrow(child, from)
	})
}
