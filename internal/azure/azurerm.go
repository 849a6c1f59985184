package azure

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/suggest"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

var providerKinds = map[string]string{"azurerm_container_app": KindApp, "azurerm_container_app_job": KindJob}

var attributes = probeyaml.AzurermNames

// providerPod reads an azurerm resource, whose blocks are lists, as in a plan.
func providerPod(a *app, p provider, workload model.Workload, at source.Position, values *node) *model.Pod {
	first := func(block string) *node {
		list := get(values, block)
		if items := document.Items(list); len(items) > 0 {
			return items[0]
		}
		return list
	}
	a.platform, a.containersPath = p.Platform(workload.Kind == KindJob), "template.container"
	a.shape = providerShape{p.Release, a.platform}
	pod := a.pod(workload, at, get(first("template"), "container"), get(first("ingress"), "target_port"))
	pod.Assumed = p.note
	return pod
}

// providerShape is a block for each probe, with the provider's own names.
type providerShape struct {
	release  *Release
	platform *engine.Platform
}

func (providerShape) setAt(k engine.Kind) string { return k.String() + "_probe" }

func (s providerShape) find(container *node, k engine.Kind) []*node {
	list := get(container, s.setAt(k))
	if isUnknown(list) {
		return []*node{list}
	}
	return document.Items(list)
}

func (providerShape) locate(path string) string {
	handler, field, _ := strings.Cut(path, ".")
	if engine.HandlerType(handler).Fields() != nil {
		path = cmp.Or(field, string(engine.FieldHandler))
	}
	name, _, _ := strings.Cut(path, "[")
	return cmp.Or(attributes[engine.Field(name)], name) + path[len(name):]
}

// lacks says why a probe may not have an attribute, or nothing.
func (s providerShape) lacks(name string, k engine.Kind) (hint string) {
	switch name {
	case attributes[engine.FieldSuccessThreshold]:
		if k != engine.Readiness {
			return "remove it: it is always 1 there, and azapi can send that explicitly"
		}
	case attributes[engine.FieldGracePeriod]:
		return "remove it; template has one for the whole replica"
	case attributes[engine.FieldInitialDelay]:
		if s.release.noDelay && k != engine.Liveness {
			return "it needs azurerm 4.7 or later"
		}
	case "transport", "port", "host", "path", "header", "interval_seconds", "timeout", "failure_count_threshold":
	default:
		for _, f := range engine.TimingFields() {
			if strings.EqualFold(strings.ReplaceAll(name, "_", ""), string(f)) {
				return "did you mean " + attributes[f] + "?"
			}
		}
		return suggest.Hint(name, []string{"transport", "port", "host", "path", "header", "initial_delay", "interval_seconds", "timeout", "failure_count_threshold"})
	}
	return ""
}

// read puts what the provider sends into Kubernetes' shape, and reads that.
func (s providerShape) read(n *node, k engine.Kind) *engine.Written {
	sent, gaps := document.NewMap(nil), []engine.Gap(nil)
	for key := range document.Entries(n) {
		if name := document.Text(key); s.lacks(name, k) != "" {
			gaps = append(gaps, engine.Gap{Path: name, Code: engine.CodeUnknownField, Message: fmt.Sprintf("%s takes no %s", s.setAt(k), name), Hint: s.lacks(name, k)})
		}
	}
	for _, f := range engine.TimingFields() {
		if value := document.Get(n, attributes[f]); value != nil && s.lacks(attributes[f], k) == "" && !s.platform.Defaults.Setting(k, f).Unsupported {
			sent.Set(string(f), asNumber(value))
		}
	}

	transport, handler := document.Get(n, "transport"), document.NewMap(nil)
	upper := strings.ToUpper(document.Text(transport))
	bad := engine.Gap{Path: "transport", Code: engine.CodeInvalidValue, Message: fmt.Sprintf("transport is %q, and must be TCP, HTTP or HTTPS", document.Text(transport))}
	switch upper {
	case "TCP":
		sent.Set(string(engine.HandlerTCPSocket), handler.Node)
	case "HTTP", "HTTPS":
		sent.Set(string(engine.HandlerHTTPGet), handler.Set("scheme", document.NewString(upper)).Node)
		handler.Set("path", asText(document.Get(n, "path")))
		if headers := document.Get(n, "header"); len(document.Items(headers)) > 0 || isUnknown(headers) {
			handler.Set("httpHeaders", document.MapChildren(headers, func(_ string, header *node) *node {
				return document.MapChildren(header, func(_ string, part *node) *node { return asText(part) })
			}))
		}
	default:
		if bad.Field = engine.FieldHandler; isUnknown(transport) {
			bad.Code, bad.Message = "", ""
		} else if transport == nil {
			bad.Message = "transport is missing, and must be TCP, HTTP or HTTPS"
		}
	}
	if bad.Field != "" || (upper != document.Text(transport) && k != engine.Readiness) {
		gaps = append(gaps, bad)
	}
	handler.Set("port", cmp.Or(asNumber(document.Get(n, "port")), document.NewNull())).Set("host", asText(document.Get(n, "host")))
	written := reader.Read(sent.Node)
	written.Gaps = append(written.Gaps, gaps...)
	return written
}

// asText converts as Terraform does. To the provider, "" is no value.
func asText(n *node) *node {
	if document.TypeOf(n) < document.List && document.Text(n) == "" {
		return document.NewNull()
	} else if document.TypeOf(n) < document.String {
		return document.NewString(document.Text(n))
	}
	return n
}

// spell returns the attributes that say a probe, in the usual order.
func spell(w *engine.Written, k engine.Kind) document.MapBuilder {
	m := document.NewMap(nil)
	if w == nil {
		return m
	}
	for _, a := range w.Actions {
		fields := document.Get(probeyaml.Write(nil, nil, &engine.Written{Actions: []engine.Action{a}}), string(a.Type))
		m.Set("transport", document.NewString("TCP"))
		if a.Type == engine.HandlerHTTPGet {
			m.Set("transport", cmp.Or(document.Get(fields, "scheme"), document.NewString("HTTP")))
		}
		for _, f := range [...]engine.Field{engine.FieldPort, engine.FieldHost, engine.FieldPath, engine.FieldHeaders} {
			if value := document.Get(fields, string(f)); value != nil {
				m.Set(attributes[f], value)
			}
		}
	}
	for _, f := range engine.TimingFields() {
		if value, set := w.Get(f); set && (f != engine.FieldSuccessThreshold || k == engine.Readiness) {
			m.Set(attributes[f], document.NewInt(value))
		}
	}
	return m
}

func (s providerShape) write(n *node, k engine.Kind, before, after *engine.Written) *node {
	m, was, now := document.NewMap(n), spell(before, k), spell(after, k)
	old, transport := document.Text(get(was.Node, "transport")), document.Text(get(now.Node, "transport"))
	if (old == "TCP") != (transport == "TCP") { // those on TCP are not sent
		m.Delete("path")
		m.Delete("header")
	}
	if strings.HasPrefix(transport, "HTTP") && now.Index("path") < 0 && !after.Unknown(engine.FieldPath) && (!strings.HasPrefix(old, "HTTP") || was.Index("path") >= 0) {
		now.SetAt(2, "path", document.NewString("/")) // the provider would send ""
	}
	for i := 0; before != nil && i < len(before.Gaps); i++ {
		path := s.locate(before.Gaps[i].Path)
		if name, _, _ := strings.Cut(path, "["); !slices.ContainsFunc(after.Gaps, func(g engine.Gap) bool { return s.locate(g.Path) == path }) {
			was.Set(name, newUnknown())
		}
	}
	for key := range document.Entries(was.Node) {
		if now.Index(document.Text(key)) < 0 {
			m.Delete(document.Text(key))
		}
	}
	for key, value := range document.Entries(now.Node) {
		if name := document.Text(key); !document.Equal(document.Get(was.Node, name), value) {
			m.Set(name, value)
		}
	}
	return m.Node
}

// PutProviderProbe returns a container, in the provider's shape, with one more probe.
func PutProviderProbe(container *document.Node, k engine.Kind, written *engine.Written) *document.Node {
	var s providerShape
	return s.put(container, k, nil, s.write(nil, k, nil, written))
}

func (s providerShape) put(container *node, k engine.Kind, _, after *node) *node {
	list := document.NewList()
	if after != nil {
		list = document.NewList(after)
	}
	return document.NewMap(container).Set(s.setAt(k), list).Node
}

func (s providerShape) remarks(probes []*node, k engine.Kind) (findings []model.Finding) {
	if several(probes) {
		findings = append(findings, model.Finding{
			Rule: RuleDuplicateProbe, Severity: engine.SeverityError,
			Message: fmt.Sprintf("the container has %d %s blocks, so the provider sends none of them", len(probes), s.setAt(k)),
		})
	}
	if len(probes) == 0 || isUnknown(probes[0]) {
		return findings
	}
	notSent := func(name, why, remedy string) {
		if value := document.Get(probes[0], name); known(value) != "" || len(document.Items(value)) > 0 {
			findings = append(findings, model.Finding{Rule: RuleNotSent, Severity: engine.SeverityWarning, Field: name, Message: "the provider does not send " + name + " " + why, Hint: "remove it, or " + remedy})
		}
	}
	if strings.EqualFold(document.Text(get(probes[0], "transport")), "TCP") {
		notSent("path", "for a TCP probe", "use transport HTTP")
		notSent("header", "for a TCP probe", "use transport HTTP")
	}
	if s.platform.Defaults.For(k).InitialDelaySeconds.Unsupported && !s.release.noDelay && document.Text(get(probes[0], "initial_delay")) != "0" {
		notSent("initial_delay", "for a job's "+k.String()+" probe before azurerm 4.62", "upgrade the provider")
	}
	return findings
}

func (s providerShape) strays(container *node) (all []stray) {
	blocks := []string{s.setAt(engine.Liveness), s.setAt(engine.Readiness), s.setAt(engine.Startup)}
	for key, value := range document.Entries(container) {
		switch name := document.Text(key); {
		case !namesProbe(name):
		case !slices.Contains(blocks, name):
			all = append(all, stray{value, engine.CodeUnknownField, "a container takes no " + name, suggest.Hint(name, blocks)})
		case !isListOrAbsent(value):
			all = append(all, stray{value, engine.CodeInvalidValue, name + " is a block, not an attribute", "remove the ="})
		}
	}
	return all
}

func (s providerShape) says(p *engine.Resolved) []string {
	var sent []string
	for _, f := range engine.TimingFields() {
		if _, written := p.Get(f); !written && !p.Unknown(f) && s.lacks(attributes[f], p.Kind) == "" && !s.platform.Defaults.Setting(p.Kind, f).Unsupported {
			value, _ := p.Value(f)
			sent = append(sent, fmt.Sprintf("%s %d", attributes[f], value))
			if azure := armPlatform.Defaults.Setting(p.Kind, f).Default; azure != value {
				sent[len(sent)-1] += fmt.Sprintf(" (Azure's own default is %d)", azure)
			}
		}
	}
	if len(p.Actions) == 1 && p.Actions[0].Type == engine.HandlerHTTPGet && p.Actions[0].Path == nil && !p.Unknown(engine.FieldPath) {
		sent = append(sent, `an empty path, which presumably means "/"`)
	}
	if sent == nil {
		return nil
	}
	return []string{"For what is not written, the provider will send " + strings.Join(sent, ", ") + "."}
}

func (s providerShape) vet(f *model.Finding) {
	for _, field := range engine.TimingFields() {
		f.Message = strings.ReplaceAll(f.Message, string(field), attributes[field])
	}
	if strings.HasPrefix(f.Field, "httpGet.httpHeaders") && !strings.HasPrefix(f.Message, `header name ""`) && strings.HasPrefix(f.Message, "header name") {
		f.Rejected = false // the provider sends any name but an empty one
	}
	if f.Rejected && f.Field == string(engine.FieldFailureThreshold) && s.release != Releases[0] {
		f.Notes = append(f.Notes, "azurerm "+Releases[0].Name+" takes more")
	}
}
