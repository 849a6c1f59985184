package probe

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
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

func clone[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}
