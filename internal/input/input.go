// Package input turns files into pods, and ties together what one document says about another.
package input

import (
	"slices"

	"github.com/probesmith/probesmith/internal/azure"
	"github.com/probesmith/probesmith/internal/document"
	"github.com/probesmith/probesmith/internal/manifest"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/owner"
	"github.com/probesmith/probesmith/internal/parallel"
	"github.com/probesmith/probesmith/internal/source"
)

// Input is the units of some files. They are parsed when visited and dropped
// afterwards, so memory follows the size of the text, not of the trees.
type Input struct {
	Files []*source.File
	// Progress, if set, is told the size of each unit that has been visited.
	Progress func(bytes int)

	options Options
	spans   []document.Span
	modules []*azure.Module
	// originals maps a template whose comments were blanked to the file itself, and broken holds the errors of that.
	originals map[*source.File]*source.File
	broken    []error
	// kept holds what the survey has parsed and need not be parsed again.
	kept  []*parsed
	index *index
}

// Options say how to read an input.
type Options struct {
	// Namespace is that of an object with none. If it is empty too, the object is in any.
	Namespace string
	// Profiles may be nil.
	Profiles *owner.Catalog
	// VarFiles give values to Terraform's variables and ARM's parameters.
	VarFiles []*source.File
	// Services ties Services to the containers that they select.
	Services bool
	// Discover lets a resource with no profile stand in for the pods that it owns, so that it can be edited.
	Discover bool
	// Workloads, if set, chooses the pods by the NAME or KIND/NAME of their workload or their resource. Each is a pattern.
	Workloads []string
	// Keep, if set, chooses among them.
	Keep func(*model.Pod) bool
}

// parsed is a document and the objects in it. Both are nil if there is nothing more to visit.
type parsed struct {
	doc     *document.Document
	objects []*manifest.Object
	// azure says that it is no Kubernetes object, but one of Azure's files.
	azure bool
}

// New splits files into units.
func New(files []*source.File, options Options) *Input {
	in := &Input{Files: files, options: options, index: newIndex(files, options), originals: map[*source.File]*source.File{}}
	var documents, terraform []*source.File
	for _, file := range files {
		if azure.IsTerraform(file) {
			terraform = append(terraform, file)
		} else if plain, err := azure.WithoutComments(file); err != nil {
			in.broken = append(in.broken, err)
		} else if documents = append(documents, plain); plain != file {
			in.originals[plain] = file
		}
	}
	split := make([][]document.Span, len(documents))
	parallel.For(len(documents), func(i int) { split[i] = document.Split(documents[i]) })
	in.spans, in.modules = slices.Concat(split...), azure.Modules(terraform, options.VarFiles)
	in.kept = make([]*parsed, len(in.spans))
	in.survey()
	return in
}

// CRDs returns the CustomResourceDefinitions, in the order of the input.
func (in *Input) CRDs() []*owner.CRD { return in.index.crds }

// Operator returns the resource that a pod comes from, or nil.
func (in *Input) Operator(pod *model.Pod) *owner.Instance {
	if pod.Owner.Kind == "" {
		return nil
	}
	return in.index.instance(pod.Owners[len(pod.Owners)-1], imagesOf(pod))
}

// Bytes returns the size of the text.
func (in *Input) Bytes() (total int) {
	for _, file := range in.Files {
		total += len(file.Text)
	}
	return total
}

func (in *Input) parse(i int) (*parsed, error) {
	doc, err := in.spans[i].Parse()
	if err != nil {
		return nil, err
	}
	if azure.Recognises(doc.Root) {
		return &parsed{doc: doc, azure: true}, nil
	}
	objects := manifest.Objects(doc, in.options.Namespace)
	if err := doc.CheckRendered(); err != nil && objects != nil {
		return nil, err
	}
	return &parsed{doc: doc, objects: objects}, nil
}

// Map calls visit, on every core, for each unit that can be read, and returns
// the results in order. It also returns the first error of each file that has one.
func Map[Result any](in *Input, visit func(*model.Unit) Result) ([]Result, []error) {
	visitChosen := func(unit *model.Unit) Result {
		unit.Pods = slices.DeleteFunc(unit.Pods, in.options.leavesOut)
		return visit(unit)
	}
	results, failures := make([]Result, len(in.spans)), make([]error, len(in.spans))
	parallel.For(len(in.spans), func(i int) {
		p := in.kept[i]
		if in.kept[i] = nil; p == nil {
			p, failures[i] = in.parse(i)
		}
		if p != nil && p.azure {
			var unit *model.Unit
			if unit, failures[i] = azure.ReadDocument(p.doc, in.originals[p.doc.File()], in.options.VarFiles); failures[i] == nil {
				results[i] = visitChosen(unit)
			}
		} else if p != nil && p.doc != nil {
			results[i] = visitChosen(in.unit(p))
		}
		if in.Progress != nil {
			in.Progress(in.spans[i].End - in.spans[i].Start)
		}
	})
	errs := slices.Clone(in.broken)
	var failed *source.File
	for i, err := range failures {
		if file := in.spans[i].File; err != nil && file != failed {
			errs, failed = append(errs, err), file
		}
	}
	fromModules, moduleErrs := make([]Result, len(in.modules)), make([][]error, len(in.modules))
	parallel.For(len(in.modules), func(i int) {
		var unit *model.Unit
		if unit, moduleErrs[i] = in.modules[i].Read(); unit != nil {
			fromModules[i] = visitChosen(unit)
		}
	})
	return append(results, fromModules...), append(errs, slices.Concat(moduleErrs...)...)
}

func (in *Input) unit(p *parsed) *model.Unit {
	draft := p.doc.Draft()
	unit := &model.Unit{Edits: func() ([]source.Edit, error) {
		splices, err := draft.Splices()
		return []source.Edit{{File: p.doc.File(), Splices: splices}}, err
	}}
	for _, object := range p.objects {
		unit.Pods = append(unit.Pods, in.index.pods(object, draft)...)
		if object.IsPolicy() {
			unit.Policies = append(unit.Policies, object.PolicyFaults)
		}
	}
	return unit
}

// Gather returns one edit for each file, in order, made of the units' edits.
func (in *Input) Gather(parts []source.Edit) []source.Edit {
	splices := map[*source.File][]source.Splice{}
	for _, part := range parts {
		splices[part.File] = append(splices[part.File], part.Splices...)
	}
	edits := make([]source.Edit, len(in.Files))
	for i, file := range in.Files {
		edits[i] = source.Edit{File: file, Splices: splices[file]}
	}
	return edits
}
