package kubernetes

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/probe/engine"
)

// container is the [model.Site] of one of a workload's containers.
type container struct {
	*shape.Site
	workload *workload
	isInit   bool
}

// value follows Kubernetes' keys from the container.
func (c *container) value(keys ...string) *node { return valueAt(c.workload.notation, c.Node, keys...) }

// describe fills in what the engine and the rules need to know, beside the probes.
func (c *container) describe(pod *model.Pod, spec *node) {
	described := c.Container
	described.Site = c
	described.Lock = pod.Lock
	described.Role = c.role()
	hostNetwork := valueAt(c.workload.notation, spec, "hostNetwork")
	described.HostNetwork = document.Text(hostNetwork) == "true" || evaluated.IsUnknown(hostNetwork)
	described.CPULimit = evaluated.Text(c.value("resources", "limits", "cpu"))
	described.Arguments = c.arguments
	described.AdaptFinding = c.adaptFinding
	described.ExtraNotes = c.extraNotes

	ports, areKnown := c.ports()
	described.Ports = ports
	described.PortsUnknown = !areKnown
	if c.knowsVariableNames() {
		described.Env = c.env
	}
}

// role takes an init container for a sidecar if it may be one.
func (c *container) role() engine.Role {
	if !c.isInit {
		return engine.RoleApp
	}
	policy := c.value("restartPolicy")
	mayBeSidecar := evaluated.IsUnknown(policy) && c.Container.Probes != [3]*engine.Written{}
	if mayBeSidecar || document.Text(policy) == string(corev1.ContainerRestartPolicyAlways) {
		return engine.RoleSidecar
	}
	return engine.RoleInit
}

// ports returns none unless all are known.
func (c *container) ports() (ports []corev1.ContainerPort, areKnown bool) {
	list := c.value("ports")
	if evaluated.IsUnknown(list) {
		return nil, false
	}
	for _, port := range document.Items(list) {
		name := valueAt(c.workload.notation, port, "name")
		number, isNumber := document.Int(evaluated.AsNumber(valueAt(c.workload.notation, port, "containerPort")))
		if !isNumber || evaluated.IsUnknown(name) {
			return nil, false
		}
		ports = append(ports, corev1.ContainerPort{Name: document.Text(name), ContainerPort: int32(number)})
	}
	return ports, true
}

func (c *container) arguments() (arguments []string) {
	for _, argument := range slices.Concat(document.Items(c.value("command")), document.Items(c.value("args"))) {
		arguments = append(arguments, evaluated.Text(argument))
	}
	return arguments
}

func (c *container) knowsVariableNames() bool {
	list := c.value("env")
	hasUnknownName := func(variable *node) bool { return evaluated.IsUnknown(evaluated.Get(variable, "name")) }
	return !evaluated.IsUnknown(list) && !slices.ContainsFunc(document.Items(list), hasUnknownName)
}

// env leaves a variable whose value is unknown as a reference to itself, so that nothing takes it for empty.
func (c *container) env() (env []corev1.EnvVar) {
	for _, written := range document.Items(c.value("env")) {
		variable := corev1.EnvVar{Name: document.TextAt(written, "name"), Value: document.TextAt(written, "value")}
		if variable.Value == evaluated.UnknownText {
			variable.Value = "$(" + variable.Name + ")"
		}
		if source := objectAt(c.workload.notation, written, "valueFrom"); document.TypeOf(source) == document.Map {
			variable.ValueFrom = &corev1.EnvVarSource{}
		}
		env = append(env, variable)
	}
	return env
}

// remarks returns those on the container and on its probes.
func (c *container) remarks() []*remark {
	var probeNames []string
	var remarks []*remark
	for _, k := range engine.Kinds() {
		probeNames = append(probeNames, c.workload.notation.name(k.Key()))
		remarks = append(remarks, c.remarksOn(k)...)
	}
	remarks = append(remarks, misplacedProbes(c.workload.notation, "a container", c.Node, probeNames)...)
	for _, r := range remarks {
		r.Container = c.Container.Name
	}
	return remarks
}

func (c *container) remarksOn(k engine.Kind) []*remark {
	probe := &field{key: k.Key(), kind: kindObject, fields: probeFields}
	remarks := remarksOnField(c.workload.notation, probe, c.value(k.Key()), nil)
	for _, r := range remarks {
		r.Probe = k.String()
	}
	return remarks
}

// adaptFinding is [model.Container.AdaptFinding].
func (c *container) adaptFinding(k engine.Kind, f *model.Finding) bool {
	if by := c.SetBy(k, f.Field); by != "" && f.Field != "" {
		f.Notes = append(f.Notes, "it is set by "+by)
	}
	return c.workload.notation.adaptFinding(f, c.At(k, f.Field))
}

// extraNotes is [model.Container.ExtraNotes].
func (c *container) extraNotes(k engine.Kind, p *engine.Resolved) (notes []string) {
	if p == nil {
		return nil
	}
	for _, r := range c.remarksOn(k) {
		notes = append(notes, r.sentence())
	}
	return append(notes, c.workload.notation.extraNotes(p)...)
}
