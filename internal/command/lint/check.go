package lint

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/probe/engine"
)

// check is what a rule looks at, and where it reports.
type check struct {
	linter    *Linter
	pod       *model.Pod
	container *model.Container
	probes    [3]*engine.Resolved

	rule *Rule
	// probe is set for eachProbe and eachHandler, and handler for eachHandler.
	probe   *engine.Resolved
	handler *engine.Action

	// drafts, scripts and settings are of the current container. The last two are read when they are first needed.
	drafts   []*draft
	scripts  [3]*script
	settings *server

	findings []model.Finding
	// ports is built when it is first needed.
	ports map[intstr.IntOrString]*model.Container
}

// checkContainer adds the findings of one of the pod's containers.
func (c *check) checkContainer(container *model.Container, probes [3]*engine.Resolved) {
	if container.LeftToOwner == [3]bool{true, true, true} {
		return
	}
	c.container = container
	c.probes = probes
	c.scripts = [3]*script{}
	c.settings = nil
	c.engineFaults()
	for _, rule := range c.linter.rules {
		if rule.appliesTo(c.pod) {
			c.run(rule)
		}
	}
	c.finish()
}

func (c *check) run(rule *Rule) {
	c.rule = rule
	switch {
	case !c.container.Role.TakesProbes():
	case rule.eachContainer != nil:
		rule.eachContainer(c)
	case rule.eachProbe != nil:
		c.eachUsersProbe(rule.eachProbe)
	case rule.eachHandler != nil:
		c.eachUsersProbe(func(c *check) { c.eachHandler(rule.eachHandler) })
	}
}

// eachUsersProbe visits the probes that are not left to the container's owner.
func (c *check) eachUsersProbe(visit func(*check)) {
	for k, p := range c.probes {
		if p != nil && !c.container.LeftToOwner[k] {
			c.probe = p
			visit(c)
		}
	}
}

// eachHandler visits the handlers of the current probe.
func (c *check) eachHandler(visit func(*check)) {
	for i := range c.probe.Actions {
		c.handler = &c.probe.Actions[i]
		visit(c)
	}
}

// report adds a finding of the current rule, at the value of a path in the
// current probe. The caller may still change it.
func (c *check) report(path, format string, args ...any) *draft {
	return c.reportAt(c.probe.Kind, path, model.Value, fmt.Sprintf(format, args...))
}

func (c *check) reportAt(k engine.Kind, path string, part model.Part, message string) *draft {
	f := model.Finding{
		Rule:      c.rule.Name,
		Severity:  c.rule.Severity,
		Message:   message,
		Hint:      c.rule.Hint,
		Workload:  c.pod.Workload,
		Container: c.container.Name,
		Probe:     k.String(),
		Field:     path,
	}
	f.Position, f.Excerpt = c.container.Quote(k, path, part)
	added := &draft{Finding: f, rule: c.rule, kind: k}
	c.drafts = append(c.drafts, added)
	return added
}

// reportCommand adds a finding at the current handler's script after -c, or else at its program.
func (c *check) reportCommand(format string, args ...any) *draft {
	return c.report(argumentPath(max(0, command(c.handler.Command).scriptIndex())), format, args...)
}

// at returns the path of a field of the current handler.
func (c *check) at(f engine.Field) string { return string(c.handler.Type) + "." + string(f) }

// engineFaults reports what the engine itself knows to be wrong.
func (c *check) engineFaults() {
	for _, p := range c.probes {
		if p == nil {
			continue
		}
		faults := p.Faults()
		if len(faults) == 0 {
			continue
		}
		repairs := c.linter.repairs(c.pod, c.container, p.Kind)
		for i := range faults {
			d := &faults[i]
			c.rule = c.linter.rule(string(d.Code), c.pod)
			if c.rule == nil {
				continue
			}
			// A grace period that may not be there at all is a fault of its key.
			part := model.Value
			if d.Code == engine.CodeUnknownField || d.Path == "" || (d.Code == engine.CodeGraceInvalid && d.Kind == engine.Readiness) {
				part = model.Key
			}
			f := c.reportAt(d.Kind, d.Path, part, secret.InText(d.Message))
			f.Severity = d.Severity
			f.Rejected = d.Rejected
			f.Hint = cmp.Or(d.Hint, f.Hint)
			f.Fixable = slices.ContainsFunc(repairs, func(r model.Repair) bool { return slices.Contains(r.Paths, d.Path) })
			c.refine(f, d, p)
		}
	}
}

// refine adds what the engine cannot know, since it sees one container and no cluster.
func (c *check) refine(f *draft, d *engine.Diagnostic, p *engine.Resolved) {
	switch d.Code {
	case engine.CodeGatedField:
		f.Rejected = slices.Contains(c.linter.gates, gates[d.Field])
	case engine.CodeSuccessThreshold:
		f.offerField(d.Path, 1)
	case engine.CodeHostIsNode:
		f.offerNoHost()
	case engine.CodeExecOneString:
		if cmd := engine.FindAction(p.Actions, engine.HandlerExec).Command; len(cmd) == 1 {
			f.offerCommand(slices.Concat(plainShell, cmd))
		}
	case engine.CodeExecVarEmpty:
		f.offerShellVariables(engine.FindAction(p.Actions, engine.HandlerExec).Command)
	case engine.CodePortNameUnresolved:
		for _, a := range p.Actions {
			if a.Port == nil || a.Port.StrVal == "" {
				continue
			}
			if other := c.declaring(*a.Port); other != nil && other != c.container {
				number, _ := other.PortNumber(a.Port.StrVal)
				f.Hint = fmt.Sprintf("container %s has that port, but a probe sees only its own container's names; write %d",
					other.Name, number)
				f.offerField(d.Path, number)
			}
		}
	}
}

// declaring returns a container of the pod that declares a port, by its name or its number, or nil.
func (c *check) declaring(port intstr.IntOrString) *model.Container {
	if c.ports == nil {
		c.ports = map[intstr.IntOrString]*model.Container{}
		for _, container := range c.pod.Containers {
			for _, p := range container.Ports {
				c.ports[intstr.FromString(p.Name)] = container
				c.ports[intstr.FromInt32(p.ContainerPort)] = container
			}
		}
	}
	return c.ports[port]
}
