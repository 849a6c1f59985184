package engine

import corev1 "k8s.io/api/core/v1"

// Container is what the engine needs to know about a container, whichever kind
// of file or API it was read from.
type Container struct {
	Name string
	Role Role
	// Probes is indexed by [Kind]; nil is an absent probe.
	Probes [kindCount]*Written

	Ports []corev1.ContainerPort
	// Env returns the container's variables. It is called only for a command that refers to one, and may be nil.
	Env         func() []corev1.EnvVar
	HostNetwork bool
	// Defaults are those of the container's owner, which stand before the platform's. It may be nil.
	Defaults *Defaults
	// Parameters holds the values that its derivations start from.
	Parameters map[string]int64
	Lock       Lock
	// NeededFor is indexed by [Kind]. It says why a probe may not be removed, or is empty.
	NeededFor [kindCount]string
	// Part is nil for a container that is whole.
	Part *Part
	// PortsUnknown is for a probe that comes without its container. A port's name is then not checked.
	PortsUnknown bool
}

// noContainer stands in where a container is not given. It must not be changed.
var noContainer = &Container{}

// Role is the part that a container plays in its pod.
type Role uint8

// The roles.
const (
	RoleApp Role = iota
	// RoleSidecar is an init container with restartPolicy Always.
	RoleSidecar
	RoleInit
	RoleEphemeral
)

// TakesProbes reports whether Kubernetes allows probes on such a container.
func (r Role) TakesProbes() bool { return r == RoleApp || r == RoleSidecar }

// PortNumber returns the number of the container's port with this name.
func (c *Container) PortNumber(name string) (int32, bool) {
	if c == nil {
		return 0, false
	}
	for _, p := range c.Ports {
		if p.Name == name {
			return p.ContainerPort, true
		}
	}
	return 0, false
}

// PortOf returns the number of the port that a handler connects to.
// It is 0 if the handler has no port, or names one that the container lacks.
func (c *Container) PortOf(a *Action) int32 {
	if a.Port == nil {
		return 0
	}
	if a.Port.StrVal == "" {
		return a.Port.IntVal
	}
	number, _ := c.PortNumber(a.Port.StrVal)
	return number
}

// Written is a probe as its source has it: without defaults, and valid or not.
type Written struct {
	Timing
	// Actions holds the handlers in the order of [HandlerTypes]. A valid probe has one.
	Actions []Action
	Gaps    []Gap
}

// Gap is a part of a written probe that its reader could not make sense of: an
// expression, a value of the wrong type, or a key that probes do not have. It
// stays as it is unless an override takes its place.
type Gap struct {
	// Path leads from the probe to the part, as in "httpGet.port". It is empty for the whole probe.
	Path string
	// Handler is set when the part is a handler, or is inside one.
	Handler HandlerType
	// Field is the setting that is unknown as a result. It is empty for a stray key.
	Field Field
	// Code is empty when the part is no fault, as with an expression.
	Code    Code
	Message string
	Hint    string
	// IsForeign says that the part is a handler which only its platform has, and which Path names. An override may replace it.
	IsForeign bool
}

func (g Gap) isWholeProbe() bool { return g.Path == "" }

// isInHandler reports whether the gap is a handler, or is inside one.
func (g Gap) isInHandler() bool { return g.Handler != "" || g.Field == FieldHandler }

func (w *Written) equal(other *Written) bool {
	// Merging drops gaps, or moves one with the handler, so their number tells whether they changed.
	return w.Timing.equal(other.Timing) && EqualActions(w.Actions, other.Actions) && len(w.Gaps) == len(other.Gaps)
}

// Unknown reports whether a gap hides the value of a field. For [FieldHandler]
// it reports a gap in any of the handler's fields.
func (w *Written) Unknown(f Field) bool {
	for _, g := range w.Gaps {
		hidesHandlerField := g.Handler != "" && g.Field != ""
		if g.isWholeProbe() || g.Field == f || (f == FieldHandler && hidesHandlerField) {
			return true
		}
	}
	return false
}

// ForeignHandler returns the name of the probe's handler if only its platform has such a one, or "".
func (w *Written) ForeignHandler() string {
	for _, g := range w.Gaps {
		if g.IsForeign {
			return g.Path
		}
	}
	return ""
}
