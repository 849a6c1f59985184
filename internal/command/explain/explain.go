// Package explain says what each probe will really do, and where each of its values comes from.
package explain

import (
	"slices"
	"strconv"
	"strings"
	"unique"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/probe/engine"
)

// explainPod takes one resolution for each container, and the policies that hold the steps in them.
// verdict is what a cluster's policies make of the pod, and is nil if that is not known.
func explainPod(pod *model.Pod, resolutions []engine.Resolution, policies *policy.Set, verdict *admission.Verdict) report.Pod {
	explained := describePod(pod)
	trace := admission.TraceOf(admission.Pod{Annotations: pod.State.Annotations})
	for i, c := range pod.Containers {
		e := explainer{pod: pod, container: c, probes: resolutions[i].After, steps: resolutions[i].Steps, policies: policies}
		container := report.Container{Name: c.Name, Sidecar: c.Role == engine.RoleSidecar, Restarts: c.Restarts}
		for _, k := range [...]engine.Kind{engine.Startup, engine.Liveness, engine.Readiness} {
			if p := e.probes[k]; p != nil {
				container.Probes = append(container.Probes, e.probe(p))
			} else {
				explained.Notes = append(explained.Notes, notesOnAbsence(c, k)...)
			}
		}
		container.Probes = slices.Clone(container.Probes) // drops the spare room, which adds up in a large input
		e.addCommand(&container, hiddenBy(verdict, i, trace, c.Name))
		if trace != nil {
			explained.Notes = append(explained.Notes, e.credit(&container, trace)...)
		}
		if c.Role.TakesProbes() || container.Probes != nil {
			explained.Containers = append(explained.Containers, container)
		}
	}
	return explained
}

// describePod returns all but the containers.
func describePod(pod *model.Pod) report.Pod {
	described := report.Pod{
		Workload: pod.Workload,
		Object:   pod.Object,
		Owner:    pod.Owner,
		Position: pod.Position,
		Live:     pod.Live,
		Platform: pod.Platform.Table().Name,
		Notes:    slices.Clone(pod.Notes),
	}
	described.HasKubelet = pod.Platform.Timing().HasKubelet
	if pod.IsPod() {
		described.Pods = []string{pod.Object.Name}
	}
	if pod.Template != "" {
		note := "rendered by " + pod.Template + "; give the chart's folder to see the value behind each field"
		described.Notes = append(described.Notes, note)
	}
	if pod.Assumed != "" {
		described.Notes = append(described.Notes, pod.Assumed)
	}
	if pod.Part != nil {
		described.PartBecause = pod.Part.Reason
		note := "this is only a part of the workload, because " + pod.Part.Reason + "; the fields that it leaves out are unknown"
		described.Notes = append(described.Notes, note)
	}
	return described
}

func notesOnAbsence(c *model.Container, k engine.Kind) []string {
	switch {
	case c.Part != nil && c.Part.Deletes[k]:
		return []string{"this patch removes the " + k.String() + " probe from container " + c.Name}
	case c.ExtraNotes != nil:
		return c.ExtraNotes(k, nil)
	}
	return nil
}

type explainer struct {
	pod       *model.Pod
	container *model.Container
	probes    [3]*engine.Resolved
	steps     []*engine.Step
	policies  *policy.Set
}

func (e *explainer) probe(p *engine.Resolved) report.Probe {
	actions := p.EffectiveActions()
	explained := report.Probe{
		Kind:    p.Kind,
		Handler: e.handler(p, actions),
		Numbers: make([]report.Value, 0, 5),
		SetAt:   e.container.SetAt(p.Kind),
	}
	explained.Effective.Handler = engine.HandlerOf(actions...)
	if grpc := explained.Effective.GRPC; grpc != nil && grpc.Port != nil && grpc.Port.Type == intstr.String {
		grpc.Port = nil // a name does not fit Kubernetes' shape there
	}
	for _, f := range engine.NumberFields() {
		text := "unknown"
		if value, known := p.Value(f); known {
			text = strconv.FormatInt(value, 10)
			explained.Effective.Timing = explained.Effective.With(f, value)
		} else if f == engine.FieldGracePeriod && (!p.Written.Unknown(f) || e.pod.Platform.Timing().Kill == nil) {
			continue // few probes set one, so it gets a row only where it is written and would count
		}
		explained.Numbers = append(explained.Numbers, report.NewValue(f, text, e.source(p, f)))
	}
	explained.Notes = e.inMesh(p)
	if explained.Notes == nil { // the times of a probe that cannot fail would mislead
		if schedule, known := p.Schedule(); known {
			explained.Schedule = &schedule
		}
		explained.Meaning = e.meaning(p, explained.Schedule)
	}
	if e.container.ExtraNotes != nil {
		explained.Notes = append(explained.Notes, e.container.ExtraNotes(p.Kind, p)...)
	}
	explained.Meaning = append(explained.Meaning, explained.Notes...)
	// Most probes have the same few paths and sentences, so a large input keeps one copy of each.
	explained.SetAt.Path = unique.Make(explained.SetAt.Path).Value()
	for i, sentence := range explained.Meaning {
		explained.Meaning[i] = unique.Make(sentence).Value()
	}
	return explained
}

func (e *explainer) source(p *engine.Resolved, f engine.Field) model.Origin {
	from := p.Source(f)
	if from.Step == nil {
		return e.container.Origin(p, f).End()
	}
	at := e.policies.Position(from)
	entry := e.policies.EntryOf(from.Step)
	isFlag := entry != nil && entry.Policy.Scope == policy.ScopeCommandLine
	return model.Origin{Layer: from.Layer, Name: from.Step.Name, File: at.File, Line: at.Line, IsFlag: isFlag}
}

// handler returns the handler's type, and then each of its fields that has a value.
func (e *explainer) handler(p *engine.Resolved, actions []engine.Action) []report.Value {
	values := make([]report.Value, 0, 4)
	values = append(values, report.NewValue(engine.FieldHandler, handlerText(p, actions), e.source(p, engine.FieldHandler)))
	if len(actions) != 1 {
		return values
	}
	for _, f := range actions[0].Type.Fields() {
		text := e.fieldText(&actions[0], f)
		// A part leaves the rarer fields unknown too, and a row for each would bury the others.
		if p.Written.Unknown(f) || (p.Unknown(f) && !f.IsOptional()) {
			text = "unknown"
		}
		if text != "" {
			values = append(values, report.NewValue(f, text, e.source(p, f)))
		}
	}
	return values
}

func handlerText(p *engine.Resolved, actions []engine.Action) string {
	var types []string
	for i := range actions {
		types = append(types, string(actions[i].Type))
	}
	switch {
	case types != nil:
		return strings.Join(types, " and ")
	case p.ForeignHandler() != "":
		return p.ForeignHandler()
	case p.Unknown(engine.FieldHandler):
		return "unknown"
	}
	return "none"
}

func (e *explainer) fieldText(a *engine.Action, f engine.Field) string {
	var parts []string
	switch {
	case !a.Has(f):
	case f == engine.FieldPort:
		if number, named := e.container.PortNumber(a.Port.StrVal); named && a.Port.StrVal != "" && number != 0 {
			return a.Port.StrVal + " (" + strconv.Itoa(int(number)) + ")"
		}
		return a.Port.String()
	case f == engine.FieldCommand:
		for _, argument := range secret.InCommand(a.Command) {
			if argument == "" || strings.ContainsAny(argument, " \t\n\"'") {
				argument = strconv.Quote(argument)
			}
			parts = append(parts, argument)
		}
		return strings.Join(parts, " ")
	case f == engine.FieldHeaders:
		for _, header := range a.Headers {
			name, _, _ := strings.Cut(header.Name, ":")
			parts = append(parts, name+": "+secret.HeaderValue(header.Name, header.Value))
		}
		return strings.Join(parts, ", ")
	default:
		return secret.InText(**a.Text(f))
	}
	return ""
}
