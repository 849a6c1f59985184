package manifest

import (
	"bytes"
	"sync"
	"sync/atomic"

	"github.com/probesmith/probesmith/internal/document"
	"github.com/probesmith/probesmith/internal/parallel"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/source"
)

// Input is the documents of some files. They are parsed when visited and
// dropped afterwards, so memory follows the size of the text, not of the trees.
type Input struct {
	Spans []document.Span
	// Progress, if set, is told the size of each document that has been visited.
	Progress func(bytes int)

	defaultNamespace string
	// kept holds the documents that the survey has parsed, up to keepBytes of text.
	kept []*Document

	mutex       sync.Mutex
	controllers map[policy.Workload]policy.Workload
	namespaces  map[string]map[string]string
}

// Document is a parsed document and the objects in it.
type Document struct {
	*document.Document
	Objects []*Object
}

const keepBytes = 2 << 20

// NewInput splits files into documents. An object with no namespace is in
// defaultNamespace, or in any if that is empty.
func NewInput(files []*source.File, defaultNamespace string) *Input {
	split := make([][]document.Span, len(files))
	parallel.For(len(files), func(i int) { split[i] = document.Split(files[i]) })
	in := &Input{
		defaultNamespace: defaultNamespace,
		controllers:      map[policy.Workload]policy.Workload{},
		namespaces:       map[string]map[string]string{},
	}
	for _, spans := range split {
		in.Spans = append(in.Spans, spans...)
	}
	in.kept = make([]*Document, len(in.Spans))
	in.survey()
	return in
}

// survey reads ahead in the few documents that may say something about others:
// a namespace's labels, or who controls a ReplicaSet.
func (in *Input) survey() {
	var keptBytes atomic.Int64
	parallel.For(len(in.Spans), func(i int) {
		span := &in.Spans[i]
		text := span.File.Text[span.Start:span.End]
		if !bytes.Contains(text, []byte("ownerReferences")) && !hasWord(text, "Namespace") {
			return
		}
		doc, err := in.parse(i)
		if err != nil {
			return // Each reports it
		}
		// The first is kept whatever its size: it may be a List that holds everything.
		if keptBytes.Add(int64(len(text)))-int64(len(text)) < keepBytes {
			in.kept[i] = doc
		}
		in.mutex.Lock()
		defer in.mutex.Unlock()
		for _, o := range doc.Objects {
			if o.Kind == "Namespace" {
				in.namespaces[o.Name] = document.StringMap(document.Get(o.Node, "metadata", "labels"))
			} else if o.Kind != "Pod" && len(o.Pods) > 0 {
				in.controllers[o.Workload] = o.Controller()
			}
		}
	})
}

// hasWord reports whether word stands in text with no letter next to it.
func hasWord(text []byte, word string) bool {
	isLetter := func(i int) bool { return i >= 0 && i < len(text) && text[i]|0x20 >= 'a' && text[i]|0x20 <= 'z' }
	for from := 0; ; from += len(word) {
		i := bytes.Index(text[from:], []byte(word))
		if i < 0 {
			return false
		}
		if from += i; !isLetter(from-1) && !isLetter(from+len(word)) {
			return true
		}
	}
}

func (in *Input) parse(i int) (*Document, error) {
	doc, err := in.Spans[i].Parse()
	if err != nil {
		return nil, err
	}
	return &Document{doc, Objects(doc, in.defaultNamespace)}, nil
}

// Each calls visit, on every core, with the index and the content of each
// document that parses. It returns the first error of each file that has one.
func (in *Input) Each(visit func(i int, doc *Document)) []error {
	failures := make([]error, len(in.Spans))
	parallel.For(len(in.Spans), func(i int) {
		doc := in.kept[i]
		if in.kept[i] = nil; doc == nil {
			doc, failures[i] = in.parse(i)
		}
		if doc != nil {
			visit(i, doc)
		}
		if in.Progress != nil {
			in.Progress(in.Spans[i].End - in.Spans[i].Start)
		}
	})
	var errs []error
	var failed *source.File
	for i, err := range failures {
		if file := in.Spans[i].File; err != nil && file != failed {
			errs, failed = append(errs, err), file
		}
	}
	return errs
}

// Subject returns what a policy's target is tested against for this pod.
func (in *Input) Subject(pod *Pod) *policy.Subject {
	o, labels := pod.Object, pod.Labels()
	workload := policy.WorkloadOf(o.Workload, o.Controller(), labels, func(w policy.Workload) (policy.Workload, bool) {
		controller, known := in.controllers[w]
		return controller, known
	})
	return &policy.Subject{Workload: workload, PodLabels: labels, NamespaceLabels: in.namespaces[o.Namespace]}
}
