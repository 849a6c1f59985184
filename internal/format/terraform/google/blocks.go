package google

import (
	"strings"

	"github.com/probesmith/probesmith/internal/format/terraform/notation"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/probe/engine"
)

// blocks is the provider's [notation.Notation] for one kind of probe.
type blocks struct {
	notation.Blocks
	kind engine.Kind
}

// Has leaves out fields of which Cloud Run takes nothing but the default, so no setting is lost by not writing one.
func (b blocks) Has(f *notation.Field) bool {
	switch engine.Field(f.Key) {
	case engine.FieldHost, engine.FieldScheme, engine.FieldProtocol, engine.FieldMode, engine.FieldGracePeriod:
		return false
	case engine.FieldInitialDelay, engine.FieldHeaders:
		return b.kind != engine.Readiness
	case engine.FieldSuccessThreshold:
		return b.kind == engine.Readiness
	}
	return true
}

func (blocks) HintForLacking() string { return "remove it" }

func (blocks) Settle(_, after *evaluated.Node) *evaluated.Node { return after }

func (b blocks) CheckValue(f *notation.Field, value *evaluated.Node) *notation.Remark {
	return notation.CheckBlock(f, b.Name(f.Key), value)
}

// probeShape is the [shape.Shape] that takes, for each probe, the notation of its kind.
type probeShape struct{ notation.Shape }

func newProbeShape() probeShape { return probeShape{shapeOf(engine.Startup)} }

func shapeOf(k engine.Kind) notation.Shape { return notation.Shape{Notation: blocks{kind: k}} }

func (probeShape) Read(probe *evaluated.Node, k engine.Kind) *engine.Written {
	return shapeOf(k).Read(probe, k)
}

func (probeShape) Write(probe *evaluated.Node, k engine.Kind, before, after *engine.Written) *evaluated.Node {
	return shapeOf(k).Write(probe, k, before, after)
}

func (probeShape) Repair(probe *evaluated.Node, k engine.Kind, allowed func(engine.Code) bool) (*evaluated.Node, []string) {
	return shapeOf(k).Repair(probe, k, allowed)
}

var toBlockNames = notation.Renamer(blocks{}.Name)

// useBlockNames makes a container's findings say "timeout_seconds", as the file does, and not "timeoutSeconds".
// A hint that offers an override keeps Kubernetes' names, which --set takes.
func useBlockNames(c *model.Container) {
	forCloudRun := c.AdaptFinding
	c.AdaptFinding = func(k engine.Kind, f *model.Finding) bool {
		isKept := forCloudRun(k, f)
		f.Message = toBlockNames.Replace(f.Message)
		if !strings.Contains(f.Hint, "--set") {
			f.Hint = toBlockNames.Replace(f.Hint)
		}
		return isKept
	}
}

// remarks finds what terraform validate would refuse in the probes of a pod.
func remarks(pod *shape.Pod, source evaluated.Source) (findings []model.Finding) {
	for _, site := range pod.Sites {
		for _, r := range notation.RemarksOnContainer(func(k engine.Kind) notation.Notation { return blocks{kind: k} }, site) {
			findings = append(findings, r.In(source))
		}
	}
	return findings
}
