package containerapps

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/support/suggest"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/probe/engine"
)

func (s providerShape) remarks(probes []*node, k engine.Kind) (findings []model.Finding) {
	if len(probes) == 0 || evaluated.IsUnknown(probes[0]) {
		return nil
	}
	if areSeveral(probes) {
		findings = append(findings, model.Finding{
			Rule:     ruleDuplicateProbe,
			Severity: engine.SeverityError,
			Message:  fmt.Sprintf("the container has %d %s blocks, so the provider sends none of them", len(probes), ProbeBlock(k)),
		})
	}
	probe := probes[0]
	notSent := func(name, where, remedy string) {
		value := document.Get(probe, name)
		if evaluated.Text(value) == "" && len(document.Items(value)) == 0 {
			return
		}
		findings = append(findings, model.Finding{
			Rule:     ruleNotSent,
			Severity: engine.SeverityWarning,
			Unsent:   true,
			Field:    name,
			Message:  "the provider does not send " + name + " " + where,
			Hint:     "remove it, or " + remedy,
		})
	}
	if strings.EqualFold(document.Text(evaluated.Get(probe, "transport")), "TCP") {
		notSent("path", "for a TCP probe", "use transport HTTP")
		notSent("header", "for a TCP probe", "use transport HTTP")
	}
	dropsDelay := s.release.jobsDropDelay && s.table.Defaults.For(k).InitialDelaySeconds.Unsupported
	if dropsDelay && document.Text(evaluated.Get(probe, "initial_delay")) != "0" {
		notSent("initial_delay", "for a job's "+k.String()+" probe before azurerm 4.62", "upgrade the provider")
	}
	return findings
}

var probeBlocks = []string{ProbeBlock(engine.Liveness), ProbeBlock(engine.Readiness), ProbeBlock(engine.Startup)}

func (providerShape) strays(container *node) (all []stray) {
	for key, value := range document.Entries(container) {
		switch name := document.Text(key); {
		case !shape.NamesProbe(name):
		case !slices.Contains(probeBlocks, name):
			all = append(all, stray{value, engine.CodeUnknownField, "a container takes no " + name, suggest.Hint(name, probeBlocks)})
		case !evaluated.MayBeList(value):
			all = append(all, stray{value, engine.CodeInvalidValue, name + " is a block, not an attribute", "remove the ="})
		}
	}
	return all
}

func (s providerShape) extraNotes(p *engine.Resolved) []string {
	var sent []string
	for _, f := range engine.TimingFields() {
		if _, written := p.Get(f); written || p.Unknown(f) || !s.sends(f, p.Kind) {
			continue
		}
		value, _ := p.Value(f)
		text := fmt.Sprintf("%s %d", Attributes[f], value)
		if azures := armTable.Defaults.Setting(p.Kind, f).Default; azures != value {
			text += fmt.Sprintf(" (Azure's own default is %d)", azures)
		}
		sent = append(sent, text)
	}
	isHTTP := len(p.Actions) == 1 && p.Actions[0].Type == engine.HandlerHTTPGet
	if isHTTP && p.Actions[0].Path == nil && !p.Unknown(engine.FieldPath) {
		sent = append(sent, `an empty path, which presumably means "/"`)
	}
	if sent == nil {
		return nil
	}
	return []string{"For the unset attributes, the provider will send " + strings.Join(sent, ", ") + "."}
}

func (s providerShape) adaptFinding(f *model.Finding, at *node) {
	for _, field := range engine.TimingFields() {
		f.Message = strings.ReplaceAll(f.Message, string(field), Attributes[field])
	}
	isHeaderName := strings.HasPrefix(f.Field, "httpGet.httpHeaders[") && strings.HasSuffix(f.Field, "].name")
	if isHeaderName && evaluated.Text(at) != "" {
		f.Rejected = false // the provider sends any name but an empty one
	}
	if f.Rejected && f.Field == string(engine.FieldFailureThreshold) && s.release != Releases[0] {
		f.Notes = append(f.Notes, "azurerm "+Releases[0].Name+" allows a higher threshold")
	}
}
