package admission

import (
	"encoding/json"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/probe"
)

// meshProxies are the containers that meshes inject after the webhook has run.
var meshProxies = []string{"istio-proxy", "linkerd-proxy"}

// Istio turns a network probe into an HTTP GET of its own agent, and keeps the handler in a variable of the proxy.
const (
	istioPathPrefix = "/app-health/"
	IstioVariable   = "ISTIO_KUBE_APP_PROBERS"
)

// rewrittenPath returns the agent's path if a mesh has rewritten the probe, or "".
func rewrittenPath(c *probe.Container, k probe.Kind) string {
	if w := c.Probes[k]; w != nil && len(w.Actions) == 1 && w.Actions[0].Path != nil && strings.HasPrefix(*w.Actions[0].Path, istioPathPrefix+c.Name+"/") {
		return *w.Actions[0].Path
	}
	return ""
}

// BeforeMesh returns the container with the handlers that a mesh has taken out
// of it. One that the pod does not record is unknown.
func BeforeMesh(c *probe.Container, pod []*probe.Container) *probe.Container {
	restored := *c
	for _, k := range probe.Kinds() {
		path := rewrittenPath(c, k)
		if path == "" {
			continue
		}
		written := hidden(c.Probes[k])
		var holder corev1.Container
		if *k.In(&holder) = istioProbes(pod)[path]; *k.In(&holder) != nil {
			written.Actions, written.Gaps = probe.NewContainer(&holder, c.Role).Probes[k].Actions, nil
		}
		restored.Probes[k] = written
	}
	return &restored
}

// hidden returns a probe with the same numbers, and an unknown handler.
func hidden(w *probe.Written) *probe.Written {
	return &probe.Written{Timing: w.Timing, Gaps: []probe.Gap{{Path: "handler", Field: probe.FieldHandler}}}
}

func istioProbes(pod []*probe.Container) (byPath map[string]*corev1.Probe) {
	for _, c := range pod {
		if c.Name != meshProxies[0] || c.Env == nil {
			continue
		}
		for _, variable := range c.Env() {
			if variable.Name == IstioVariable && json.Unmarshal([]byte(variable.Value), &byPath) != nil {
				return nil
			}
		}
	}
	return byPath
}
