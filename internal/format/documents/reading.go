package documents

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/foreign"
	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Reading is one pass over YAML and JSON files.
type Reading struct {
	format  Format
	in      *format.Input
	options format.Options
	files   []*format.File
	// cleanErrs has, for each file, the error of a [format.Cleaner] or nil.
	cleanErrs []error
	// fileOf leads from a span's file, which may be a cleaned copy, to the file that the user keeps.
	fileOf map[*source.File]*format.File
	spans  []document.Span
	// partReaders has an entry for each file whose spans are the parts of one document.
	partReaders map[*source.File]format.PartReader
	// states has an entry for each span.
	states []state
	index  *index
}

// state is what is known of one document.
type state struct {
	// kept is the document, if it has been parsed ahead and need not be again.
	kept *parsed
	// err comes from the document's own turn, and aheadErr from parsing it for what it says about others.
	err, aheadErr error
	unread        []model.Unread
	// isManifest says that some platform takes the document. Other tools' files have a "kind" too.
	isManifest bool
	// makesPods says that pods come of the document, or would if it parsed. Its text need not show a container.
	makesPods bool
}

// parsed is a document and the objects in it. Both are nil if there is nothing more to visit.
type parsed struct {
	doc     *document.Document
	objects []*manifest.Object
	// readOther reads the document, if it is no Kubernetes object.
	readOther format.PartReader
	// isContext says that the survey has found objects in it, and taken all that they have to give.
	isContext bool
}

func (p *parsed) isManifest() bool {
	isTaken := func(o *manifest.Object) bool { return o.APIVersion != "" || o.IsWorkload() }
	return p.readOther != nil || p.isContext || slices.ContainsFunc(p.objects, isTaken)
}

// Among returns the one of some readings that is of YAML and JSON. It is empty if the input has no such file.
func Among(readings []format.Reading) *Reading {
	for _, reading := range readings {
		if r, isIt := reading.(*Reading); isIt {
			return r
		}
	}
	return &Reading{index: &index{}}
}

// CRDs returns the CustomResourceDefinitions, in the order of the input. It needs [format.Options.AllCRDs].
func (r *Reading) CRDs() []*operator.CRD { return r.index.crds }

// Operator returns the resource that a pod comes from, or nil.
func (r *Reading) Operator(pod *model.Pod) *operator.Instance {
	if pod.Owner.Kind == "" {
		return nil
	}
	return r.index.instance(pod.Owners[len(pod.Owners)-1], imagesOf(pod))
}

// Sample is a custom resource, and one pod of each workload that it owns.
type Sample struct {
	*operator.Instance
	Pods []*model.Pod
}

// Samples returns the custom resources that own pods, by their names. It needs [format.Options.Discover].
func (r *Reading) Samples() (samples []Sample) {
	for _, owner := range slices.SortedFunc(maps.Keys(r.index.owned), model.Workload.Compare) {
		if resource := r.index.find(owner).resource(); !resource.IsWorkload() {
			samples = append(samples, Sample{Instance: r.index.instance(resource.Ref, nil), Pods: r.index.owned[owner]})
		}
	}
	return samples
}

// First returns the first document, and keeps it for its turn. It returns nil if that can hold nothing of concern.
func (r *Reading) First() (*document.Document, error) {
	if len(r.spans) == 0 {
		return nil, cmp.Or(r.cleanErrs...)
	}
	p, err := r.take(0)
	if err != nil {
		return nil, err
	}
	r.states[0].kept = p
	return p.doc, nil
}

// NamespaceLabels implements [format.NamespaceLister].
func (r *Reading) NamespaceLabels(name string) map[string]string { return r.index.namespaces[name] }

// Sizes implements [format.Reading].
func (r *Reading) Sizes() []int {
	sizes := make([]int, len(r.spans))
	for i := range r.spans {
		sizes[i] = len(r.spans[i].Text())
	}
	return sizes
}

// Unit implements [format.Reading].
func (r *Reading) Unit(i int) *format.Unit {
	s := &r.states[i]
	if s.kept == nil && isInert(&r.spans[i]) {
		s.isManifest = true
		return nil
	}
	p, err := r.take(i)
	if err != nil {
		s.err = err
		s.makesPods = r.namesMakerOfPods(&r.spans[i])
		return nil
	}
	if p.doc == nil {
		s.isManifest = p.isManifest()
		return nil
	}
	unit, err := r.unitOf(p)
	if err != nil {
		s.err = err
		return nil
	}
	encrypted := manifest.Encrypted(p.doc)
	for _, pod := range unit.Pods {
		pod.ReadOnly = encrypted
	}
	s.unread = unit.Unread
	s.makesPods = unit.Pods != nil
	s.isManifest = p.isManifest() || unit.Pods != nil
	return unit
}

// namesMakerOfPods reports whether the text of a document names the type of a release, or of an operator's resource that has a profile.
func (r *Reading) namesMakerOfPods(span *document.Span) bool {
	makers := r.format.Profiles.Kinds()
	for _, installer := range r.format.Installers {
		group, kind := installer.Type()
		makers = append(makers, schema.GroupKind{Group: group, Kind: kind})
	}
	return slices.ContainsFunc(makers, func(maker schema.GroupKind) bool {
		return bytes.Contains(span.Text(), []byte(maker.Group+"/")) && mentionsKind(span, maker.Kind)
	})
}

// take returns a document, and no longer keeps it.
func (r *Reading) take(i int) (*parsed, error) {
	kept := r.states[i].kept
	if kept == nil {
		return r.parse(i)
	}
	r.states[i].kept = nil
	return kept, nil
}

func (r *Reading) parse(i int) (*parsed, error) {
	span := &r.spans[i]
	isObject := span.ItemType().Kind != ""
	if !isObject && span.IsWellFormed() && !mayMatter(span.Text()) {
		return &parsed{}, nil
	}
	doc, err := span.Parse()
	if err != nil {
		return nil, err
	}
	if readPart := r.partReaders[span.File]; readPart != nil {
		return &parsed{doc: doc, readOther: readPart}, nil
	}
	if other := r.format.otherFor(doc.Root); other != nil && !isObject {
		return &parsed{doc: doc, readOther: other.Read}, nil
	}
	objects := manifest.Objects(doc, r.options.Namespace)
	if err := doc.CheckRendered(); err != nil && objects != nil {
		return nil, err
	}
	for _, o := range objects {
		o.Patch = r.fileOf[span.File].Patch
		if err := o.CheckLimits(); err != nil {
			return nil, err
		}
	}
	return &parsed{doc: doc, objects: objects}, nil
}

// unitOf returns the pods of a document, and what else it has that bears on probes.
func (r *Reading) unitOf(p *parsed) (*format.Unit, error) {
	if p.readOther != nil {
		return p.readOther(p.doc, r.fileOf[p.doc.File()].File, &r.options)
	}
	unit := &format.Unit{Document: p.doc, Draft: p.doc.Draft()}
	unit.Edits = func() ([]source.Edit, error) {
		splices, err := unit.Draft.Splices()
		return []source.Edit{{File: p.doc.File(), Splices: splices}}, err
	}
	for _, object := range p.objects {
		if !r.install(object, unit) {
			r.index.read(object, unit)
		}
	}
	for _, pod := range unit.Pods {
		pod.Template = templateOf(p.doc)
		pod.RunsToEnd = kinds.Named(pod.Kind).RunsToEnd
	}
	if p.objects == nil {
		unit.Unread = append(manifest.UnreadWithoutKind(p.doc), foreign.HealthChecks(p.doc)...)
	}
	return unit, nil
}

// Coverage implements [format.Reading].
func (r *Reading) Coverage() (coverage format.Coverage) {
	hasManifest := map[*format.File]bool{}
	makesPods := map[*format.File]bool{}
	firstErr := map[*format.File]error{}
	for i := range r.states {
		s, file := &r.states[i], r.fileOf[r.spans[i].File]
		if s.isManifest {
			hasManifest[file] = true
		}
		if s.makesPods {
			makesPods[file] = true
		}
		if err := cmp.Or(s.err, s.aheadErr); err != nil && firstErr[file] == nil {
			firstErr[file] = err
		}
		if !file.InUnread {
			coverage.Unread = append(coverage.Unread, s.unread...)
		}
	}
	for i, file := range r.files {
		switch err := cmp.Or(r.cleanErrs[i], firstErr[file]); {
		case err == nil:
		case makesPods[file] && !file.InUnread && !clue.IsTemplate(file.Text):
			coverage.Unreadable = append(coverage.Unreadable, err)
		default:
			coverage.AddUnparsed(file, err)
		}
		if hasManifest[file] || !file.Walked {
			coverage.Files = append(coverage.Files, file.File)
		}
	}
	return coverage
}
