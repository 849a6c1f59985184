package manifest

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/probe/engine"
)

// reader returns a reader for the probes at a path in the object.
func (o *Object) reader(path document.Path, isPart bool) probeyaml.Reader {
	reader := probeyaml.Reader{IsExpression: probeyaml.IsFilledInLater, IsPatch: isPart}
	if o.Group() == kyvernoGroup {
		reader.Loose = true // its anchors, such as "+(timeoutSeconds)", are keys of its own
	}
	// An OpenShift Template, and a chart that runs its values through tpl, fill in every kind of field.
	if o.inTemplate || (isPart && isInValues(path[len(o.Path):])) {
		reader.IsExpression = func(_ engine.Field, text string) bool {
			return probeyaml.HasPlaceholder(text) || probeyaml.IsEncrypted(text)
		}
	}
	return reader
}

// read fills in the container.
func (s *Site) read(isPart bool) {
	c := s.container
	n := s.Node
	c.Name = document.TextAt(n, "name")
	if s.pod.isMachine {
		c.Name = machineContainer
	}
	c.Image = document.TextAt(n, "image")
	c.CPULimit = document.TextAt(n, "resources", "limits", "cpu")
	for _, port := range document.Items(document.Get(n, "ports")) {
		number, _ := document.Int(document.Get(port, "containerPort"))
		c.Ports = append(c.Ports, corev1.ContainerPort{Name: document.TextAt(port, "name"), ContainerPort: int32(number)})
	}
	c.Env = s.env
	c.Arguments = s.arguments
	if isPart {
		c.Part = &engine.Part{MayBeNew: c.Image != ""}
	} else {
		c.Setup = s
	}
	reader := s.Object.reader(s.pod.Path, isPart)
	for _, k := range engine.Kinds() {
		key, value := document.Entry(n, k.Key())
		if isPart && deletes(key, value) {
			c.Part.Deletes[k] = true
		} else {
			c.Probes[k] = reader.Read(value)
		}
	}
	c.Role = s.role()
}

func (s *Site) role() engine.Role {
	c := s.container
	policy := document.TextAt(s.Node, "restartPolicy")
	switch {
	case s.list == "ephemeralContainers":
		return engine.RoleEphemeral
	case s.list != "initContainers":
		return engine.RoleApp
	case policy == string(corev1.ContainerRestartPolicyAlways):
		return engine.RoleSidecar
	case c.Part != nil && policy == "" && mentionsProbe(c):
		return engine.RoleSidecar // what completes the part may say so
	}
	return engine.RoleInit
}

// mentionsProbe reports whether a part sets or deletes any probe.
func mentionsProbe(c *model.Container) bool {
	return c.Probes != [3]*engine.Written{} || c.Part.Deletes != [3]bool{}
}

func (s *Site) arguments() []string {
	command := document.Items(document.Get(s.Node, "command"))
	args := document.Items(document.Get(s.Node, "args"))
	var arguments []string
	for _, argument := range slices.Concat(command, args) {
		arguments = append(arguments, document.Text(argument))
	}
	return arguments
}

func (s *Site) env() []corev1.EnvVar {
	items := document.Items(document.Get(s.Node, "env"))
	env := make([]corev1.EnvVar, len(items))
	for i, variable := range items {
		env[i] = corev1.EnvVar{Name: document.TextAt(variable, "name"), Value: document.TextAt(variable, "value")}
		if document.TypeOf(document.Get(variable, "valueFrom")) != document.Null {
			env[i].ValueFrom = someSource
		}
	}
	return env
}

// someSource stands for any valueFrom: the rules ask only whether a variable has a valueFrom.
var someSource = &corev1.EnvVarSource{}
