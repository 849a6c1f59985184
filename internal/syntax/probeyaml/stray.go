package probeyaml

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/internal/support/suggest"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// terraformNames has what Terraform providers call each field. Their users type those in YAML by mistake.
var terraformNames = map[engine.Field]string{
	engine.FieldHandler:          "transport",
	engine.FieldInitialDelay:     "initial_delay",
	engine.FieldPeriod:           "interval_seconds",
	engine.FieldTimeout:          "timeout",
	engine.FieldFailureThreshold: "failure_count_threshold",
	engine.FieldSuccessThreshold: "success_count_threshold",
	engine.FieldGracePeriod:      "termination_grace_period_seconds",
}

// strayInProbe notes a key that a probe does not have.
func (p *reading) strayInProbe(name string) {
	if p.Loose && !isMisspelling(name, probeKeys()) {
		return
	}
	at := engine.Gap{Path: document.Path{}.Key(name).String()}
	p.fault(at, engine.CodeUnknownField, fmt.Sprintf("a probe has no field %q", secret.InText(name)), p.hintForStray(name))
}

// probeKeys returns the keys that a probe has: its handlers and its numbers.
func probeKeys() (keys []string) {
	for _, t := range engine.HandlerTypes() {
		keys = append(keys, string(t))
	}
	for _, f := range engine.NumberFields() {
		keys = append(keys, string(f))
	}
	return keys
}

// hintForStray guesses what was meant by a key that a probe does not have.
func (p *reading) hintForStray(name string) string {
	switch {
	case name == terraformNames[engine.FieldHandler]:
		return "give a handler: httpGet or tcpSocket"
	case name == "enabled" && slices.Contains(p.OtherKeys, "strategy"):
		return "to switch a probe off, use strategy: Remove"
	case name == "enabled":
		return "this is a chart's switch that was copied into the probe; the template must leave it out"
	case name == "$patch":
		return "this key works only in a patch, not in a manifest that is applied"
	}
	for _, f := range engine.NumberFields() {
		if name == terraformNames[f] {
			return "did you mean " + string(f) + "?"
		}
	}
	for _, t := range engine.HandlerTypes() {
		if slices.Contains(t.Fields(), engine.Field(name)) {
			return "it belongs inside the handler, as in " + string(t) + "." + name
		}
	}
	return suggest.Hint(name, append(probeKeys(), p.OtherKeys...))
}

func (p *reading) strayInHandler(t engine.HandlerType, name string) {
	var known []string
	for _, f := range t.Fields() {
		known = append(known, string(f))
	}
	if p.Loose && !isMisspelling(name, known) {
		return
	}
	hint := "move it out of " + string(t) + ", to the probe's own level"
	if !engine.Field(name).IsNumber() && !slices.Contains(p.OtherKeys, name) {
		hint = suggest.Hint(name, known)
	}
	at := engine.Gap{Path: document.Path{}.Key(string(t), name).String(), Handler: t}
	p.fault(at, engine.CodeUnknownField, fmt.Sprintf("%s has no field %q", t, secret.InText(name)), hint)
}

// isMisspelling reports whether a key is so near a known key that it can hardly mean anything else. A short key counts
// only if it has the same letters. A key in another naming style, such as "timeout_seconds", does not count.
func isMisspelling(key string, known []string) bool {
	_, near := suggest.Nearest(key, known, min(len(key)/5, 2))
	hasSameLetters := func(name string) bool {
		return len(name) == len(key) && slices.Equal(sortedLetters(name), sortedLetters(key))
	}
	return (near && !strings.ContainsAny(key, "_-")) || slices.ContainsFunc(known, hasSameLetters)
}

func sortedLetters(word string) []byte { return slices.Sorted(slices.Values([]byte(word))) }
