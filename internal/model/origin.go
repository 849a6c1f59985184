package model

import (
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// Origin is where a value comes from. It is a chain, from the place that was read to the one that decides.
type Origin struct {
	Layer engine.Layer `json:"layer"`
	// Name is that of the policy, the operator, the resource, or a derivation's parameter.
	Name string `json:"name,omitempty"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Column is zero where it is not known.
	Column int `json:"-"`
	// ValuesKey is the value of a chart that sets the field, or would.
	ValuesKey string `json:"valuesKey,omitempty"`
	// IsChartsDefault says that the value stands in a chart that is not in the input. File and Line then tell where to override it.
	IsChartsDefault bool `json:"-"`
	// Kind is that of a policy in the cluster, and Original is the value that the pod came with, if it had one.
	Kind     string `json:"kind,omitempty"`
	Original string `json:"original,omitempty"`
	// IsFlag says that a flag of the command sets the value. File then names the flag.
	IsFlag bool `json:"-"`
	// Expression names what computes the value.
	Expression string `json:"expression,omitempty"`
	// From is what gives this place its value, as a resource's field does for a pod's. It is nil at the end of the chain.
	From *Origin `json:"-"`
}

// End follows the chain to the place that a person would edit.
func (o Origin) End() Origin {
	for o.From != nil {
		o = *o.From
	}
	return o
}

// SetAt is the place to change a probe: a path in an object.
type SetAt struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Path is empty if the object has no such place, or several.
	Path string `json:"path"`
	// Candidates lists the paths that could fit, if there are several.
	Candidates []string `json:"candidates,omitempty"`
	Note       string   `json:"note,omitempty"`
	// Command changes all the container's probes there.
	Command string `json:"command,omitempty"`
}

// Site is the place where a container is written. Paths lead from a probe and
// have Kubernetes' names, as in "httpGet.port". For one that is not written,
// the nearest thing above it answers.
type Site interface {
	// Position returns where the key at a path is.
	Position(k engine.Kind, path string) source.Position
	// Quote returns the place of a key or a value, and its line with any secret masked.
	Quote(k engine.Kind, path string, part Part) (source.Position, source.Excerpt)
	// Origin says where a value comes from that no step has set.
	Origin(p *engine.Resolved, f engine.Field) Origin
	// SetAt says where a probe is to be changed.
	SetAt(k engine.Kind) SetAt
	// Write notes the probes that a resolution changes, and returns what cannot be written.
	// The edit may land in another file than the one that the container was read from.
	Write(*engine.Resolution) []engine.Diagnostic
	// Repairs returns the fixes that have one right answer, among those of the codes allowed. It changes nothing.
	Repairs(k engine.Kind, allowed func(engine.Code) bool) []Repair
}

// AssembledSite is a [Site] in manifests that a tool has made from other files.
type AssembledSite interface {
	Site
	// InOutput returns the site in the manifests themselves.
	InOutput() Site
	// Relocate moves findings from places in the manifests to the files that those come from.
	Relocate([]Finding) []Finding
}

// Repair is a fix to one stanza.
type Repair struct {
	// Paths leads to each fault that it mends.
	Paths []string
	// Apply notes the fix, as [Site.Write] notes a change.
	Apply func()
}

// OriginAt is [Site.Origin] for a site that has no layers of its own.
func OriginAt(site Site, p *engine.Resolved, f engine.Field) Origin {
	from := p.Source(f)
	leftOut := from.Layer == engine.LayerUnknown && !p.Written.Unknown(f)
	if from.Layer == engine.LayerPlatformDefault || leftOut {
		return Origin{Layer: from.Layer}
	}
	at := site.Position(p.Kind, from.Key)
	return Origin{Layer: from.Layer, File: at.File, Line: at.Line}
}

// Part is what a finding points at.
type Part uint8

// The parts.
const (
	Key Part = iota
	Value
	// Name is the container's name. The probe and the path do not count.
	Name
)

// Sentence says where to change the probe.
func (s *SetAt) Sentence() string {
	object := s.Kind + "/" + s.Name
	switch {
	case s.Candidates != nil:
		return "Change it in " + object + " at one of: " + strings.Join(s.Candidates, ", ") + ". " + s.Note
	case s.Path == "":
		return "It comes from " + object + ". " + s.Note
	case s.Note != "":
		return "Change it in " + object + " at " + s.Path + ". " + s.Note
	}
	return "Change it in " + object + " at " + s.Path
}
