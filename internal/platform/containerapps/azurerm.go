package containerapps

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/support/suggest"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/tfconfig"
	"github.com/probesmith/probesmith/probe/engine"
)

// Attributes has the provider's name for each field.
var Attributes = map[engine.Field]string{
	engine.FieldHandler:          "transport",
	engine.FieldScheme:           "transport",
	engine.FieldPort:             "port",
	engine.FieldHost:             "host",
	engine.FieldPath:             "path",
	engine.FieldHeaders:          "header",
	engine.FieldInitialDelay:     "initial_delay",
	engine.FieldPeriod:           "interval_seconds",
	engine.FieldTimeout:          "timeout",
	engine.FieldFailureThreshold: "failure_count_threshold",
	engine.FieldSuccessThreshold: "success_count_threshold",
	engine.FieldGracePeriod:      "termination_grace_period_seconds",
}

// ProbeBlock returns the type of a probe's block, such as "liveness_probe".
func ProbeBlock(k engine.Kind) string { return k.String() + "_probe" }

// ReadProvider reads an azurerm resource, whose blocks are lists, as in a plan.
func ReadProvider(r *shape.Resource, versions tfconfig.Versions, values *evaluated.Node) *shape.Pod {
	first := func(block string) *node {
		list := evaluated.Get(values, block)
		if items := document.Items(list); len(items) > 0 {
			return items[0]
		}
		return list
	}
	release, evidence := ReleaseFor(versions)
	table := release.Table(r.Workload.Kind == KindJob)
	a := &app{Resource: r, table: table, dialect: providerShape{release: release, table: table}}
	pod := a.read("template.container", evaluated.Get(first("template"), "container"), evaluated.Get(first("ingress"), "target_port"))
	pod.Assumed = evidence
	return pod
}

// providerShape is a block for each probe, with the provider's own names.
type providerShape struct {
	release *Release
	table   *engine.Platform
}

func (providerShape) PathTo(k engine.Kind) string { return ProbeBlock(k) }

func (providerShape) Find(container *node, k engine.Kind) []*node {
	list := evaluated.Get(container, ProbeBlock(k))
	if evaluated.IsUnknown(list) {
		return []*node{list}
	}
	return document.Items(list)
}

func (providerShape) Locate(path string) string {
	handler, field, _ := strings.Cut(path, ".")
	if engine.HandlerType(handler).Fields() != nil {
		path = cmp.Or(field, string(engine.FieldHandler))
	}
	name, _, _ := strings.Cut(path, "[")
	return cmp.Or(Attributes[engine.Field(name)], name) + path[len(name):]
}

var commonAttributes = []string{
	"transport", "port", "host", "path", "header", "initial_delay", "interval_seconds", "timeout", "failure_count_threshold",
}

// refuses returns a hint if a probe may not have an attribute, and otherwise "".
func (s providerShape) refuses(name string, k engine.Kind) (hint string) {
	switch {
	case name == Attributes[engine.FieldSuccessThreshold] && k == engine.Readiness:
		return ""
	case name == Attributes[engine.FieldSuccessThreshold]:
		return "remove it: it is always 1 for this probe, and only azapi can send it explicitly"
	case name == Attributes[engine.FieldGracePeriod]:
		return "remove it, and set termination_grace_period_seconds in the template block"
	case name == Attributes[engine.FieldInitialDelay] && s.release.onlyLivenessHasDelay && k != engine.Liveness:
		return "it needs azurerm 4.7 or later"
	case slices.Contains(commonAttributes, name):
		return ""
	}
	if f, isTiming := timingNamed(name); isTiming {
		return "did you mean " + Attributes[f] + "?"
	}
	return suggest.Hint(name, commonAttributes)
}

// sends reports whether the provider takes a timing, and passes it on.
func (s providerShape) sends(f engine.Field, k engine.Kind) bool {
	return s.refuses(Attributes[f], k) == "" && !s.table.Defaults.Setting(k, f).Unsupported
}

// Read puts what the provider sends into Kubernetes' shape, and reads that.
func (s providerShape) Read(probe *node, k engine.Kind) *engine.Written {
	sent := document.NewMap(nil)
	for _, f := range engine.TimingFields() {
		if value := document.Get(probe, Attributes[f]); value != nil && s.sends(f, k) {
			sent.Set(string(f), evaluated.AsNumber(value))
		}
	}
	switch transport := strings.ToUpper(document.TextAt(probe, "transport")); transport {
	case "TCP":
		sent.Set(string(engine.HandlerTCPSocket), withAddress(document.NewMap(nil), probe))
	case "HTTP", "HTTPS":
		sent.Set(string(engine.HandlerHTTPGet), withAddress(requestIn(probe, transport), probe))
	}
	written := probeReader.Read(sent.Node)
	for key := range document.Entries(probe) {
		name := document.Text(key)
		if hint := s.refuses(name, k); hint != "" {
			message := ProbeBlock(k) + " takes no " + name
			written.Gaps = append(written.Gaps, engine.Gap{Path: name, Code: engine.CodeUnknownField, Message: message, Hint: hint})
		}
	}
	written.Gaps = append(written.Gaps, gapsInTransport(document.Get(probe, "transport"), k)...)
	return written
}

// requestIn returns the fields that only an HTTP handler has.
func requestIn(probe *node, scheme string) document.MapBuilder {
	handler := document.NewMap(nil).Set("scheme", document.NewString(scheme)).Set("path", asText(document.Get(probe, "path")))
	headers := document.Get(probe, "header")
	if len(document.Items(headers)) > 0 || evaluated.IsUnknown(headers) {
		handler.Set("httpHeaders", document.MapChildren(headers, func(_ string, header *node) *node {
			return document.MapChildren(header, func(_ string, part *node) *node { return asText(part) })
		}))
	}
	return handler
}

func withAddress(handler document.MapBuilder, probe *node) *node {
	handler.Set("port", cmp.Or(evaluated.AsNumber(document.Get(probe, "port")), document.NewNull()))
	handler.Set("host", asText(document.Get(probe, "host")))
	return handler.Node
}

// gapsInTransport returns one gap or none. Only a readiness probe takes its transport in any letter case.
func gapsInTransport(transport *node, k engine.Kind) []engine.Gap {
	if evaluated.IsUnknown(transport) {
		return []engine.Gap{{Path: "transport", Field: engine.FieldHandler}}
	}
	text := document.Text(transport)
	upper := strings.ToUpper(text)
	isKnown := upper == "TCP" || upper == "HTTP" || upper == "HTTPS"
	if isKnown && (text == upper || k == engine.Readiness) {
		return nil
	}
	gap := engine.Gap{Path: "transport", Code: engine.CodeInvalidValue}
	gap.Message = fmt.Sprintf("transport is %q, and must be TCP, HTTP or HTTPS", text)
	if transport == nil {
		gap.Message = "transport is missing, and must be TCP, HTTP or HTTPS"
	}
	if !isKnown {
		gap.Field = engine.FieldHandler
	}
	return []engine.Gap{gap}
}

// asText converts as Terraform does. To the provider, "" is no value.
func asText(n *node) *node {
	isScalar := document.TypeOf(n) != document.List && document.TypeOf(n) != document.Map
	switch {
	case isScalar && document.Text(n) == "":
		return document.NewNull()
	case isScalar && document.TypeOf(n) != document.String:
		return document.NewString(document.Text(n))
	}
	return n
}
