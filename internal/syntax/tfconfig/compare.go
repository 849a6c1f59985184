package tfconfig

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Snapshot is every value that a root module and its calls give to resources, data sources, providers and outputs.
// Two snapshots show all that an edit changes.
type Snapshot struct {
	instances map[string]evaluatedInstance
	// addresses are in the order of the configuration.
	addresses []string
	watch     watch
}

type evaluatedInstance struct {
	*Instance
	values *node
}

// Snapshot evaluates everything in the root. It is an error if some file cannot be read, or evaluation stops.
func (r *Root) Snapshot() (*Snapshot, error) {
	s := &Snapshot{instances: map[string]evaluatedInstance{}}
	m := r.Module()
	m.watch = &s.watch
	err := s.add(m)
	m.watch = nil
	if err != nil {
		return nil, err
	}
	return s, m.Err()
}

// blocksWithoutEffect matter only through what refers to them, or take no values.
var blocksWithoutEffect = []string{"variable", "locals", "terraform", "moved", "removed"}

func (s *Snapshot) add(m *Module) error {
	contents := m.Contents()
	if contents.Failures != nil {
		return contents.Failures[0].Err
	}
	if errs := m.Errors(); len(errs) > 0 {
		return errs[0]
	}
	for _, block := range contents.Blocks {
		if slices.Contains(blocksWithoutEffect, block.Type) {
			continue
		}
		m.ResetLimit()
		var children []*Module
		found := false
		if block.IsCall() {
			children, found = m.Call(block)
		}
		if !found {
			s.addInstances(m.Resource(block))
		}
		for _, child := range children {
			if err := s.add(child); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Snapshot) addInstances(r *Resource) {
	for _, in := range r.Instances() {
		address := in.Address()
		if _, isTaken := s.instances[address]; isTaken { // several providers or imports may have one name
			address += "#" + strconv.Itoa(len(s.addresses))
		}
		s.instances[address] = evaluatedInstance{Instance: in, values: in.Everything()}
		s.addresses = append(s.addresses, address)
	}
}

// Instance returns the one at an address, or nil.
func (s *Snapshot) Instance(address string) *Instance { return s.instances[address].Instance }

// Difference is a value that two snapshots disagree on.
type Difference struct {
	// Address is that of the instance, and Resource that of its block. Both are empty
	// for a value that goes into an expression whose result is unknown.
	Address, Resource string
	Path              Path
	Position          source.Position
}

// Differences lists what is not the same in a later snapshot.
func (s *Snapshot) Differences(after *Snapshot) (all []Difference) {
	for _, address := range s.addresses {
		before := s.instances[address]
		compare(before.values, after.instances[address].values, nil, before.values, func(path Path, near *node) {
			at := position(before.origins[near].HCL.Key)
			all = append(all, Difference{Address: address, Resource: before.Resource.Address(), Path: slices.Clone(path), Position: at})
		})
	}
	for _, address := range after.addresses {
		if added := after.Instance(address); s.Instance(address) == nil {
			all = append(all, Difference{Address: address, Resource: added.Resource.Address(), Position: added.Position()})
		}
	}
	counts := map[string]int{}
	for _, h := range s.watch.hidden {
		counts[h.text]++
	}
	for _, h := range after.watch.hidden {
		counts[h.text]--
		if counts[h.text] < 0 {
			all = append(all, Difference{Position: position(h.at)})
		}
	}
	return all
}

// compare reports each smallest part in which two trees differ. near is the nearest node above, in the tree of before.
func compare(before, after *node, path Path, near *node, report func(path Path, near *node)) {
	if before != nil {
		near = before
	}
	switch kind := document.TypeOf(before); {
	case kind == document.Map && document.TypeOf(after) == kind:
		values := map[string][2]*node{}
		for key, value := range document.Entries(before) {
			values[document.Text(key)] = [2]*node{value, nil}
		}
		for key, value := range document.Entries(after) {
			values[document.Text(key)] = [2]*node{values[document.Text(key)][0], value}
		}
		for _, key := range slices.Sorted(maps.Keys(values)) {
			compare(values[key][0], values[key][1], append(path, key), near, report)
		}
	case kind == document.List && document.TypeOf(after) == kind && len(before.Content) == len(after.Content):
		for i := range before.Content {
			compare(before.Content[i], after.Content[i], append(path, strconv.Itoa(i)), near, report)
		}
	case kind != document.TypeOf(after) || kind == document.List || document.Text(before) != document.Text(after):
		report(path, near)
	}
}

// watch collects the known values that go into unknown results, as the port does in "${other.thing.host}:${var.port}".
// Such a result looks the same before and after an edit, although it changes.
type watch struct {
	// operands is a stack of the values of the operands of the expressions that are being evaluated.
	operands []cty.Value
	hidden   []hiddenValue
}

type hiddenValue struct {
	text string
	at   hcl.Range
}

func (w *watch) hide(value cty.Value, at hcl.Range) {
	if value.IsKnown() {
		w.hidden = append(w.hidden, hiddenValue{text: document.JSON(fromValue(value)), at: at})
	}
}

func (w *watch) evaluate(e hclsyntax.Expression, context *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	first := len(w.operands)
	value, diagnostics := e.Value(context)
	operands := w.operands[first:]
	if !value.IsKnown() && !diagnostics.HasErrors() && !onlySelects(e, operands) {
		for _, operand := range operands {
			w.hide(operand, e.Range())
		}
	}
	w.operands = append(w.operands[:first], value)
	return value, diagnostics
}

// onlySelects reports whether an expression has picked one part of its operands, so that the others do not count.
func onlySelects(expression hclsyntax.Expression, operands []cty.Value) bool {
	allKnown := !slices.ContainsFunc(operands, func(v cty.Value) bool { return !v.IsKnown() })
	switch e := expression.(type) {
	case *hclsyntax.RelativeTraversalExpr, *hclsyntax.IndexExpr:
		return allKnown
	case *hclsyntax.FunctionCallExpr:
		return allKnown && slices.Contains([]string{"lookup", "element", "one"}, e.Name)
	}
	return false
}

// Everything returns all the instance's values, and looks through jsonencode as [Instance.JSON] does.
func (in *Instance) Everything() *node {
	var encoded []string
	for _, attribute := range inOrder(in.Body.Attributes) {
		if in.encoded(attribute.Expr) != nil {
			encoded = append(encoded, attribute.Name)
		}
	}
	// What for_each goes over counts only as far as the instances use it.
	isWanted := func(blockType, name string) bool {
		return blockType != in.Type || (name != "for_each" && !slices.Contains(encoded, name))
	}
	values := document.MapBuilder{Node: in.block(in.Block.Block, scope{bound: in.bound, wanted: isWanted, showsUnknownBlocks: true})}
	for _, name := range encoded {
		values.Set(name, in.JSON(name))
	}
	return values.Node
}

// Address names the block as Terraform does, as in "module.app.thing.a".
func (r *Resource) Address() string {
	if r.IsResource() {
		return r.module.address + strings.Join(r.Labels, ".")
	}
	return r.module.address + strings.TrimSuffix(keyOf(r.Block.Block), ".")
}

// Address names the instance as Terraform does, as in `thing.a["key"]`.
func (in *Instance) Address() string { return in.Resource.Address() + in.bound.index() }
