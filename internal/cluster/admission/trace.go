package admission

import (
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/cluster/mesh"
	"github.com/probesmith/probesmith/probe/engine"
)

// TraceAnnotation holds a pod's [Trace]. Anyone can forge it, so admission overwrites it and never reads it.
const TraceAnnotation = "probesmith.dev/trace"

// traceVersion is the format's. A reader takes one that it does not know as no trace.
const traceVersion = 1

// Trace is what admission did to a pod.
type Trace struct {
	Version int `json:"version"`
	// Policies names those that selected a container, as "Kind/name".
	Policies []string `json:"policies"`
	// Containers has an entry for each container that admission saw. It is nil if that would not fit in an annotation.
	Containers map[string]ContainerTrace `json:"containers,omitempty"`
}

// ContainerTrace holds, by their short names, the probes that were changed or skipped.
type ContainerTrace map[string]*ProbeTrace

// ProbeTrace is what admission did to one probe.
type ProbeTrace struct {
	// Original is the probe as it came, without the values of its headers. It is nil for one that was added.
	Original *corev1.Probe `json:"original,omitempty"`
	// HeadersChanged says that the pod no longer has the original's header values.
	HeadersChanged bool `json:"headersChanged,omitempty"`
	// SetBy names the policy behind each field. A removed probe has only "handler".
	SetBy map[engine.Field]string `json:"setBy,omitempty"`
	// Rewritten says that a mesh had rewritten it, so it was left alone.
	Rewritten bool `json:"rewritten,omitempty"`
}

// TraceOf returns nil for an annotation that is absent, damaged, or of another version.
func TraceOf(pod Pod) *Trace {
	annotation := pod.Annotations[TraceAnnotation]
	if annotation == "" {
		return nil
	}
	var trace Trace
	if json.Unmarshal([]byte(annotation), &trace) != nil || trace.Version != traceVersion {
		return nil
	}
	return &trace
}

// Probe returns nil if admission did nothing to the probe.
func (t *Trace) Probe(container string, k engine.Kind) *ProbeTrace {
	if t == nil {
		return nil
	}
	return t.Containers[container][k.String()]
}

// saw reports whether the container was there when admission ran, as far as is known.
func (t *Trace) saw(container string) bool {
	if t == nil || t.Containers == nil {
		return !mesh.IsProxy(container)
	}
	_, seen := t.Containers[container]
	return seen
}

// Original returns a container with the probes that it came with. A header's
// value is the one that the container still has, or else a stand-in.
func (t *Trace) Original(c *engine.Container) *engine.Container {
	original := *c
	for _, k := range engine.Kinds() {
		p := t.Probe(c.Name, k)
		if p == nil || p.Rewritten {
			continue
		}
		var holder corev1.Container
		*k.In(&holder) = p.Original.DeepCopy()
		written := engine.NewContainer(&holder, c.Role).Probes[k]
		if written != nil {
			p.restoreHeaders(written, headersOf(c.Probes[k]))
		}
		original.Probes[k] = written
	}
	return &original
}

// restoreHeaders fills in the header values of the original, which a trace leaves out. present are those that the pod has now.
func (p *ProbeTrace) restoreHeaders(original *engine.Written, present []corev1.HTTPHeader) {
	for i := range original.Actions {
		action := &original.Actions[i]
		switch {
		case p.HeadersChanged:
			for j := range action.Headers {
				action.Headers[j].Value = "(not recorded)"
			}
		case action.Type == engine.HandlerHTTPGet:
			action.Headers = present
		}
	}
}

// Opaque reports whether [Trace.Original] and [mesh.Pod.Restore] cannot give a probe's handler to the letter.
func (t *Trace) Opaque(pod Pod, c *engine.Container, k engine.Kind) bool {
	p := t.Probe(c.Name, k)
	return pod.Rewrote(c, k) || (p != nil && p.HeadersChanged)
}

func headersOf(w *engine.Written) []corev1.HTTPHeader {
	if w == nil || len(w.Actions) == 0 {
		return nil
	}
	return w.Actions[0].Headers
}

func newProbeTrace(before, after *engine.Resolved, nameOf func(*engine.Step) string, last *engine.Step) *ProbeTrace {
	p := &ProbeTrace{Original: before.Effective(), SetBy: map[engine.Field]string{}}
	if p.Original != nil && p.Original.HTTPGet != nil {
		headers := p.Original.HTTPGet.HTTPHeaders
		p.HeadersChanged = len(headers) > 0 && (after == nil || !slices.Equal(headers, headersOf(&after.Written)))
		for i := range headers {
			headers[i].Value = ""
		}
		// A policy's headers on a probe that had none are a change too.
		p.HeadersChanged = p.HeadersChanged || (after != nil && len(headers) != len(headersOf(&after.Written)))
	}
	if after == nil {
		p.SetBy[engine.FieldHandler] = nameOf(last)
		return p
	}
	numbers := engine.NumberFields()
	fields := append(numbers[:], engine.FieldHandler)
	for _, f := range slices.Concat(fields, after.Actions[0].Type.Fields()) {
		was, _ := before.Value(f)
		now, _ := after.Value(f)
		if after.Source(f).Step != nil {
			p.SetBy[f] = nameOf(after.Source(f).Step)
		} else if before != nil && now != was { // Replace has returned it to its default
			p.SetBy[f] = nameOf(last)
		}
	}
	return p
}
