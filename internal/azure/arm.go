package azure

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

var (
	armPlatform = ARM()
	reader      = probeyaml.Reader{OtherKeys: []string{"type"}, IsExpression: func(_ engine.Field, text string) bool { return text == unknownText }}
)

// kindOf returns the kind for an ARM type, which may end in "@" and a version. It is empty for any other resource.
func kindOf(armType string) string {
	name, _, _ := strings.Cut(strings.ToLower(armType), "@")
	return map[string]string{"microsoft.app/containerapps": KindApp, "microsoft.app/jobs": KindJob}[name]
}

// armPod reads a resource's body. prefix leads to that, and is empty or ends in a dot.
func armPod(a *app, workload model.Workload, at source.Position, prefix string, body *node) *model.Pod {
	a.shape, a.platform, a.containersPath = armShape{}, armPlatform, prefix+"properties.template.containers"
	return a.pod(workload, at, get(body, "properties", "template", "containers"), get(body, "properties", "configuration", "ingress", "targetPort"))
}

var armTypes = [...]string{engine.Liveness: "Liveness", engine.Readiness: "Readiness", engine.Startup: "Startup"}

// armShape is a list of probes, each with a type and Kubernetes' names.
type armShape struct{}

func (armShape) find(container *node, k engine.Kind) (found []*node) {
	list := get(container, "probes")
	if isUnknown(list) {
		return []*node{list}
	}
	var unknown []*node
	for _, item := range document.Items(list) {
		if t := get(item, "type"); isUnknown(t) {
			unknown = []*node{t}
		} else if strings.EqualFold(document.Text(t), armTypes[k]) {
			found = append(found, item)
		}
	}
	if found == nil {
		return unknown
	}
	return found
}

func (armShape) read(n *node, _ engine.Kind) *engine.Written {
	written := reader.Read(document.MapChildren(n, func(_ string, value *node) *node {
		return document.MapChildren(asNumber(value), func(key string, field *node) *node {
			if key == string(engine.FieldPort) {
				return asNumber(field)
			}
			return field
		})
	}))
	return written
}

func (armShape) write(n *node, k engine.Kind, before, after *engine.Written) *node {
	wanted := *after
	// The specification refuses a delay of 0, which is what no delay means.
	if delay := wanted.InitialDelaySeconds; delay != nil && *delay == 0 && document.Text(get(n, string(engine.FieldInitialDelay))) != "0" {
		wanted.InitialDelaySeconds = nil
	}
	if k != engine.Readiness && (n == nil || before.SuccessThreshold != nil) && wanted.SuccessThreshold == nil {
		wanted.SuccessThreshold = new(int32(1)) // or the portal shows it empty
	}
	written := probeyaml.Write(n, before, &wanted)
	if n == nil {
		return document.MapBuilder{Node: written}.SetAt(0, "type", document.NewString(armTypes[k])).Node
	}
	return written
}

// NewARMProbe returns a probe in ARM's shape.
func NewARMProbe(k engine.Kind, written *engine.Written) *document.Node {
	return armShape{}.write(nil, k, nil, written)
}

func (armShape) put(container *node, _ engine.Kind, before, after *node) *node {
	name := keyAsWritten(container, "probes")
	items := slices.Clone(document.Items(get(container, name)))
	if i := slices.Index(items, before); i >= 0 {
		items[i] = after
	} else {
		items = append(items, after)
	}
	return document.NewMap(container).Set(name, document.NewList(slices.DeleteFunc(items, func(n *node) bool { return n == nil })...)).Node
}

func (armShape) locate(path string) string { return path }

func (armShape) setAt(k engine.Kind) string { return "probes[type=" + armTypes[k] + "]" }

func (armShape) remarks(probes []*node, k engine.Kind) (findings []model.Finding) {
	if several(probes) {
		findings = append(findings, model.Finding{Rule: RuleDuplicateProbe, Severity: engine.SeverityError, Rejected: true, Message: "the container has more than one " + k.String() + " probe"})
	}
	if len(probes) == 0 {
		return findings
	}
	failures, _ := document.Int(asNumber(get(probes[0], string(engine.FieldFailureThreshold))))
	if failures > specFailureCeiling && failures <= armPlatform.Defaults.For(k).FailureThreshold.Max {
		findings = append(findings, model.Finding{
			Rule: RuleAboveSpec, Severity: engine.SeverityInfo, Field: string(engine.FieldFailureThreshold),
			Message: fmt.Sprintf("failureThreshold is %d, and the ARM specification allows only %d", failures, specFailureCeiling),
		})
	}
	return findings
}

func (armShape) strays(container *node) (all []stray) {
	const hint = "write probes as a list, each with the type Liveness, Readiness or Startup"
	for key, value := range document.Entries(container) {
		if name := document.Text(key); namesProbe(name) && !strings.EqualFold(name, "probes") {
			all = append(all, stray{value, engine.CodeUnknownField, fmt.Sprintf("a container has no field %q", name), hint})
		}
	}
	list := get(container, "probes")
	if !isListOrAbsent(list) {
		all = append(all, stray{list, engine.CodeInvalidValue, fmt.Sprintf("probes is %s, and must be a list", document.TypeOf(list)), hint})
	}
	for _, item := range document.Items(list) {
		if t := get(item, "type"); !isUnknown(t) && !slices.ContainsFunc(armTypes[:], func(name string) bool { return strings.EqualFold(name, document.Text(t)) }) {
			all = append(all, stray{cmp.Or(t, item), engine.CodeInvalidValue, fmt.Sprintf("a probe's type is %q", document.Text(t)), hint})
		}
	}
	return all
}

func (armShape) says(*engine.Resolved) []string { return nil }

func (armShape) vet(*model.Finding) {}
