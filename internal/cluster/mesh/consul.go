package mesh

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/probesmith/probesmith/probe/engine"
)

// Consul moves an HTTP probe to a port of its proxy, and keeps the whole pod as it came in an annotation.
const (
	consulProxy    = "consul-dataplane"
	consulOriginal = "consul.hashicorp.com/original-pod"
	// consulPortsEach is the size of each kind's range, in which a container has the port of its index.
	consulPortsEach = 100
)

var consulFirstPort = [3]int32{engine.Liveness: 20300, engine.Readiness: 20400, engine.Startup: 20500}

// consulRecord is what is read of the annotation.
type consulRecord struct {
	Spec struct {
		Containers []struct {
			Name      string       `json:"name"`
			Liveness  *consulProbe `json:"livenessProbe,omitempty"`
			Readiness *consulProbe `json:"readinessProbe,omitempty"`
			Startup   *consulProbe `json:"startupProbe,omitempty"`
		} `json:"containers"`
	} `json:"spec"`
}

type consulProbe struct {
	HTTPGet struct {
		Port intstr.IntOrString `json:"port"`
	} `json:"httpGet"`
}

// Shorten returns, of one of the [Annotations], only what is read.
func Shorten(key, value string) string {
	var record consulRecord
	if key != consulOriginal || json.Unmarshal([]byte(value), &record) != nil {
		return value
	}
	short, _ := json.Marshal(&record)
	return string(short)
}

func (p Pod) byConsul(c *engine.Container, k engine.Kind, get *engine.Action) *rewrite {
	offset := get.Port.IntVal - consulFirstPort[k]
	if p.Annotations[consulOriginal] == "" || offset < 0 || offset >= consulPortsEach {
		return nil
	}
	port := p.consulPort(c.Name, k)
	if port != nil && *port == *get.Port {
		return nil // it is the container's own
	}
	return &rewrite{original: func() *corev1.ProbeHandler {
		if port == nil {
			return nil
		}
		return &corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{
			Port:        *port,
			Path:        ptr.Deref(get.Path, ""),
			Host:        ptr.Deref(get.Host, ""),
			Scheme:      corev1.URIScheme(ptr.Deref(get.Scheme, "")),
			HTTPHeaders: get.Headers,
		}}
	}}
}

// consulPort returns the port that a probe had, or nil.
func (p Pod) consulPort(container string, k engine.Kind) *intstr.IntOrString {
	var record consulRecord
	if json.Unmarshal([]byte(p.Annotations[consulOriginal]), &record) != nil {
		return nil
	}
	for _, c := range record.Spec.Containers {
		probes := [3]*consulProbe{engine.Liveness: c.Liveness, engine.Readiness: c.Readiness, engine.Startup: c.Startup}
		if c.Name == container && probes[k] != nil {
			return &probes[k].HTTPGet.Port
		}
	}
	return nil
}
