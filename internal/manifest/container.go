package manifest

import (
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/document"
	"github.com/probesmith/probesmith/internal/lazy"
	"github.com/probesmith/probesmith/internal/probeyaml"
	"github.com/probesmith/probesmith/probe"
)

// An OpenShift Template's parameters are filled in when it is processed.
var templateReader = probeyaml.Reader{IsExpression: func(text string) bool { return parameter().MatchString(text) }}

var parameter = lazy.Regexp(`\$\{\{?\w+\}`)

func (s *Site) read() {
	c, n := s.container, s.Node
	c.Name, c.Image, c.CPULimit = document.TextAt(n, "name"), document.TextAt(n, "image"), document.TextAt(n, "resources", "limits", "cpu")
	c.Fragment = s.Object.isFragment(c.Image)
	switch {
	case s.list == "ephemeralContainers":
		c.Role = probe.RoleEphemeral
	case s.list == "initContainers" && document.TextAt(n, "restartPolicy") == string(corev1.ContainerRestartPolicyAlways):
		c.Role = probe.RoleSidecar
	case s.list == "initContainers":
		c.Role = probe.RoleInit
	}
	for _, port := range document.Items(document.Get(n, "ports")) {
		c.Ports = append(c.Ports, corev1.ContainerPort{Name: document.TextAt(port, "name"), ContainerPort: int32(number(port, "containerPort", 0))})
	}
	c.Env, c.Arguments = s.env, s.arguments

	var reader probeyaml.Reader
	if s.Object.inTemplate {
		reader = templateReader
	}
	for _, k := range probe.Kinds() {
		c.Probes[k] = reader.Read(document.Get(n, k.Key()))
	}
}

func (s *Site) arguments() []string {
	var arguments []string
	for _, argument := range slices.Concat(document.Items(document.Get(s.Node, "command")), document.Items(document.Get(s.Node, "args"))) {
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

// someSource stands for any valueFrom: all that matters is that there is one.
var someSource = &corev1.EnvVarSource{}

// isFragment reports whether a container with this image, which may be empty,
// is completed by something else: a base that it patches, or an operator.
func (o *Object) isFragment(image string) bool {
	switch o.Kind {
	case "Pod":
		return false
	case "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job", "CronJob",
		"PodTemplate", "DeploymentConfig", "Rollout":
		return (image == "" || o.inPatchFile()) && document.Get(o.Node, "spec", "selector") == nil
	}
	return true
}

func (o *Object) inPatchFile() bool {
	return strings.Contains(filepath.Base(o.Doc.File().Name), "patch")
}
