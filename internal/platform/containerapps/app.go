package containerapps

import (
	"cmp"
	"strconv"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/probe/engine"
)

type node = evaluated.Node

// dialect is a shape, and what is particular to it.
type dialect interface {
	shape.Shape
	// remarks returns what the engine cannot see to be wrong with the probes of one kind. A finding's Field is its path.
	remarks(probes []*node, k engine.Kind) []model.Finding
	// strays returns what stands in a container in the place of a probe, and is none.
	strays(container *node) []stray
	// extraNotes returns what else explain should tell.
	extraNotes(p *engine.Resolved) []string
	// adaptFinding rewords a finding about the value at a node.
	adaptFinding(f *model.Finding, at *node)
}

// stray is something that the platform would refuse, and that is not read as a probe.
type stray struct {
	node          *node
	code          engine.Code
	message, hint string
}

// app is one Container App or job.
type app struct {
	*shape.Resource
	table   *engine.Platform
	dialect dialect
}

// container is one of an app's.
type container struct {
	*shape.Site
	app *app
	// ingress names the port that Azure would probe, or is empty.
	ingress string
}

// read takes the list of containers at a path. ingressPort may be nil.
func (a *app) read(path string, list, ingressPort *node) *shape.Pod {
	pod := a.Read(Platform{table: a.table}, &shape.Containers{List: list, Path: path, Shape: a.dialect})
	pod.RunsToEnd = a.Workload.Kind == KindJob
	containers := make([]container, len(pod.Sites))
	for i, site := range pod.Sites {
		c := &containers[i]
		*c = container{Site: site, app: a}
		if i == 0 {
			c.ingress = describePort(ingressPort)
		}
		site.Warn = c.warn
		site.Container.AdaptFinding = c.adaptFinding
		site.Container.ExtraNotes = c.extraNotes
		site.Container.CPULimit = evaluated.Text(cmp.Or(evaluated.Get(site.Node, "resources", "cpu"), evaluated.Get(site.Node, "cpu")))
	}
	pod.Remarks = func() (findings []model.Finding) {
		for i := range containers {
			findings = append(findings, containers[i].remarks()...)
		}
		return findings
	}
	return pod
}

func describePort(port *node) string {
	if document.TypeOf(port) == document.Null {
		return ""
	}
	if number, known := document.Int(evaluated.AsNumber(port)); known {
		return "port " + strconv.FormatInt(number, 10)
	}
	return "the ingress port"
}

// probeReader reads a probe that has Kubernetes' names.
var probeReader = probeyaml.Reader{
	OtherKeys:    []string{"type"},
	IsExpression: func(_ engine.Field, text string) bool { return text == evaluated.UnknownText },
}

// areSeveral reports whether there are two probes for certain.
func areSeveral(probes []*node) bool {
	return len(probes) > 1 && !evaluated.IsUnknown(probes[0]) && !evaluated.IsUnknown(probes[1])
}
