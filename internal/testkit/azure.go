package testkit

import (
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"pgregory.net/rapid"

	"github.com/probesmith/probesmith/probe/engine"
)

// hostile strings mean something in HCL or in an ARM template.
var hostile = []string{"/", "/healthz", "/${a}", "/%{if}", "/$${a}", "/%%{a}$", "[concat('a')]", "[[a]", "[a] b", `/"q"\`, "/é世界"}

// PortableProbe draws a probe that all three platforms can have.
func PortableProbe(t *rapid.T, k engine.Kind) *engine.Written {
	a := Action(t, OneOf(t, "handler", engine.HandlerHTTPGet, engine.HandlerTCPSocket), false)
	if a.Type == engine.HandlerHTTPGet && Sometimes(t, 2) {
		a.Path = new(OneOf(t, "path", hostile...))
		a.Headers = []corev1.HTTPHeader{{Name: "X-A", Value: OneOf(t, "value", hostile...)}}
	}
	timing := Timing(t, k)
	timing.TerminationGracePeriodSeconds = nil
	timing.FailureThreshold = maybe[int32](t, "failures", 1, 3, 30)
	return &engine.Written{Timing: timing, Actions: []engine.Action{a}}
}

// PortablePod draws a Pod with such probes, as JSON.
func PortablePod(t *rapid.T) string {
	container := &engine.Container{}
	for _, k := range engine.Kinds() {
		if !Sometimes(t, 4) {
			container.Probes[k] = PortableProbe(t, k)
		}
	}
	spec := corev1.Container{Name: "app", Image: "app", Ports: Ports}
	for k, resolved := range engine.Resolve(nil, container).Before {
		*engine.Kind(k).In(&spec) = resolved.Effective()
	}
	text, _ := json.Marshal(&spec)
	return fmt.Sprintf(`{"apiVersion":"v1","kind":"Pod","metadata":{"name":"app"},"spec":{"containers":[%s]}}`+"\n", text)
}

// PortablePolicy draws a policy for the container "app", as JSON.
func PortablePolicy(t *rapid.T) string {
	entry := map[string]*engine.Rule{}
	for _, k := range engine.Kinds() {
		rule := Rule(t, k, false)
		written := PortableProbe(t, k)
		if rule.Strategy != engine.Remove {
			if rule.From == "" && !Sometimes(t, 3) {
				port := written.Actions[0].Port
				port.Type = intstr.Int
				port.IntVal = 81
				rule.Handler = engine.HandlerOf(written.Actions...)
			} else {
				rule.Handler = engine.Handler{}
			}
			rule.Timing = written.Timing
			rule.AtLeast, rule.AtMost = nil, nil
			rule.BudgetSeconds = nil
		}
		if rule.From == "" || k == engine.Startup {
			entry[k.Key()] = &rule
		}
	}
	text, _ := json.Marshal(entry)
	const head = `{"apiVersion":"probesmith.dev/v1alpha1","kind":"ProbePolicy","metadata":{"name":"p"}`
	return fmt.Sprintf(`%s,"spec":{"containers":[{"name":"app",%s]}}`, head, text[len("{"):])
}
