package shape

import (
	"slices"
	"strings"
	"unicode"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/suggest"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/probe/engine"
)

// Blocks is the [Shape] of a Terraform provider that has a block for each probe and each handler, with Kubernetes' names in snake case.
type Blocks struct {
	// HeaderBlock is the type of the block for one header.
	HeaderBlock string
	// Has reports whether the provider has a timing, or a field of a handler, on a kind of probe.
	Has func(engine.Kind, engine.Field) bool
}

// FirstBlock returns the first of a list of blocks, or nil. Of an unknown list it is unknown.
func FirstBlock(list *evaluated.Node) *evaluated.Node {
	if evaluated.IsUnknown(list) {
		return list
	}
	if blocks := document.Items(list); len(blocks) > 0 {
		return blocks[0]
	}
	return nil
}

// nameOf returns the provider's name for one of Kubernetes' keys.
func (b Blocks) nameOf(key string) string {
	if key == string(engine.FieldHeaders) {
		return b.HeaderBlock
	}
	var name strings.Builder
	for _, r := range key {
		if unicode.IsUpper(r) {
			name.WriteByte('_')
		}
		name.WriteRune(unicode.ToLower(r))
	}
	return name.String()
}

// PathTo implements [Shape].
func (b Blocks) PathTo(k engine.Kind) string { return k.String() + "_probe" }

// Find implements [Shape].
func (b Blocks) Find(container *evaluated.Node, k engine.Kind) []*evaluated.Node {
	list := evaluated.Get(container, b.PathTo(k))
	if evaluated.IsUnknown(list) {
		return []*evaluated.Node{list}
	}
	return document.Items(list)
}

// Put implements [Shape].
func (b Blocks) Put(container *evaluated.Node, k engine.Kind, _, after *evaluated.Node) *evaluated.Node {
	list := document.NewList()
	if after != nil {
		list = document.NewList(after)
	}
	return document.NewMap(container).Set(b.PathTo(k), list).Node
}

// Locate implements [Shape].
func (b Blocks) Locate(path string) string {
	var located document.Path
	for _, step := range document.ParsePath(path) {
		if step.InList {
			located = located.Index(step.Index)
			continue
		}
		located = located.Key(b.nameOf(step.Key))
		if engine.HandlerType(step.Key).Fields() != nil {
			located = located.Index(0)
		}
	}
	return located.String()
}

var blockReader = probeyaml.Reader{IsExpression: func(_ engine.Field, text string) bool { return text == evaluated.UnknownText }}

// Read implements [Shape]. It puts the block into Kubernetes' shape, and reads that.
func (b Blocks) Read(probe *evaluated.Node, k engine.Kind) *engine.Written {
	timings := engine.NumberFields()
	plain, names := b.fieldsIn(probe, k, timings[:])
	var gaps []engine.Gap
	for _, t := range engine.HandlerTypes() {
		name := b.nameOf(string(t))
		names = append(names, name)
		list := document.Get(probe, name)
		block := FirstBlock(list)
		if evaluated.IsUnknown(block) { // it may turn out not to be there, so it is not counted as a handler
			gaps = append(gaps, engine.Gap{Path: string(t), Field: engine.FieldHandler})
		}
		if block == nil || evaluated.IsUnknown(block) {
			continue
		}
		handler, handlerNames := b.fieldsIn(block, k, t.Fields())
		plain.Set(string(t), handler.Node)
		gaps = append(gaps, straysIn(block, t, name, handlerNames)...)
		if len(document.Items(list)) > 1 {
			message := "the probe has several " + name + " blocks"
			gaps = append(gaps, engine.Gap{Path: string(t), Code: engine.CodeMultipleHandlers, Message: message, Hint: "keep one"})
		}
	}
	written := blockReader.Read(plain.Node)
	written.Gaps = slices.Concat(written.Gaps, gaps, straysIn(probe, "", b.PathTo(k), names))
	return written
}

// fieldsIn returns those of the fields that a block has, under Kubernetes' names, and the names of all that it may have.
func (b Blocks) fieldsIn(block *evaluated.Node, k engine.Kind, fields []engine.Field) (plain document.MapBuilder, names []string) {
	plain = document.NewMap(nil)
	for _, f := range fields {
		if !b.Has(k, f) {
			continue
		}
		name := b.nameOf(string(f))
		names = append(names, name)
		switch value := document.Get(block, name); {
		case isAbsent(value):
		case f.IsNumber() || f == engine.FieldPort:
			plain.Set(string(f), evaluated.AsNumber(value))
		default:
			plain.Set(string(f), withTextLeaves(value))
		}
	}
	return plain, names
}

// isAbsent is true also for what a plan lists in the place of something that is not written.
func isAbsent(n *evaluated.Node) bool {
	isEmptyText := document.TypeOf(n) == document.String && document.Text(n) == ""
	isEmptyList := document.TypeOf(n) == document.List && len(n.Content) == 0
	return document.TypeOf(n) == document.Null || isEmptyText || isEmptyList
}

// withTextLeaves turns numbers and booleans into text, as Terraform does.
func withTextLeaves(n *evaluated.Node) *evaluated.Node {
	switch kind := document.TypeOf(n); {
	case kind.IsCollection():
		return document.MapChildren(n, func(_ string, child *evaluated.Node) *evaluated.Node { return withTextLeaves(child) })
	case kind == document.Number || kind == document.Bool:
		return document.NewString(document.Text(n))
	}
	return n
}

// straysIn returns a gap for each part of a block that is not among the names. handler is empty for the probe's own block.
func straysIn(block *evaluated.Node, handler engine.HandlerType, blockType string, names []string) (gaps []engine.Gap) {
	for key := range document.Entries(block) {
		name := document.Text(key)
		if slices.Contains(names, name) {
			continue
		}
		gaps = append(gaps, engine.Gap{
			Path:    strings.TrimPrefix(string(handler)+"."+name, "."),
			Handler: handler,
			Code:    engine.CodeUnknownField,
			Message: blockType + " takes no " + name,
			Hint:    suggest.Hint(name, names),
		})
	}
	return gaps
}

// RepeatedProbes returns a finding for each probe that a container has twice.
func (p *Pod) RepeatedProbes() (findings []model.Finding) {
	for _, s := range p.Sites {
		for _, k := range engine.Kinds() {
			if len(s.Probes[k]) < 2 || slices.ContainsFunc(s.Probes[k], evaluated.IsUnknown) {
				continue
			}
			f := model.Finding{
				Rule:      string(engine.CodeInvalidValue),
				Severity:  engine.SeverityError,
				Rejected:  true,
				Container: s.Container.Name,
				Probe:     k.String(),
				Message:   "the container has several " + s.shape.PathTo(k) + " blocks",
				Hint:      "keep one",
			}
			f.Position, f.Excerpt = s.resource.Source.QuoteKey(s.Probes[k][1])
			findings = append(findings, f)
		}
	}
	return findings
}
