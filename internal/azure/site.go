package azure

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/probesmith/probesmith/internal/document"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/source"
	"github.com/probesmith/probesmith/probe"
)

// The kinds that policies and reports use, whichever way the resource is written.
const (
	KindApp = "ContainerApp"
	KindJob = "ContainerAppJob"
)

// unknownName stands for a container's name that cannot be worked out.
const unknownName = "(unknown)"

// kubernetesRules are about things that Container Apps do not have.
var kubernetesRules = []string{"zero-is-default", "gated-field", "host-forbidden", "port-number-undeclared", "helper-gates-pod"}

// shape is a way to write a container's probes.
type shape interface {
	// find returns each of a container's probes of one kind. One that is unknown may be any number of them.
	find(container *node, k probe.Kind) []*node
	read(n *node, k probe.Kind) *probe.Written
	// write returns a probe that says after. For a new one, n and before are nil.
	write(n *node, k probe.Kind, before, after *probe.Written) *node
	// put returns the container with a probe in the place of another. Either may be nil.
	put(container *node, k probe.Kind, before, after *node) *node
	// locate turns a path in Kubernetes' names into the shape's own, and setAt leads from a container to a probe.
	locate(path string) string
	setAt(k probe.Kind) string
	// remarks returns what the engine cannot see to be wrong. A finding's Field is its path.
	remarks(probes []*node, k probe.Kind) []report.Finding
	// says returns what else explain should tell, and vet adapts a finding.
	says(p *probe.Resolved) []string
	vet(f *report.Finding)
}

// text is the file that an app is written in.
type text interface {
	quote(o *origin, part model.Part) (source.Position, source.Excerpt)
	// rewrite notes that a container, which is literal as far as the changes go, is to become after.
	rewrite(before, after *node, changes []change)
}

// app is one Container App or job.
type app struct {
	origins
	text     text
	shape    shape
	platform *probe.Platform
	// resource names it as its file does, and containersPath leads from there to the containers.
	resource       policy.Workload
	containersPath string
	sites          []*site
}

// pod reads the app. ingressPort may be nil.
func (a *app) pod(workload policy.Workload, at source.Position, containers, ingressPort *node) *model.Pod {
	pod := &model.Pod{Platform: a.platform, Position: at, Object: workload, Ignored: kubernetesRules}
	pod.Workload = workload
	items := document.Items(containers)
	if isUnknown(containers) {
		items = []*node{containers}
	}
	for i, n := range items {
		s := &site{app: a, node: n}
		// Where Azure connects from is not documented, so a local host is not judged.
		s.container = &model.Container{Site: s, Image: known(get(n, "image")), Container: probe.Container{Name: cmp.Or(known(get(n, "name")), unknownName), HostNetwork: true}}
		s.container.Vet, s.container.Says, s.container.UnknownBy = s.vet, s.says, s.unknownBy
		if cpu := cmp.Or(get(n, "resources", "cpu"), get(n, "cpu")); !isUnknown(cpu) {
			s.container.CPULimit = document.Text(cpu)
		}
		if i == 0 && document.TypeOf(ingressPort) != document.Null {
			s.ingress = "the ingress port"
			if port, ok := document.Int(asNumber(ingressPort)); ok {
				s.ingress = "port " + strconv.FormatInt(port, 10)
			}
		}
		s.read()
		if by := cmp.Or(s.unknownBy(probe.Liveness), s.unknownBy(probe.Readiness), s.unknownBy(probe.Startup)); by != "" {
			pod.Notes = append(pod.Notes, "a probe of container "+s.container.Name+" cannot be worked out in full: it is set by "+by)
		}
		a.sites, pod.Containers = append(a.sites, s), append(pod.Containers, s.container)
	}
	pod.Remarks = func() (findings []report.Finding) {
		for _, s := range a.sites {
			findings = append(findings, s.remarks()...)
		}
		return findings
	}
	return pod
}

// site is the [model.Site] of a container.
type site struct {
	*app
	node      *node
	container *model.Container
	// wanted is what an edit is to make of node, or nil.
	wanted *node
	// probes holds each kind's. The first counts.
	probes [3][]*node
	// ingress names the port that Azure would probe, or is empty.
	ingress string
}

func (s *site) read() {
	for _, k := range probe.Kinds() {
		switch s.probes[k] = s.shape.find(s.node, k); {
		case len(s.probes[k]) == 0:
		case isUnknown(s.probes[k][0]):
			s.container.Probes[k] = &probe.Written{Gaps: []probe.Gap{{}}}
		default:
			s.container.Probes[k] = s.shape.read(s.probes[k][0], k)
		}
	}
}

// unknownBy is [model.Container.UnknownBy].
func (s *site) unknownBy(k probe.Kind) string {
	if written := s.container.Probes[k]; written != nil {
		if i := slices.IndexFunc(written.Gaps, func(g probe.Gap) bool { return g.Code == "" }); i >= 0 {
			return s.computedIn(s.at(k, written.Gaps[i].Path))
		}
	}
	return ""
}

// at returns the node at a path from a probe, or the nearest above it.
func (s *site) at(k probe.Kind, path string) *node {
	if len(s.probes[k]) == 0 {
		return cmp.Or(get(s.node, "name"), s.node)
	}
	place, _ := document.Place{Value: s.probes[k][0]}.Follow(document.ParsePath(s.shape.locate(path)))
	return place.Value
}

// Quote implements [model.Site].
func (s *site) Quote(k probe.Kind, path string, part model.Part) (source.Position, source.Excerpt) {
	if part == model.Name {
		return s.text.quote(s.origins[cmp.Or(get(s.node, "name"), s.node)], model.Value)
	}
	return s.text.quote(s.origins[s.at(k, path)], part)
}

// Position implements [model.Site].
func (s *site) Position(k probe.Kind, path string) source.Position {
	at, _ := s.Quote(k, path, model.Key)
	return at
}

// Origin implements [model.Site].
func (s *site) Origin(p *probe.Resolved, f probe.Field) report.Source {
	from := model.OriginAt(s, p, f)
	if from.Layer != probe.LayerPlatformDefault {
		from.Expression = s.origins[s.at(p.Kind, p.Source(f).Key)].by
	}
	return from
}

// SetAt implements [model.Site].
func (s *site) SetAt(k probe.Kind, _ []*probe.Step) report.SetAt {
	at := report.SetAt{Kind: s.resource.Kind, Name: s.resource.Name, Path: s.containersPath + "[name=" + s.container.Name + "]." + s.shape.setAt(k)}
	if by := s.computedIn(s.at(k, "")); by != "" && len(s.probes[k]) > 0 {
		at.Note = "It is set, at least in part, by " + by + "."
	}
	return at
}

// Write implements [model.Site].
func (s *site) Write(r *probe.Resolution) (diagnostics []probe.Diagnostic) {
	edited := s.node
	for _, k := range probe.Kinds() {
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
			diagnostics = append(diagnostics, probe.Diagnostic{
				Code: "not-settable", Severity: probe.SeverityError, Container: s.container.Name, Kind: k,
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

func (s *site) compose(r *probe.Resolution, k probe.Kind, before *node) *node {
	after := s.shape.write(before, k, s.container.Probes[k], &r.After[k].Written)
	if step := r.After[k].Source(probe.FieldHandler).Step; step != nil && step.Rule.From != "" {
		if from, _ := probe.ParseKind(step.Rule.From); len(s.probes[from]) > 0 {
			return s.borrow(after, s.probes[from][0])
		}
	}
	return after
}

// became reports whether another reading of the container has the probes that were meant.
func (s *site) became(other *site) bool {
	for k, probes := range other.probes {
		if !slices.EqualFunc(s.shape.find(cmp.Or(s.wanted, s.node), probe.Kind(k)), probes, document.Equal) {
			return false
		}
	}
	return true
}

// objection says why a probe cannot be replaced by another, or nothing.
func (s *site) objection(k probe.Kind, wanted *probe.Resolved, before, after *node) (field probe.Field, message, hint string) {
	if len(s.probes[k]) > 1 {
		return "", "the container has several " + k.String() + " probes, or may have", "keep one"
	}
	if wanted != nil && len(wanted.Actions) == 1 && wanted.Actions[0].Protocol != nil {
		return probe.FieldProtocol, "Container Apps have no httpGet.protocol", "leave it out"
	}
	for _, c := range s.diff(change{before: s.node, after: s.shape.put(s.node, k, before, after)}) {
		if by := s.overwrites(c); by != "" {
			return "", cmp.Or(c.key, "the probe") + " is set by " + by + ", and is not overwritten", "change it there"
		}
	}
	return "", "", ""
}

// Repair implements [model.Site]. What it would mend elsewhere, such as a quoted number, is no fault here.
func (*site) Repair(probe.Kind, func(probe.Code) bool) []string { return nil }
