package mesh

import (
	"encoding/json"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/probe/engine"
)

// Istio turns a network probe into an HTTP GET of its own agent, and keeps the handler in a variable of the proxy.
const (
	istioProxy      = "istio-proxy"
	istioPathPrefix = "/app-health/"
	// IstioVariable is that variable.
	IstioVariable = "ISTIO_KUBE_APP_PROBERS"
)

func (p Pod) byIstio(c *engine.Container, get *engine.Action) *rewrite {
	if get.Path == nil || !strings.HasPrefix(*get.Path, istioPathPrefix) || !strings.HasPrefix(*get.Path, istioPathPrefix+c.Name+"/") {
		return nil
	}
	return &rewrite{original: func() *corev1.ProbeHandler { return p.istioHandlers()[*get.Path] }}
}

func (p Pod) istioHandlers() (byPath map[string]*corev1.ProbeHandler) {
	proxy := p.container(istioProxy)
	if proxy == nil || proxy.Env == nil {
		return nil
	}
	for _, variable := range proxy.Env() {
		if variable.Name == IstioVariable && json.Unmarshal([]byte(variable.Value), &byPath) != nil {
			return nil
		}
	}
	return byPath
}
