package engine

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Effective returns the probe as the API server would store it, with every
// default filled in. An unknown number is zero.
func (r *Resolved) Effective() *corev1.Probe {
	if r == nil {
		return nil
	}
	effective := Written{Actions: r.EffectiveActions()}
	for _, f := range NumberFields() {
		if value, known := r.Value(f); known {
			effective.Timing = effective.With(f, value)
		}
	}
	return effective.core()
}

// core returns a Kubernetes probe that shares no memory with w.
func (w *Written) core() *corev1.Probe {
	p := &corev1.Probe{
		InitialDelaySeconds:           deref(w.InitialDelaySeconds),
		PeriodSeconds:                 deref(w.PeriodSeconds),
		TimeoutSeconds:                deref(w.TimeoutSeconds),
		SuccessThreshold:              deref(w.SuccessThreshold),
		FailureThreshold:              deref(w.FailureThreshold),
		TerminationGracePeriodSeconds: clone(w.TerminationGracePeriodSeconds),
	}
	for i := range w.Actions {
		switch a := &w.Actions[i]; a.Type {
		case HandlerExec:
			p.Exec = &corev1.ExecAction{Command: slices.Clone(a.Command)}
		case HandlerHTTPGet:
			p.HTTPGet = &corev1.HTTPGetAction{
				Path: deref(a.Path), Port: deref(a.Port), Host: deref(a.Host), Scheme: corev1.URIScheme(deref(a.Scheme)),
				HTTPHeaders: slices.Clone(a.Headers), Protocol: nilIfZero(corev1.HTTPProtocol(deref(a.Protocol))),
			}
		case HandlerTCPSocket:
			p.TCPSocket = &corev1.TCPSocketAction{Port: deref(a.Port), Host: deref(a.Host)}
		case HandlerGRPC:
			p.GRPC = &corev1.GRPCAction{
				Port: deref(a.Port).IntVal, Service: clone(a.Service), Mode: nilIfZero(corev1.GRPCProbeMode(deref(a.Mode))),
			}
		}
	}
	return p
}

// NewContainer reads a Kubernetes container, with which it shares memory. A
// zero there counts as absent, since the two cannot be told apart.
func NewContainer(c *corev1.Container, role Role) *Container {
	if c == nil {
		return &Container{Role: role}
	}
	if role == RoleInit && deref(c.RestartPolicy) == corev1.ContainerRestartPolicyAlways {
		role = RoleSidecar
	}
	read := &Container{Name: c.Name, Role: role, Ports: c.Ports, Env: func() []corev1.EnvVar { return c.Env }}
	for _, k := range Kinds() {
		read.Probes[k] = writtenOf(*k.In(c))
	}
	return read
}

// In returns the address of this probe in a container, or nil if there is no container.
func (k Kind) In(c *corev1.Container) **corev1.Probe {
	if c == nil || k >= kindCount {
		return nil
	}
	return [...]**corev1.Probe{&c.LivenessProbe, &c.ReadinessProbe, &c.StartupProbe}[k]
}

func writtenOf(p *corev1.Probe) *Written {
	if p == nil {
		return nil
	}
	w := &Written{Timing: Timing{
		InitialDelaySeconds:           unlessZero(&p.InitialDelaySeconds),
		PeriodSeconds:                 unlessZero(&p.PeriodSeconds),
		TimeoutSeconds:                unlessZero(&p.TimeoutSeconds),
		SuccessThreshold:              unlessZero(&p.SuccessThreshold),
		FailureThreshold:              unlessZero(&p.FailureThreshold),
		TerminationGracePeriodSeconds: p.TerminationGracePeriodSeconds,
	}}
	if a := p.Exec; a != nil {
		w.Actions = append(w.Actions, Action{Type: HandlerExec, Command: a.Command})
	}
	if a := p.HTTPGet; a != nil {
		w.Actions = append(w.Actions, Action{
			Type: HandlerHTTPGet, Port: unlessZero(&a.Port), Path: unlessZero(&a.Path), Host: unlessZero(&a.Host),
			Scheme: unlessZero((*string)(&a.Scheme)), Headers: a.HTTPHeaders, Protocol: (*string)(a.Protocol),
		})
	}
	if a := p.TCPSocket; a != nil {
		w.Actions = append(w.Actions, Action{Type: HandlerTCPSocket, Port: unlessZero(&a.Port), Host: unlessZero(&a.Host)})
	}
	if a := p.GRPC; a != nil {
		w.Actions = append(w.Actions, Action{Type: HandlerGRPC, Port: nilIfZero(intstr.FromInt32(a.Port)), Service: a.Service, Mode: (*string)(a.Mode)})
	}
	return w
}

// withOwnerDefaults returns the probe as its owner hands it to the platform.
func (r *Resolved) withOwnerDefaults() *corev1.Probe {
	if r == nil {
		return nil
	}
	if r.container.Defaults == nil {
		return r.core()
	}
	filled := r.Written
	for _, f := range NumberFields() {
		if value, layer := r.ownerDefault(f); layer != "" {
			filled.Timing = filled.With(f, value)
		}
	}
	return filled.core()
}
