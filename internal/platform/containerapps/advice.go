package containerapps

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/probe/engine"
)

// implicitProbes describes those that Azure's documentation says it adds.
var implicitProbes = [...]string{
	engine.Liveness:  "with timings that it does not state",
	engine.Readiness: "with delay 3, period 5, timeout 5 and 48 failures",
	engine.Startup:   "with delay 1, period 1, timeout 3 and 240 failures, which allows about 240 s before the declared probes begin",
}

// extraNotes is [model.Container.ExtraNotes].
func (c *container) extraNotes(k engine.Kind, p *engine.Resolved) []string {
	if p == nil {
		return c.notesOnAbsence(k)
	}
	_, isProvider := c.app.dialect.(providerShape)
	if isProvider && len(c.Probes[k]) > 1 && !evaluated.IsUnknown(c.Probes[k][1]) {
		return []string{"None of this applies: there are several such blocks, so the provider sends none."}
	}
	notes := c.app.dialect.extraNotes(p)
	for _, f := range c.unsent(k) {
		notes = append(notes, asSentence(f.Message))
	}
	if k == engine.Liveness && c.ingress != "" && c.Container.Probes[engine.Startup] == nil {
		notes = append(notes, "These times count only this probe. "+
			"With no startup probe, Azure probably adds one, which holds it back for up to about 240 s.")
	}
	if _, written := p.Get(engine.FieldSuccessThreshold); k != engine.Readiness && (!written || isProvider) {
		notes = append(notes, "No success threshold is sent, so the portal shows it empty. Empty means 1.")
	}
	schedule, known := p.Schedule()
	if start := schedule.Period * schedule.Failures; k == engine.Startup && known && start < implicitStartSeconds && schedule.Delay == 0 {
		notes = append(notes, fmt.Sprintf("Declaring it cuts the time to start to about %d s, "+
			"from the 240 s of the probe that Azure probably adds to an app with ingress.", start))
	}
	return notes
}

func (c *container) notesOnAbsence(k engine.Kind) []string {
	if c.ingress == "" {
		return nil
	}
	return []string{fmt.Sprintf("container %s declares no %s probe, so Azure probably adds a TCP one on %s, %s",
		c.Container.Name, k, c.ingress, implicitProbes[k])}
}

func asSentence(message string) string { return strings.ToUpper(message[:1]) + message[1:] + "." }

// remarks is [model.Pod.Remarks] for one container.
func (c *container) remarks() (findings []model.Finding) {
	for _, stray := range c.app.dialect.strays(c.Node) {
		f := model.Finding{
			Rule:      string(stray.code),
			Severity:  engine.SeverityError,
			Rejected:  true,
			Container: c.Container.Name,
			Message:   stray.message,
			Hint:      stray.hint,
		}
		f.Position, f.Excerpt = c.app.Source.QuoteKey(stray.node)
		findings = append(findings, f)
	}
	for _, k := range engine.Kinds() {
		for _, f := range c.app.dialect.remarks(c.Probes[k], k) {
			f.Container = c.Container.Name
			f.Probe = k.String()
			at := c.At(k, f.Field)
			if f.Rule == ruleDuplicateProbe {
				at = c.Probes[k][1]
			}
			f.Position, f.Excerpt = c.app.Source.QuoteKey(at)
			findings = append(findings, f)
		}
	}
	return findings
}

// unsent returns a finding for each setting of a probe that is written and has no effect.
func (c *container) unsent(k engine.Kind) []model.Finding {
	return slices.DeleteFunc(c.app.dialect.remarks(c.Probes[k], k), func(f model.Finding) bool { return !f.Unsent })
}

// adaptFinding is [model.Container.AdaptFinding].
func (c *container) adaptFinding(k engine.Kind, f *model.Finding) bool {
	if f.Rule == string(engine.CodeNoHandler) || f.Field == string(engine.HandlerExec) || f.Field == string(engine.HandlerGRPC) {
		f.Hint = "use httpGet or tcpSocket"
	}
	if f.Rule == "http-variable" { // the general hint offers an exec probe
		f.Hint = "write the value itself"
	}
	if f.Rule == "startup-adds-nothing" && c.ingress != "" {
		f.Notes = append(f.Notes, "without a startup probe, Azure probably adds one that allows about 240 s")
	}
	if by := c.SetBy(k, f.Field); by != "" && f.Field != "" {
		f.Notes = append(f.Notes, "it is set by "+by)
	}
	c.app.dialect.adaptFinding(f, c.At(k, f.Field))
	return true
}

// warn is [shape.Site.Warn].
func (c *container) warn(r *engine.Resolution, k engine.Kind, before, after *node) []engine.Diagnostic {
	warnings := slices.Concat(c.cutsStart(r, k), c.dropsUnsent(r, k, before, after))
	for i := range warnings {
		warnings[i].Severity = engine.SeverityWarning
		warnings[i].Container = c.Container.Name
		warnings[i].Kind = k
	}
	return warnings
}

// cutsStart warns of a new startup probe that allows less time than the one that Azure adds.
func (c *container) cutsStart(r *engine.Resolution, k engine.Kind) []engine.Diagnostic {
	schedule, known := r.After[k].Schedule()
	isNewStartup := k == engine.Startup && r.Before[k] == nil
	if !isNewStartup || c.ingress == "" || !known || schedule.SafeStart() >= implicitStartSeconds {
		return nil
	}
	return []engine.Diagnostic{{
		Code:  engine.CodeShorterStart,
		Cause: r.Cause(k, engine.FieldFailureThreshold),
		Message: fmt.Sprintf("the container now has %d s to start; with no startup probe, Azure probably allows about %d s",
			schedule.SafeStart(), implicitStartSeconds),
		Hint: "if it needs longer, set budgetSeconds",
	}}
}

// dropsUnsent warns when an edit changes a setting that was written, and was not being sent to Azure.
func (c *container) dropsUnsent(r *engine.Resolution, k engine.Kind, before, after *node) (warnings []engine.Diagnostic) {
	for _, f := range c.unsent(k) {
		if after == nil || document.Equal(evaluated.Get(before, f.Field), evaluated.Get(after, f.Field)) {
			continue
		}
		warnings = append(warnings, engine.Diagnostic{
			Code:    ruleNotSent,
			Path:    f.Field,
			Cause:   r.Cause(k, engine.FieldHandler),
			Message: "the " + f.Field + " that is written had no effect on a TCP probe, and is not kept",
			Hint:    "if you want it, give it with the new handler",
		})
	}
	return warnings
}
