package tfconfig

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"

	"github.com/probesmith/probesmith/internal/support/parallel"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Compare evaluates every value that the root and its calls give to resources, data sources, providers and outputs,
// and lists those that are not the same in the root of an edited workspace. It calls visit, from several goroutines,
// with each instance as it is after the edits. It is an error if some file cannot be read, or evaluation stops.
func (r *Root) Compare(edited *Root, visit func(*Instance)) ([]Difference, error) {
	if unopened := r.Module().folder.unopened; unopened != nil {
		return nil, unopened[0].Err
	}
	sections, editedSections := r.Module().folder.sections, edited.Module().folder.sections
	if len(sections) != len(editedSections) { // an edit has written what looks like the start of a comment
		return compareContents(r, edited, r.Module().Contents(), edited.Module().Contents(), visit)
	}
	differences := make([][]Difference, len(sections))
	errs := make([]error, len(sections))
	parallel.For(len(sections), func(i int) {
		before, after := r.Module().folder, edited.Module().folder
		written := before.writtenIn(sections[i])
		rewritten := written
		if !bytes.Equal(sections[i].text(), editedSections[i].text()) {
			rewritten = after.writtenIn(editedSections[i])
		}
		differences[i], errs[i] = compareContents(r, edited, before.withOverrides(written), after.withOverrides(rewritten), visit)
	})
	return slices.Concat(differences...), cmp.Or(errs...)
}

func compareContents(root, edited *Root, contents, editedContents Contents, visit func(*Instance)) ([]Difference, error) {
	before, err := takeSnapshot(root.Module(), contents)
	if err != nil {
		return nil, err
	}
	after, err := takeSnapshot(edited.Module(), editedContents)
	if err != nil {
		return nil, err
	}
	for _, address := range after.addresses {
		visit(after.instances[address].Instance)
	}
	return before.differences(after), nil
}

// snapshot is the values of some blocks, and of the modules that they call.
type snapshot struct {
	instances map[string]evaluatedInstance
	// addresses are in the order of the configuration.
	addresses []string
	watch     watch
	// variables holds the declarations that have been met, each in its module.
	variables []*Resource
	// invalid has an entry for each of their validations that fails.
	invalid []Difference
}

type evaluatedInstance struct {
	*Instance
	values *node
}

func takeSnapshot(m *Module, contents Contents) (*snapshot, error) {
	s := &snapshot{instances: map[string]evaluatedInstance{}}
	m.watch = &s.watch
	err := s.add(m, contents)
	m.watch = nil
	if err != nil {
		return nil, err
	}
	s.validate()
	return s, m.Err()
}

// blocksWithoutEffect matter only through what refers to them, or take no values.
var blocksWithoutEffect = []string{"variable", "locals", "terraform", "moved", "removed"}

func (s *snapshot) add(m *Module, contents Contents) error {
	if contents.Failures != nil {
		return contents.Failures[0].Err
	}
	if errs := m.Errors(); len(errs) > 0 {
		return errs[0]
	}
	for _, block := range contents.Blocks {
		if block.Type == "variable" {
			s.variables = append(s.variables, m.Resource(block))
		}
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
			if err := s.add(child, child.Contents()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *snapshot) addInstances(r *Resource) {
	for _, in := range r.Instances() {
		address := in.Address()
		if _, isTaken := s.instances[address]; isTaken { // several providers or imports may have one name
			address += "#" + strconv.Itoa(len(s.addresses))
		}
		s.instances[address] = evaluatedInstance{Instance: in, values: in.Everything()}
		s.addresses = append(s.addresses, address)
	}
}

// validate must come last, since what it works out is cached, and is not watched.
func (s *snapshot) validate() {
	for _, variable := range s.variables {
		variable.module.ResetLimit()
		for i, validation := range variable.Body.Blocks {
			condition := validation.Body.Attributes["condition"]
			if condition == nil || variable.module.evaluateText(condition.Expr, nil) != "false" {
				continue
			}
			s.invalid = append(s.invalid, Difference{
				Address:   variable.Address(),
				Path:      Path{validation.Type, strconv.Itoa(i)},
				Position:  position(condition.NameRange),
				IsInvalid: true,
			})
		}
	}
}

// Difference is a value that two snapshots disagree on.
type Difference struct {
	// Address is that of the instance, and Resource that of its block. Both are empty
	// for a value that goes into an expression whose result is unknown.
	Address, Resource string
	Path              Path
	Position          source.Position
	// IsInvalid says that it is the validation of a variable, which fails only after the edits.
	IsInvalid bool
}

// differences lists what is not the same in a later snapshot.
func (s *snapshot) differences(after *snapshot) (all []Difference) {
	for _, address := range s.addresses {
		before := s.instances[address]
		compare(before.values, after.instances[address].values, nil, before.values, func(path Path, near *node) {
			at := position(before.origins[near].HCL.Key)
			all = append(all, Difference{Address: address, Resource: before.Resource.Address(), Path: slices.Clone(path), Position: at})
		})
	}
	for _, address := range after.addresses {
		if added := after.instances[address]; s.instances[address].Instance == nil {
			all = append(all, Difference{Address: address, Resource: added.Resource.Address(), Position: added.Position()})
		}
	}
	for _, failing := range after.invalid {
		isSame := func(d Difference) bool { return d.Address == failing.Address && slices.Equal(d.Path, failing.Path) }
		if !slices.ContainsFunc(s.invalid, isSame) {
			all = append(all, failing)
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
		if hasSameKeys(before, after) {
			for i := 1; i < len(before.Content); i += 2 {
				compare(before.Content[i], after.Content[i], append(path, document.Text(before.Content[i-1])), near, report)
			}
			return
		}
		for key, value := range document.Entries(before) {
			compare(value, document.Get(after, document.Text(key)), append(path, document.Text(key)), near, report)
		}
		for key, value := range document.Entries(after) {
			if document.Get(before, document.Text(key)) == nil {
				compare(nil, value, append(path, document.Text(key)), near, report)
			}
		}
	case kind == document.List && document.TypeOf(after) == kind && len(before.Content) == len(after.Content):
		for i := range before.Content {
			compare(before.Content[i], after.Content[i], append(path, strconv.Itoa(i)), near, report)
		}
	case kind != document.TypeOf(after) || kind == document.List || document.Text(before) != document.Text(after):
		report(path, near)
	}
}

// hasSameKeys reports whether two maps have the same keys in the same order, which spares the search for each.
func hasSameKeys(a, b *node) bool {
	if len(a.Content) != len(b.Content) {
		return false
	}
	for i := 0; i < len(a.Content); i += 2 {
		if document.Text(a.Content[i]) != document.Text(b.Content[i]) {
			return false
		}
	}
	return true
}
