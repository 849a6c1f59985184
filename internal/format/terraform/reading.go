package terraform

import (
	"slices"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/syntax/tfconfig"
)

// reading has a unit for each part of each root module. It is a [format.Editor], since a value that one part uses may be set in another.
type reading struct {
	types     Types
	files     []*source.File
	workspace *tfconfig.Workspace
	parts     []part
}

// part is one of a root's, and what has come of it.
type part struct {
	root        *tfconfig.Root
	index, size int

	coverage format.Coverage
	// wishes holds the changes that can reach beyond their resource.
	wishes []*wish
}

func newReading(types Types, inputs tfconfig.Inputs) *reading {
	r := &reading{types: types, files: inputs.Files, workspace: tfconfig.NewWorkspace(inputs)}
	for _, root := range r.workspace.Roots {
		for i, size := range root.Sizes() {
			r.parts = append(r.parts, part{root: root, index: i, size: size})
		}
	}
	return r
}

func (r *reading) Sizes() []int {
	sizes := make([]int, len(r.parts))
	for i := range r.parts {
		sizes[i] = r.parts[i].size
	}
	return sizes
}

func (r *reading) Unit(i int) *format.Unit {
	p := &r.parts[i]
	module, contents := p.root.Part(p.index)
	found := &survey{types: r.types}
	found.add(module, contents)
	if err := module.Err(); err != nil {
		found.errs = append(found.errs, err)
	}
	if len(found.errs) > 0 {
		p.coverage = format.Coverage{Unreadable: found.errs}
		return nil
	}
	p.coverage = format.Coverage{Unread: found.unread, Used: module.Loaded()}
	if found.hasCalls {
		p.coverage.Used = append(p.coverage.Used, p.root.DataFolder()) // so that it is not listed as a hidden folder that nothing reads
	}
	edits := func() ([]source.Edit, error) { return p.edit(found.resources) }
	return &format.Unit{Pods: found.pods(), Unread: found.unread, Edits: edits}
}

// Coverage lists once what several parts, or several calls of a module, have met.
func (r *reading) Coverage() format.Coverage {
	coverage := format.Coverage{Files: r.files}
	hasError := map[string]bool{}
	hasUnread := map[model.Unread]bool{}
	for i := range r.parts {
		own := &r.parts[i].coverage
		for _, err := range own.Unreadable {
			if !hasError[err.Error()] {
				hasError[err.Error()] = true
				coverage.Unreadable = append(coverage.Unreadable, err)
			}
		}
		for _, unread := range own.Unread {
			if !hasUnread[unread] {
				hasUnread[unread] = true
				coverage.Unread = append(coverage.Unread, unread)
			}
		}
		coverage.Used = append(coverage.Used, own.Used...)
	}
	coverage.Used = slices.DeleteFunc(coverage.Used, func(path string) bool { return path == "" })
	return coverage
}
