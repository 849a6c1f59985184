package engine

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// This file converts between the engine's types and those of k8s.io/api/core/v1.

// Effective returns the probe as the API server would store it, with every
// default filled in. An unknown number is zero.
func (r *Resolved) Effective() *corev1.Probe {
	if r == nil {
		return nil
	}
	effective := Written{Actions: r.EffectiveActions()}
	for _, f := range NumberFields() {
		value, known := r.Value(f)
		if known {
			effective.Timing = effective.With(f, value)
		}
	}
	return effective.toCore()
}

// WithOwnerDefaults returns the probe as its owner hands it to the platform:
// with the container's [Defaults] filled in, and without the platform's.
func (r *Resolved) WithOwnerDefaults() *corev1.Probe {
	if r == nil {
		return nil
	}
	if r.container == nil || r.container.Defaults == nil {
		return r.toCore()
	}
	filled := r.Written
	for _, f := range NumberFields() {
		value, layer := r.ownerDefault(f)
		if layer != "" {
			filled.Timing = filled.With(f, value)
		}
	}
	return filled.toCore()
}

// toCore returns a Kubernetes probe that shares no memory with w.
func (w *Written) toCore() *corev1.Probe {
	p := &corev1.Probe{
		InitialDelaySeconds:           deref(w.InitialDelaySeconds),
		PeriodSeconds:                 deref(w.PeriodSeconds),
		TimeoutSeconds:                deref(w.TimeoutSeconds),
		SuccessThreshold:              deref(w.SuccessThreshold),
		FailureThreshold:              deref(w.FailureThreshold),
		TerminationGracePeriodSeconds: clone(w.TerminationGracePeriodSeconds),
	}
	for i := range w.Actions {
		action := &w.Actions[i]
		switch action.Type {
		case HandlerExec:
			p.Exec = &corev1.ExecAction{Command: slices.Clone(action.Command)}
		case HandlerHTTPGet:
			p.HTTPGet = &corev1.HTTPGetAction{
				Path:        deref(action.Path),
				Port:        deref(action.Port),
				Host:        deref(action.Host),
				Scheme:      corev1.URIScheme(deref(action.Scheme)),
				HTTPHeaders: slices.Clone(action.Headers),
			}
			httpProtocol.set(p.HTTPGet, deref(action.Protocol))
		case HandlerTCPSocket:
			p.TCPSocket = &corev1.TCPSocketAction{
				Port: deref(action.Port),
				Host: deref(action.Host),
			}
		case HandlerGRPC:
			p.GRPC = &corev1.GRPCAction{
				Port:    deref(action.Port).IntVal,
				Service: clone(action.Service),
			}
			grpcMode.set(p.GRPC, deref(action.Mode))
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
	container := &Container{
		Name:  c.Name,
		Role:  role,
		Ports: c.Ports,
		Env:   func() []corev1.EnvVar { return c.Env },
	}
	for _, k := range Kinds() {
		container.Probes[k] = fromCore(*k.In(c))
	}
	return container
}

// In returns the address of this probe in a container, or nil if there is no container.
func (k Kind) In(c *corev1.Container) **corev1.Probe {
	if c == nil {
		return nil
	}
	switch k {
	case Liveness:
		return &c.LivenessProbe
	case Readiness:
		return &c.ReadinessProbe
	case Startup:
		return &c.StartupProbe
	}
	return nil
}

func fromCore(p *corev1.Probe) *Written {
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
	if p.Exec != nil {
		w.Actions = append(w.Actions, Action{Type: HandlerExec, Command: p.Exec.Command})
	}
	if p.HTTPGet != nil {
		w.Actions = append(w.Actions, Action{
			Type:     HandlerHTTPGet,
			Port:     unlessZero(&p.HTTPGet.Port),
			Path:     unlessZero(&p.HTTPGet.Path),
			Host:     unlessZero(&p.HTTPGet.Host),
			Scheme:   unlessZero((*string)(&p.HTTPGet.Scheme)),
			Headers:  p.HTTPGet.HTTPHeaders,
			Protocol: httpProtocol.get(p.HTTPGet),
		})
	}
	if p.TCPSocket != nil {
		w.Actions = append(w.Actions, Action{
			Type: HandlerTCPSocket,
			Port: unlessZero(&p.TCPSocket.Port),
			Host: unlessZero(&p.TCPSocket.Host),
		})
	}
	if p.GRPC != nil {
		w.Actions = append(w.Actions, Action{
			Type:    HandlerGRPC,
			Port:    nilIfZero(intstr.FromInt32(p.GRPC.Port)),
			Service: p.GRPC.Service,
			Mode:    grpcMode.get(p.GRPC),
		})
	}
	return w
}
