package containerapps

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/probe/engine"
)

// The types of the resources, in lower case.
const (
	armTypeOfApp = "microsoft.app/containerapps"
	armTypeOfJob = "microsoft.app/jobs"
)

// NamesARMType is false for a text that cannot declare an app or a job.
func NamesARMType(text []byte) bool {
	text = bytes.ToLower(text)
	return bytes.Contains(text, []byte(armTypeOfApp)) || bytes.Contains(text, []byte(armTypeOfJob))
}

// KindOf returns the kind for an ARM type, which may end in "@" and a version. It is empty for any other resource.
func KindOf(armType string) string {
	switch name, _, _ := strings.Cut(strings.ToLower(armType), "@"); name {
	case armTypeOfApp:
		return KindApp
	case armTypeOfJob:
		return KindJob
	}
	return ""
}

// PathsInARM lead to all that names a resource in ARM's shape, or bears on its probes.
var PathsInARM = [][]string{{"name"}, containersPath, ingressPortPath}

var (
	containersPath  = []string{"properties", "template", "containers"}
	ingressPortPath = []string{"properties", "configuration", "ingress", "targetPort"}
)

// ReadARM reads a resource whose body has ARM's shape. prefix leads to the body, and is empty or ends in a dot.
func ReadARM(r *shape.Resource, prefix string, body *evaluated.Node) *shape.Pod {
	a := &app{Resource: r, table: armTable, dialect: armShape{}}
	containers := evaluated.Get(body, containersPath...)
	ingressPort := evaluated.Get(body, ingressPortPath...)
	return a.read(prefix+"properties.template.containers", containers, ingressPort)
}

// IsARMExpression reports whether a template takes a string for an expression, unless its first bracket is doubled.
func IsARMExpression(text string) bool {
	return strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]")
}

// EscapeForARM returns a tree whose strings a template takes as text.
func EscapeForARM(n *evaluated.Node) *evaluated.Node {
	if text := document.Text(n); IsARMExpression(text) {
		return document.NewString("[" + text)
	}
	return document.MapChildren(n, func(_ string, child *node) *node { return EscapeForARM(child) })
}

var armTypes = [...]string{engine.Liveness: "Liveness", engine.Readiness: "Readiness", engine.Startup: "Startup"}

// armShape is a list of probes, each with a type and Kubernetes' names.
type armShape struct{}

func (armShape) Find(container *node, k engine.Kind) (found []*node) {
	list := evaluated.Get(container, "probes")
	if evaluated.IsUnknown(list) {
		return []*node{list}
	}
	var unknown []*node
	for _, item := range document.Items(list) {
		if probeType := evaluated.Get(item, "type"); evaluated.IsUnknown(probeType) {
			unknown = []*node{probeType}
		} else if strings.EqualFold(document.Text(probeType), armTypes[k]) {
			found = append(found, item)
		}
	}
	if found == nil {
		return unknown
	}
	return found
}

// Read takes a quoted timing or port for its number, as Azure does.
func (armShape) Read(probe *node, _ engine.Kind) *engine.Written {
	withNumberedPort := func(key string, field *node) *node {
		if key == string(engine.FieldPort) {
			return evaluated.AsNumber(field)
		}
		return field
	}
	return probeReader.Read(document.MapChildren(probe, func(_ string, value *node) *node {
		return document.MapChildren(evaluated.AsNumber(value), withNumberedPort)
	}))
}

func (armShape) Write(probe *node, k engine.Kind, before, after *engine.Written) *node {
	wanted := *after
	// The specification refuses a delay of 0, which is what no delay means.
	hadZeroDelay := document.Text(evaluated.Get(probe, string(engine.FieldInitialDelay))) == "0"
	if delay := wanted.InitialDelaySeconds; delay != nil && *delay == 0 && !hadZeroDelay {
		wanted.InitialDelaySeconds = nil
	}
	if k != engine.Readiness && (probe == nil || before.SuccessThreshold != nil) && wanted.SuccessThreshold == nil {
		wanted.SuccessThreshold = new(int32(1)) // or the portal shows it empty
	}
	written := probeyaml.Write(probe, before, &wanted)
	if probe == nil {
		return document.MapBuilder{Node: written}.SetAt(0, "type", document.NewString(armTypes[k])).Node
	}
	return written
}

func (armShape) Put(container *node, _ engine.Kind, before, after *node) *node {
	key := evaluated.KeyAsWritten(container, "probes")
	items := slices.Clone(document.Items(evaluated.Get(container, key)))
	if i := slices.Index(items, before); i >= 0 {
		items[i] = after
	} else {
		items = append(items, after)
	}
	items = slices.DeleteFunc(items, func(n *node) bool { return n == nil })
	return document.NewMap(container).Set(key, document.NewList(items...)).Node
}

func (armShape) Locate(path string) string { return path }

func (armShape) PathTo(k engine.Kind) string { return "probes[type=" + armTypes[k] + "]" }

func (armShape) remarks(probes []*node, k engine.Kind) (findings []model.Finding) {
	if len(probes) == 0 {
		return nil
	}
	if areSeveral(probes) {
		findings = append(findings, model.Finding{
			Rule:     ruleDuplicateProbe,
			Severity: engine.SeverityError,
			Rejected: true,
			Message:  "the container has more than one " + k.String() + " probe",
		})
	}
	failures, _ := document.Int(evaluated.AsNumber(evaluated.Get(probes[0], string(engine.FieldFailureThreshold))))
	if failures > specFailureCeiling && failures <= armTable.Defaults.For(k).FailureThreshold.Max {
		findings = append(findings, model.Finding{
			Rule:     ruleAboveSpec,
			Severity: engine.SeverityInfo,
			Field:    string(engine.FieldFailureThreshold),
			Message:  fmt.Sprintf("failureThreshold is %d, and the ARM specification allows only %d", failures, specFailureCeiling),
		})
	}
	return findings
}

func (armShape) strays(container *node) (all []stray) {
	add := func(at *node, code engine.Code, message string) {
		const hint = "write probes as a list, each with the type Liveness, Readiness or Startup"
		all = append(all, stray{node: at, code: code, message: message, hint: hint})
	}
	for key, value := range document.Entries(container) {
		if name := document.Text(key); shape.NamesProbe(name) && !strings.EqualFold(name, "probes") {
			add(value, engine.CodeUnknownField, fmt.Sprintf("a container has no field %q", name))
		}
	}
	list := evaluated.Get(container, "probes")
	if !evaluated.MayBeList(list) {
		add(list, engine.CodeInvalidValue, fmt.Sprintf("probes is %s, and must be a list", document.TypeOf(list)))
	}
	for _, item := range document.Items(list) {
		probeType := evaluated.Get(item, "type")
		isIt := func(name string) bool { return strings.EqualFold(name, document.Text(probeType)) }
		if !evaluated.IsUnknown(probeType) && !slices.ContainsFunc(armTypes[:], isIt) {
			add(cmp.Or(probeType, item), engine.CodeInvalidValue, fmt.Sprintf("a probe's type is %q", document.Text(probeType)))
		}
	}
	return all
}

func (armShape) extraNotes(*engine.Resolved) []string { return nil }

func (armShape) adaptFinding(*model.Finding, *node) {}
