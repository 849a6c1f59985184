// Package pipeline turns files into pods, and ties together what one document says about another.
package pipeline

import (
	"slices"

	"github.com/probesmith/probesmith/internal/azure"
	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/parallel"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Input is the units of some files. They are parsed when visited and dropped
// afterwards, so memory follows the size of the text, not of the trees.
type Input struct {
	// Progress, if set, is told the size of each unit that has been visited.
	Progress func(bytes int)

	sources *Sources
	options Options
	spans   []document.Span
	modules []*azure.Module
	// originals maps a template whose comments were blanked to the file itself, and broken holds the errors of that.
	originals map[*source.File]*source.File
	broken    map[*source.File]error
	// kept holds what the survey has parsed and need not be parsed again.
	kept []*parsed
	// aheadErrs holds the errors of the documents that were parsed for what they say about others.
	aheadErrs []error
	index     *index
}

// Options say how to read an input.
type Options struct {
	// Namespace is that of an object with none. If it is empty too, the object is in any.
	Namespace string
	// NamespaceLabels, if not nil, are those of each namespace that the input has no Namespace object for.
	NamespaceLabels map[string]string
	// Profiles may be nil.
	Profiles *operator.Catalog
	// VarFiles give values to Terraform's variables and ARM's parameters.
	VarFiles []*source.File
	// Services ties Services to the containers that they select.
	Services bool
	// AllCRDs reads every CustomResourceDefinition, and not only those of the resources in the input.
	AllCRDs bool
	// Discover lets a resource with no profile stand in for the pods that it owns, so that it can be edited.
	Discover bool
	// Workloads, if set, chooses the pods by the NAME or KIND/NAME of their workload or their resource. Each is a pattern.
	Workloads []string
	// Keep, if set, chooses among them.
	Keep func(*model.Pod) bool
	// VisitAll keeps the pods that are not chosen too. [Input.Chooses] then tells them apart.
	VisitAll bool
}

// parsed is a document and the objects in it. Both are nil if there is nothing more to visit.
type parsed struct {
	doc     *document.Document
	objects []*manifest.Object
	// azure says that it is no Kubernetes object, but one of Azure's files.
	azure bool
	// surveyed says that the survey has found objects in it, and taken all that they have to give.
	surveyed bool
}

// isManifest reports whether some platform takes the document. Other tools' files have a "kind" too.
func (p *parsed) isManifest() bool {
	return p.azure || p.surveyed || slices.ContainsFunc(p.objects, func(o *manifest.Object) bool { return o.APIVersion != "" || o.IsWorkload() })
}

// New splits files into units.
func New(sources *Sources, options Options) *Input {
	in := &Input{
		sources:   sources,
		options:   options,
		index:     newIndex(sources.Files, options),
		originals: map[*source.File]*source.File{},
		broken:    map[*source.File]error{},
	}
	var documents, terraform []*source.File
	for _, file := range sources.Files {
		if azure.IsTerraform(file) {
			terraform = append(terraform, file)
			continue
		}
		plain, err := azure.WithoutComments(file)
		if err != nil {
			in.broken[file] = err
			continue
		}
		documents = append(documents, plain)
		if plain != file {
			in.originals[plain] = file
		}
	}
	split := make([][]document.Span, len(documents))
	parallel.For(len(documents), func(i int) { split[i] = document.Split(documents[i]) })
	in.spans, in.modules = slices.Concat(split...), azure.Modules(terraform, options.VarFiles)
	in.kept, in.aheadErrs = make([]*parsed, len(in.spans)), make([]error, len(in.spans))
	in.survey()
	return in
}

// CRDs returns the CustomResourceDefinitions, in the order of the input. It needs [Options.AllCRDs].
func (in *Input) CRDs() []*operator.CRD { return in.index.crds }

// Operator returns the resource that a pod comes from, or nil.
func (in *Input) Operator(pod *model.Pod) *operator.Instance {
	if pod.Owner.Kind == "" {
		return nil
	}
	return in.index.instance(pod.Owners[len(pod.Owners)-1], imagesOf(pod))
}

// Chooses reports whether the options choose a pod.
func (in *Input) Chooses(pod *model.Pod) bool { return !in.options.leavesOut(pod) }

// Bytes returns the size of the text.
func (in *Input) Bytes() (total int) {
	for _, file := range in.sources.Files {
		total += len(file.Text)
	}
	return total
}

func (in *Input) parse(i int) (*parsed, error) {
	span := &in.spans[i]
	if span.IsWellFormed() && !mayMatter(span.Text()) {
		return &parsed{}, nil
	}
	doc, err := span.Parse()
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
	for _, o := range objects {
		o.Patch = in.sources.settings[span.File.Name].patch
		if err := o.CheckLimits(); err != nil {
			return nil, err
		}
	}
	return &parsed{doc: doc, objects: objects}, nil
}

// unit returns the pods of a document, and what else it has that bears on probes.
func (in *Input) unit(p *parsed) (*model.Unit, error) {
	if p.azure {
		return azure.ReadDocument(p.doc, in.originals[p.doc.File()], in.options.VarFiles)
	}
	draft := p.doc.Draft()
	unit := &model.Unit{Edits: func() ([]source.Edit, error) {
		splices, err := draft.Splices()
		return []source.Edit{{File: p.doc.File(), Splices: splices}}, err
	}}
	for _, object := range p.objects {
		in.index.read(object, draft, unit)
	}
	if p.objects == nil {
		unit.Unread = append(manifest.UnreadWithoutKind(p.doc), otherHealthChecks(p.doc)...)
	}
	return unit, nil
}
