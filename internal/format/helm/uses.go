package helm

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"text/template/parse"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// use is a chain of names that a template looks up, where that may bear on a probe. It is only a candidate for an experiment.
type use struct {
	// key is whole if isRooted. Otherwise it goes on from a table that the template has been handed.
	key      document.Path
	isRooted bool
	// near is the key of a probe or of one of its fields that is printed beside it, or is empty.
	near string
}

// field returns the field of a probe that the value may give, or "".
func (u *use) field() engine.Field {
	for _, name := range []string{u.key[len(u.key)-1].Key, u.near} {
		if isScalarField(name) {
			return engine.Field(name)
		}
	}
	return ""
}

func isScalarField(name string) bool {
	f := engine.Field(name)
	return f.IsNumber() || f == engine.FieldPath || f == engine.FieldPort || f == engine.FieldScheme || f == engine.FieldHost
}

// isProbeKey is true for a key that stands right inside a probe.
func isProbeKey(name string) bool {
	return engine.Field(name).IsNumber() || engine.HandlerType(name).Fields() != nil
}

// templateUses searches the parse trees of the templates that mention a probe, once.
func (r *Release) templateUses() []use {
	if r.uses != nil {
		return r.uses
	}
	r.uses = []use{}
	eachChart(r.base.session.chart, nil, func(c *chart.Chart, key document.Path) {
		if isLibrary(c) && len(key) > 0 {
			key = key[:len(key)-1] // its templates are given their caller's values
		}
		for _, file := range c.Templates {
			if written := r.Chart.sources[file]; written != nil && mayPrintProbe(written.Text) {
				r.uses = append(r.uses, usesIn(string(written.Text), key)...)
			}
		}
	})
	return r.uses
}

func mayPrintProbe(text []byte) bool {
	return bytes.Contains(text, []byte("Probe")) || bytes.Contains(text, []byte("probe")) || bytes.Contains(text, []byte("timeoutSeconds"))
}

// usesIn takes a template, and the key of its chart's values.
func usesIn(text string, chartKey document.Path) []use {
	trees := map[string]*parse.Tree{}
	tree := parse.New("")
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", trees); err != nil {
		return nil
	}
	w := &useWalker{chartKey: chartKey}
	for _, name := range slices.Sorted(maps.Keys(trees)) {
		w.variables = map[string]chain{}
		w.near = ""
		w.list(trees[name].Root, nil)
	}
	return w.uses
}

// chain is the names that are looked up one in another, from something unknown.
type chain []string

// useWalker follows dots and variables through one file.
type useWalker struct {
	chartKey  document.Path
	variables map[string]chain
	near      string
	uses      []use
}

func (w *useWalker) list(list *parse.ListNode, dot chain) {
	if list == nil {
		return
	}
	for _, n := range list.Nodes {
		switch n := n.(type) {
		case *parse.TextNode:
			if keys := keysIn(n.Text); keys != nil {
				w.near = ifOfProbe(keys[len(keys)-1])
			}
		case *parse.ActionNode:
			w.pipe(n.Pipe, dot)
		case *parse.IfNode:
			w.condition(&n.BranchNode, dot)
			w.list(n.List, dot)
			w.list(n.ElseList, dot)
		case *parse.WithNode:
			w.list(n.List, w.condition(&n.BranchNode, dot))
			w.list(n.ElseList, dot)
		case *parse.RangeNode:
			w.pipe(n.Pipe, dot)
			for _, variable := range n.Pipe.Decl {
				delete(w.variables, variable.Ident[0])
			}
			w.list(n.List, nil)
		}
	}
}

// condition is near the first key that its branch prints.
func (w *useWalker) condition(branch *parse.BranchNode, dot chain) chain {
	outer := w.near
	defer func() { w.near = outer }()
	for _, n := range branch.List.Nodes {
		if text, isText := n.(*parse.TextNode); isText && keysIn(text.Text) != nil {
			w.near = ifOfProbe(keysIn(text.Text)[0])
			break
		}
	}
	return w.pipe(branch.Pipe, dot)
}

func keysIn(text []byte) (keys []string) {
	for line := range bytes.Lines(text) {
		if key, _, isKey := bytes.Cut(line, []byte(":")); isKey {
			keys = append(keys, string(bytes.Trim(key, " \t-")))
		}
	}
	return keys
}

func ifOfProbe(key string) string {
	if strings.HasSuffix(key, "Probe") || isProbeKey(key) || isScalarField(key) {
		return key
	}
	return ""
}

// pipe notes each chain in a pipeline, and returns the one that it most likely gives.
func (w *useWalker) pipe(p *parse.PipeNode, dot chain) (result chain) {
	for _, command := range p.Cmds {
		result = w.command(command, dot, result)
	}
	for _, variable := range p.Decl {
		w.variables[variable.Ident[0]] = result
	}
	return result
}

func (w *useWalker) command(command *parse.CommandNode, dot, piped chain) chain {
	var names []string
	operand := piped
	for _, argument := range command.Args {
		if text, isText := argument.(*parse.StringNode); isText {
			names = append(names, text.Text)
		} else if c := w.operand(argument, dot); c != nil && piped == nil {
			operand = c
		}
	}
	function, _ := command.Args[0].(*parse.IdentifierNode)
	if function == nil || names == nil || !slices.Contains([]string{"dig", "get", "index"}, function.Ident) {
		return operand
	}
	if function.Ident == "dig" && len(command.Args) > 2 && command.Args[len(command.Args)-2].Type() == parse.NodeString && piped == nil {
		names = names[:len(names)-1] // that is the default
	}
	return w.note(slices.Concat(operand, names))
}

func (w *useWalker) operand(n parse.Node, dot chain) chain {
	switch n := n.(type) {
	case *parse.DotNode:
		return w.note(dot)
	case *parse.FieldNode:
		return w.note(slices.Concat(dot, n.Ident))
	case *parse.VariableNode:
		return w.note(slices.Concat(w.variables[n.Ident[0]], n.Ident[1:]))
	case *parse.ChainNode:
		return w.note(slices.Concat(w.operand(n.Node, dot), n.Field))
	case *parse.PipeNode:
		return w.pipe(n, dot)
	}
	return nil
}

// note keeps a chain that may bear on a probe, and returns it.
func (w *useWalker) note(c chain) chain {
	u := use{key: document.Path{}.Key(c...), near: w.near}
	if i := slices.Index(c, "Values"); i >= 0 {
		u.isRooted = true
		u.key = document.Path{}.Key(c[i+1:]...)
		if len(u.key) > 0 && u.key[0].Key != globalKey {
			u.key = slices.Concat(w.chartKey, u.key)
		}
	}
	if len(u.key) > 0 && (u.near != "" || mentionsProbe(u.key) || u.field() != "") {
		w.uses = append(w.uses, u)
	}
	return c
}
