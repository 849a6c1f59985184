package terraform

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/syntax/tfconfig"
)

// resource is a block of a known type, and those of its instances that have pods.
type resource struct {
	*tfconfig.Resource
	module    *tfconfig.Module
	ofType    ResourceType
	instances []*tfconfig.Instance
	pods      []*shape.Pod
}

// read returns the pods in a folder, and what else in it bears on probes.
func (types Types) read(folder *tfconfig.Folder) (*format.Unit, []error) {
	module, failures := folder.Parse()
	if errs := types.errorsThatMatter(folder.Files, failures); errs != nil {
		return nil, errs
	}
	unit := &format.Unit{}
	var resources []*resource
	for _, block := range module.Blocks {
		if t := types.of(block); t != nil {
			resources = append(resources, &resource{Resource: module.Resource(block), module: module, ofType: t})
		} else {
			unit.Unread = append(unit.Unread, unreadIn(folder, block)...)
		}
	}
	unit.Edits = func() ([]source.Edit, error) { return edits(resources) }
	if resources == nil {
		return unit, nil // so a broken variable file is of no concern
	}
	if errs := module.Declare(); errs != nil {
		return nil, errs
	}
	for _, r := range resources {
		r.evaluate()
		if r.pods == nil {
			unit.Unread = append(unit.Unread, unreadIn(folder, r.Block)...)
		}
		for _, pod := range r.pods {
			pod.Notes = append(pod.Notes, r.notes()...)
			unit.Pods = append(unit.Pods, pod.Pod)
		}
	}
	if err := module.Err(); err != nil {
		return nil, []error{err}
	}
	return unit, nil
}

// of returns the type of a block that is read, or nil.
func (types Types) of(block tfconfig.Block) ResourceType {
	if !block.IsResource() || block.IsOverride() {
		return nil
	}
	return types.named(block.Labels[0])
}

// errorsThatMatter leaves out the error of a file that a walk has found, and that has
// nothing to do with containers. Such a file only leaves values unknown.
func (types Types) errorsThatMatter(files []*source.File, failures []error) (errs []error) {
	for i, file := range files {
		if failures[i] == nil {
			continue
		}
		declaresContainers := func(t ResourceType) bool {
			return strings.Contains(t.Name(), "container") && bytes.Contains(file.Text, []byte(t.Name()))
		}
		if !file.Walked || clue.HasProbeOrContainers(file.Text) || slices.ContainsFunc(types, declaresContainers) {
			errs = append(errs, failures[i])
		}
	}
	return errs
}

// evaluate fills in the instances and their pods.
func (r *resource) evaluate() {
	asWritten := model.Workload{Kind: r.Labels[0], Name: r.Labels[1]}
	for _, values := range r.Instances() {
		instance := newInstance(asWritten, r.Position(), values, values)
		instance.Provider = r.module.Provider
		if pod := r.ofType.Pod(instance); pod != nil {
			r.instances = append(r.instances, values)
			r.pods = append(r.pods, pod)
		}
	}
}

// newInstance names the workload by the attribute "name", or else as its file does.
func newInstance(asWritten model.Workload, at source.Position, from evaluated.Source, values Evaluator) *Instance {
	return &Instance{
		Resource: shape.Resource{
			Workload:  model.Workload{Name: cmp.Or(evaluated.Text(values.Attribute("name")), asWritten.Name)},
			AsWritten: asWritten,
			Position:  at,
			Source:    from,
		},
		Evaluator: values,
	}
}

// notes says why what is written may not be what runs.
func (r *resource) notes() (notes []string) {
	if paths, all := r.IgnoredChanges(); all || slices.ContainsFunc(paths, takesInProbe) {
		notes = append(notes, "its lifecycle block has ignore_changes, so Terraform does not apply a changed probe to an app that exists")
	}
	if r.module.HasOverride {
		notes = append(notes, "the module has an override file, which is not merged in; a plan shows its effect")
	}
	return notes
}

// probeHolders are the attributes and blocks that have probes below them.
var probeHolders = []string{"template", "container", "body", "properties", "containers"}

func takesInProbe(path []string) bool {
	return len(path) > 0 && (slices.ContainsFunc(path, shape.NamesProbe) || slices.Contains(probeHolders, path[len(path)-1]))
}
