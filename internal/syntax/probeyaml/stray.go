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

func (p *reading) strayInProbe(name string) {
	var known []string
	hint := ""
	for _, t := range engine.HandlerTypes() {
		known = append(known, string(t))
		if hint == "" && slices.Contains(t.Fields(), engine.Field(name)) {
			hint = "it belongs inside the handler, as in " + string(t) + "." + name
		}
	}
	for _, f := range engine.NumberFields() {
		if known = append(known, string(f)); name == terraformNames[f] {
			hint = "did you mean " + string(f) + "?"
		}
	}
	if p.Loose && !isMisspelling(name, known) {
		return
	}
	switch {
	case name == terraformNames[engine.FieldHandler]:
		hint = "give a handler: httpGet or tcpSocket"
	case name == "enabled" && !slices.Contains(p.OtherKeys, "strategy"):
		hint = "it is a chart's switch that was copied into the probe; the template must leave it out"
	case name == "enabled":
		hint = "to switch a probe off, use strategy: Remove"
	case name == "$patch":
		hint = "it works in a patch, not in a manifest that is applied"
	case hint == "":
		hint = suggest.Hint(name, append(known, p.OtherKeys...))
	}
	p.fault(engine.Gap{Path: document.Path{}.Key(name).String()}, engine.CodeUnknownField, fmt.Sprintf("a probe has no field %q", secret.InText(name)), hint)
}

func (p *reading) strayInHandler(t engine.HandlerType, name string) {
	var known []string
	for _, f := range t.Fields() {
		known = append(known, string(f))
	}
	if p.Loose && !isMisspelling(name, known) {
		return
	}
	hint := "move it out of " + string(t) + ", to stand beside it"
	if !engine.Field(name).IsNumber() && !slices.Contains(p.OtherKeys, name) {
		hint = suggest.Hint(name, known)
	}
	at := engine.Gap{Path: document.Path{}.Key(string(t), name).String(), Handler: t}
	p.fault(at, engine.CodeUnknownField, fmt.Sprintf("%s has no field %q", t, secret.InText(name)), hint)
}

// isMisspelling reports whether a key is so near a known one that it can hardly be meant as another.
// A short key can, unless it has the same letters. So can one in another naming style, such as "timeout_seconds".
func isMisspelling(key string, known []string) bool {
	_, near := suggest.Nearest(key, known, min(len(key)/5, 2))
	hasSameLetters := func(name string) bool {
		return len(name) == len(key) && slices.Equal(sortedLetters(name), sortedLetters(key))
	}
	return (near && !strings.ContainsAny(key, "_-")) || slices.ContainsFunc(known, hasSameLetters)
}

func sortedLetters(word string) []byte { return slices.Sorted(slices.Values([]byte(word))) }
