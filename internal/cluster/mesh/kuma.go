package mesh

import (
	"cmp"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/probe/engine"
)

// Kuma turns a network probe into an HTTP GET of a port of its proxy. The path starts with
// the original port, and headers hold the rest. An annotation names the proxy's port.
const (
	kumaProxy     = "kuma-sidecar"
	kumaProbePort = "kuma.io/application-probe-proxy-port"
	// kumaOldProbePort is that of the virtual probes, which came before v2.9 and are only for HTTP.
	kumaOldProbePort = "kuma.io/virtual-probes-port"
	kumaHeaderPrefix = "X-Kuma-Probes-"
)

var kumaPath = lazy.Regexp(`(?s)^/(?:(tcp|grpc)/(\d{1,5})|(\d{1,5})(/.*))$`)

func (p Pod) byKuma(c *engine.Container, get *engine.Action) *rewrite {
	if len(p.Annotations) == 0 || c.Name == kumaProxy || p.container(kumaProxy) == nil {
		return nil
	}
	port := get.Port.String()
	if port != p.Annotations[kumaProbePort] && port != p.Annotations[kumaOldProbePort] {
		return nil
	}
	match := kumaPath().FindStringSubmatch(ptr.Deref(get.Path, ""))
	if match == nil {
		return nil
	}
	protocol := match[1]
	path := match[4]
	originalPort := cmp.Or(match[2], match[3])
	return &rewrite{
		dropsHost: true,
		original:  func() *corev1.ProbeHandler { return kumaOriginal(get, protocol, originalPort, path) },
	}
}

func kumaOriginal(get *engine.Action, protocol, portText, path string) *corev1.ProbeHandler {
	port, _ := strconv.ParseInt(portText, 10, 32)
	http := &corev1.HTTPGetAction{Port: intstr.FromInt32(int32(port)), Path: path, Scheme: corev1.URIScheme(ptr.Deref(get.Scheme, ""))}
	grpc := &corev1.GRPCAction{Port: int32(port)}
	for _, header := range get.Headers {
		switch header.Name {
		case kumaHeaderPrefix + "Timeout":
		case kumaHeaderPrefix + "Scheme":
			http.Scheme = corev1.URIScheme(header.Value)
		case kumaHeaderPrefix + "GRPC-Service":
			grpc.Service = &header.Value
		case kumaHeaderPrefix + "Host":
			http.HTTPHeaders = append(http.HTTPHeaders, corev1.HTTPHeader{Name: "Host", Value: header.Value})
		default:
			http.HTTPHeaders = append(http.HTTPHeaders, header)
		}
	}
	switch protocol {
	case "tcp":
		return &corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: http.Port}}
	case "grpc":
		return &corev1.ProbeHandler{GRPC: grpc}
	}
	return &corev1.ProbeHandler{HTTPGet: http}
}
