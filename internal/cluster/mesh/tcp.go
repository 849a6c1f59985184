package mesh

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

// Interceptor is a mesh whose proxy accepts every connection to a pod's port, whether or not the program listens.
type Interceptor struct {
	Name string
	// SkipAnnotation lists the ports that bypass the proxy.
	SkipAnnotation string
}

var (
	linkerd = Interceptor{Name: "Linkerd", SkipAnnotation: "config.linkerd.io/skip-inbound-ports"}
	istio   = Interceptor{Name: "Istio", SkipAnnotation: "traffic.sidecar.istio.io/excludeInboundPorts"}
)

// AnswersProbe returns the mesh that makes a TCP probe always pass, or nil.
func AnswersProbe(pod *model.Pod, c *model.Container, p *engine.Resolved) *Interceptor {
	if len(p.Actions) != 1 {
		return nil
	}
	a := &p.Actions[0]
	if a.Type != engine.HandlerTCPSocket || a.Port == nil || (a.Host != nil && *a.Host != "") {
		return nil
	}
	return Intercepts(pod, c, c.PortOf(a))
}

// Intercepts returns the mesh that would answer a TCP probe of a port, or nil.
func Intercepts(pod *model.Pod, c *model.Container, port int32) *Interceptor {
	if pod.Annotations == nil || c.HostNetwork || IsProxy(c.Name) || port == 0 {
		return nil
	}
	switch {
	case hasLinkerd(pod) && !listsPort(inherited(pod, linkerd.SkipAnnotation), port):
		return &linkerd
	case hasIstioWithoutRewrite(pod) && !listsPort(pod.Annotations.OfPod(istio.SkipAnnotation), port):
		return &istio
	}
	return nil
}

// inherited returns the pod's annotation, or else its namespace's.
func inherited(pod *model.Pod, key string) string {
	if own := pod.Annotations.OfPod(key); own != "" {
		return own
	}
	return pod.Annotations.OfNamespace(key)
}

func hasContainer(pod *model.Pod, name string) bool {
	return slices.ContainsFunc(pod.Containers, func(c *model.Container) bool { return c.Name == name })
}

func hasLinkerd(pod *model.Pod) bool {
	if hasContainer(pod, linkerdProxy) {
		return true
	}
	if pod.Live && pod.IsPod() {
		return false // it would have the proxy by now
	}
	mode := inherited(pod, "linkerd.io/inject")
	return mode == "enabled" || mode == "ingress"
}

// hasIstioWithoutRewrite is true where Istio is told to leave probes alone. Otherwise its agent makes the TCP check, past the proxy.
func hasIstioWithoutRewrite(pod *model.Pod) bool {
	if pod.Annotations.OfPod("sidecar.istio.io/rewriteAppHTTPProbers") != "false" {
		return false
	}
	const inject = "sidecar.istio.io/inject"
	asked := cmp.Or(pod.PodLabels[inject], pod.Annotations.OfPod(inject))
	byNamespace := pod.NamespaceLabels["istio-injection"] == "enabled" || pod.NamespaceLabels["istio.io/rev"] != ""
	return hasContainer(pod, istioProxy) || asked == "true" || (asked == "" && byNamespace)
}

// listsPort takes a list such as "25,8000-8100".
func listsPort(list string, port int32) bool {
	for item := range strings.SplitSeq(list, ",") {
		first, last, _ := strings.Cut(strings.TrimSpace(item), "-")
		low, lowErr := strconv.Atoi(first)
		high, highErr := strconv.Atoi(cmp.Or(last, first))
		if lowErr == nil && highErr == nil && low <= int(port) && int(port) <= high {
			return true
		}
	}
	return false
}
