package azure

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

// The lint rules that only Container Apps can break.
const (
	RuleDuplicateProbe = "duplicate-probe"
	RuleNotSent        = "setting-not-sent"
	RuleAboveSpec      = "above-arm-spec"
)

// added describes the probes that Azure's documentation says it adds.
var added = [...]string{
	engine.Liveness:  "with timings that it does not state",
	engine.Readiness: "with delay 3, period 5, timeout 5 and 48 failures",
	engine.Startup:   "with delay 1, period 1, timeout 3 and 240 failures, which allows about 240 s before the declared probes begin",
}

// says is [model.Container.Says].
func (s *site) says(k engine.Kind, p *engine.Resolved) (sentences []string) {
	if p == nil {
		if s.ingress != "" {
			return []string{fmt.Sprintf("container %s declares no %s probe, so Azure probably adds a TCP one on %s, %s", s.container.Name, k, s.ingress, added[k])}
		}
		return nil
	}
	if len(s.probes[k]) > 1 && s.platform.Name == NameAzurerm && !isUnknown(s.probes[k][1]) {
		return []string{"None of this applies: there are several such blocks, so the provider sends none."}
	}
	sentences = s.shape.says(p)
	for _, f := range s.unsent(k) {
		sentences = append(sentences, "T"+f.Message[1:]+".")
	}
	if k == engine.Liveness && s.ingress != "" && s.container.Probes[engine.Startup] == nil {
		sentences = append(sentences, "These times take this probe alone. With no startup probe, Azure probably adds one, which holds it back for up to about 240 s.")
	}
	if _, written := p.Get(engine.FieldSuccessThreshold); k != engine.Readiness && (!written || s.platform.Name == NameAzurerm) {
		sentences = append(sentences, "No success threshold is sent, so the portal shows it empty. Empty means 1.")
	}
	if schedule, known := p.Schedule(); k == engine.Startup && known && schedule.Period*schedule.Failures < ImplicitStartSeconds && schedule.Delay == 0 {
		sentences = append(sentences, fmt.Sprintf("Declaring it cuts the time to start to about %d s, from the 240 s of the probe that Azure probably adds to an app with ingress.", schedule.Period*schedule.Failures))
	}
	return sentences
}

func (s *site) remarks() (findings []model.Finding) {
	for _, stray := range s.shape.strays(s.node) {
		f := model.Finding{Rule: string(stray.code), Severity: engine.SeverityError, Rejected: true, Container: s.container.Name, Message: stray.message, Hint: stray.hint}
		f.Position, f.Excerpt = s.text.quote(s.origins[stray.node], model.Key)
		findings = append(findings, f)
	}
	for _, k := range engine.Kinds() {
		for _, f := range s.shape.remarks(s.probes[k], k) {
			f.Container, f.Probe = s.container.Name, k.String()
			if f.Position, f.Excerpt = s.Quote(k, f.Field, model.Key); f.Rule == RuleDuplicateProbe {
				f.Position, f.Excerpt = s.text.quote(s.origins[s.probes[k][1]], model.Key)
			}
			findings = append(findings, f)
		}
	}
	return findings
}

// unsent returns a finding for each setting of a probe that is written and has no effect.
func (s *site) unsent(k engine.Kind) []model.Finding {
	return slices.DeleteFunc(s.shape.remarks(s.probes[k], k), func(f model.Finding) bool { return f.Rule != RuleNotSent })
}

// vet is [model.Container.Vet].
func (s *site) vet(k engine.Kind, f *model.Finding) bool {
	if f.Rule == string(engine.CodeNoHandler) || f.Field == string(engine.HandlerExec) || f.Field == string(engine.HandlerGRPC) {
		f.Hint = "use httpGet or tcpSocket"
	}
	if f.Rule == "startup-adds-nothing" && s.ingress != "" {
		f.Notes = append(f.Notes, "the one that Azure probably adds when there is none allows about 240 s")
	}
	if by := s.origins[s.at(k, f.Field)].by; by != "" && f.Field != "" {
		f.Notes = append(f.Notes, "it is set by "+by)
	}
	s.shape.vet(f)
	return !strings.HasPrefix(f.Rule, "exec-") // no command runs there at all
}

// several reports whether there are two probes for certain.
func several(probes []*node) bool {
	return len(probes) > 1 && !isUnknown(probes[0]) && !isUnknown(probes[1])
}

// ImplicitStartSeconds is about what the startup probe allows that Azure probably adds.
const ImplicitStartSeconds = 240
