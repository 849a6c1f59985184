package containerapps

import (
	"cmp"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/probe/engine"
)

// spell returns the attributes that say a probe, in the usual order. w may be nil.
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
				m.Set(Attributes[f], value)
			}
		}
	}
	for _, f := range engine.TimingFields() {
		if value, set := w.Get(f); set && (f != engine.FieldSuccessThreshold || k == engine.Readiness) {
			m.Set(Attributes[f], document.NewInt(value))
		}
	}
	return m
}

// Write changes only the attributes in which before and after differ.
func (s providerShape) Write(probe *node, k engine.Kind, before, after *engine.Written) *node {
	block := document.NewMap(probe)
	was := spell(before, k)
	now := spell(after, k)
	oldTransport := document.TextAt(was.Node, "transport")
	newTransport := document.TextAt(now.Node, "transport")
	if (oldTransport == "TCP") != (newTransport == "TCP") { // those on TCP are not sent
		block.Delete("path")
		block.Delete("header")
	}
	lacksPath := strings.HasPrefix(newTransport, "HTTP") && now.Index("path") < 0 && !after.Unknown(engine.FieldPath)
	alreadyLackedPath := strings.HasPrefix(oldTransport, "HTTP") && was.Index("path") < 0
	if lacksPath && !alreadyLackedPath {
		now.SetAt(2, "path", document.NewString("/")) // the provider would send ""
	}
	for _, name := range s.closedGaps(before, after) {
		was.Set(name, evaluated.Unknown())
	}

	for key := range document.Entries(was.Node) {
		if name := document.Text(key); now.Index(name) < 0 {
			block.Delete(name)
		}
	}
	for key, value := range document.Entries(now.Node) {
		if name := document.Text(key); !document.Equal(document.Get(was.Node, name), value) {
			block.Set(name, value)
		}
	}
	return block.Node
}

// closedGaps returns the attributes that could not be read before, and that an override has taken the place of. before may be nil.
func (s providerShape) closedGaps(before, after *engine.Written) (names []string) {
	if before == nil {
		return nil
	}
	for _, gap := range before.Gaps {
		path := s.Locate(gap.Path)
		if !slices.ContainsFunc(after.Gaps, func(g engine.Gap) bool { return s.Locate(g.Path) == path }) {
			name, _, _ := strings.Cut(path, "[")
			names = append(names, name)
		}
	}
	return names
}

func (providerShape) Put(container *node, k engine.Kind, _, after *node) *node {
	list := document.NewList()
	if after != nil {
		list = document.NewList(after)
	}
	return document.NewMap(container).Set(ProbeBlock(k), list).Node
}
