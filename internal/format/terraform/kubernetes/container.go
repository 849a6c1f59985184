package kubernetes

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/format/terraform/notation"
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
func (c *container) value(keys ...string) *node {
	return notation.ValueAt(c.workload.dialect, c.Node, keys...)
}

// describe fills in what the engine and the rules need to know, beside the probes.
func (c *container) describe(pod *model.Pod, spec *node) {
	described := c.Container
	described.Site = c
	described.Lock = pod.Lock
	described.Role = c.role()
	hostNetwork := notation.ValueAt(c.workload.dialect, spec, "hostNetwork")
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
		name := notation.ValueAt(c.workload.dialect, port, "name")
		number, isNumber := document.Int(evaluated.AsNumber(notation.ValueAt(c.workload.dialect, port, "containerPort")))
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
		if source := notation.ObjectAt(c.workload.dialect, written, "valueFrom"); document.TypeOf(source) == document.Map {
			variable.ValueFrom = &corev1.EnvVarSource{}
		}
		env = append(env, variable)
	}
	return env
}

// remarks returns those on the container and on its probes.
func (c *container) remarks() []*notation.Remark {
	return notation.RemarksOnContainer(func(engine.Kind) notation.Notation { return c.workload.dialect }, c.Site)
}

func (c *container) remarksOn(k engine.Kind) []*notation.Remark {
	return notation.RemarksOn(c.workload.dialect, c.Node, k)
}

// adaptFinding is [model.Container.AdaptFinding].
func (c *container) adaptFinding(k engine.Kind, f *model.Finding) bool {
	if by := c.SetBy(k, f.Field); by != "" && f.Field != "" {
		f.Notes = append(f.Notes, "it is set by "+by)
	}
	return c.workload.dialect.adaptFinding(f, c.At(k, f.Field))
}

// extraNotes is [model.Container.ExtraNotes].
func (c *container) extraNotes(k engine.Kind, p *engine.Resolved) (notes []string) {
	if p == nil {
		return nil
	}
	for _, r := range c.remarksOn(k) {
		notes = append(notes, r.Sentence())
	}
	return append(notes, c.workload.dialect.extraNotes(p)...)
}
