// Package mesh undoes what service meshes do to probes. Their injectors run after the webhook,
// and point a probe at their own proxy. Linkerd adds containers, and leaves probes as they are.
package mesh

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/probe/engine"
)

const linkerdProxy = "linkerd-proxy"

// IsProxy reports whether a container has the name of one that a mesh injects.
func IsProxy(name string) bool {
	switch name {
	case istioProxy, kumaProxy, consulProxy, linkerdProxy, "linkerd-debug":
		return true
	}
	return strings.HasPrefix(name, consulProxy+"-") // one for each of a pod's services
}

// Annotations are the keys that [Pod] needs.
var Annotations = [...]string{kumaProbePort, kumaOldProbePort, consulOriginal}

// Pod is the parts of a pod in which a mesh leaves its changes and its records.
type Pod struct {
	Containers []*engine.Container
	// Annotations needs only the keys that [Annotations] lists.
	Annotations map[string]string
}

// rewrite is what a mesh has done to one probe.
type rewrite struct {
	// original returns the handler that the probe had, or nil if the pod does not record it.
	original func() *corev1.ProbeHandler
	// dropsHost says that the mesh ignores the original's host, and keeps no record of it.
	dropsHost bool
}

// rewriteOf returns nil for a probe that no mesh has rewritten.
func (p Pod) rewriteOf(c *engine.Container, k engine.Kind) *rewrite {
	w := c.Probes[k]
	if w == nil || len(w.Actions) != 1 || w.Actions[0].Type != engine.HandlerHTTPGet || w.Actions[0].Port == nil {
		return nil
	}
	if r := p.byIstio(c, &w.Actions[0]); r != nil {
		return r
	}
	if r := p.byKuma(c, &w.Actions[0]); r != nil {
		return r
	}
	return p.byConsul(c, k, &w.Actions[0])
}

// Rewrote reports whether a mesh has pointed a probe at its proxy.
func (p Pod) Rewrote(c *engine.Container, k engine.Kind) bool { return p.rewriteOf(c, k) != nil }

// DropsHost reports whether a mesh has rewritten a probe, and left no record of its host.
func (p Pod) DropsHost(c *engine.Container, k engine.Kind) bool {
	r := p.rewriteOf(c, k)
	return r != nil && r.dropsHost
}

// Restore returns a container with the handlers that a mesh has taken out of it. One that the pod does not record is unknown.
func (p Pod) Restore(c *engine.Container) *engine.Container {
	restored := *c
	for _, k := range engine.Kinds() {
		r := p.rewriteOf(c, k)
		if r == nil {
			continue
		}
		written := WithoutHandler(c.Probes[k])
		if handler := r.original(); handler != nil {
			var holder corev1.Container
			*k.In(&holder) = &corev1.Probe{ProbeHandler: *handler}
			written.Actions = engine.NewContainer(&holder, c.Role).Probes[k].Actions
			written.Gaps = nil
		}
		restored.Probes[k] = written
	}
	return &restored
}

// WithoutHandler returns a probe with the same numbers, and an unknown handler.
func WithoutHandler(w *engine.Written) *engine.Written {
	return &engine.Written{Timing: w.Timing, Gaps: []engine.Gap{{Path: "handler", Field: engine.FieldHandler}}}
}

// container returns the one of that name, or nil.
func (p Pod) container(name string) *engine.Container {
	for _, c := range p.Containers {
		if c.Name == name {
			return c
		}
	}
	return nil
}
