package documents

import (
	"bytes"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/support/parallel"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// keepBytes bounds the text whose trees the survey keeps, to spare a second parse.
const keepBytes = 1 << 20

// surveyor reads ahead in the documents that may say something about others.
type surveyor struct {
	*Reading
	// facts and isDone have an entry for each span.
	facts                   [][]fact
	isDone                  []bool
	keptBytes               atomic.Int64
	sawOwners, sawResources atomic.Bool
}

// survey fills in the index. It picks documents by their text, so most are parsed only once.
func (r *Reading) survey() {
	s := &surveyor{Reading: r, facts: make([][]fact, len(r.spans)), isDone: make([]bool, len(r.spans))}
	if !r.options.AllCRDs {
		r.deferCRDs(s.isDone)
	}
	s.pass(s.maySayOfOthers)
	// Only where there are owners does it matter what else is there.
	if s.sawOwners.Load() {
		s.pass(func(span *document.Span) bool { return !holdsOnlyPods(span) })
	}
	// A Pod says something about others only if it shows what an operator makes of a resource.
	if r.options.Discover && s.sawResources.Load() {
		s.pass(func(span *document.Span) bool { return hasOwner(span.Text()) })
	}
	r.index.build(slices.Concat(s.facts...))
}

// holdsOnlyPods is true for a document that is one Pod, or a PodList. There may be very many of those.
func holdsOnlyPods(span *document.Span) bool {
	text := span.Text()
	return mentionsKind(span, "Pod") && !hasValue(text, "List") && !hasValue(text, "CustomResourceDefinition")
}

// maySelectPods passes over a Service that has no selector. Knative's is one, and would otherwise be parsed twice.
func maySelectPods(span *document.Span) bool {
	return mayHoldKind(span, "Service") && bytes.Contains(span.Text(), []byte("selector"))
}

func hasOwner(text []byte) bool { return bytes.Contains(text, []byte("ownerReferences")) }

// maySayOfOthers also notes that there are owners, when it passes over a Pod that has one.
func (s *surveyor) maySayOfOthers(span *document.Span) bool {
	if !hasOwner(span.Text()) {
		isWantedService := s.options.Services && maySelectPods(span)
		return isWantedService || mayHoldKind(span, "Namespace") || mayHoldKind(span, "CustomResourceDefinition")
	}
	if holdsOnlyPods(span) {
		s.sawOwners.Store(true)
		return false
	}
	return true
}

func (s *surveyor) pass(wants func(*document.Span) bool) {
	parallel.For(len(s.spans), func(i int) {
		if !s.isDone[i] && wants(&s.spans[i]) {
			s.learn(i)
		}
	})
}

func (s *surveyor) learn(i int) {
	s.isDone[i] = true
	p, err := s.parse(i)
	if err != nil {
		s.states[i].aheadErr = err
		return
	}
	objects := s.keep(i, p)
	for j, o := range p.objects {
		s.facts[i] = append(s.facts[i], s.index.learn(o, func() *manifest.Object { return objects()[j] }))
		if o.Owner().Kind != "" {
			s.sawOwners.Store(true)
		}
		if o.IsCustom() {
			s.sawResources.Store(true)
		}
	}
}

// keep saves a document for its turn, while there is room. It returns a function that gives the document's objects again.
func (s *surveyor) keep(i int, p *parsed) (objects func() []*manifest.Object) {
	mattersItself := func(o *manifest.Object) bool { return !isOnlyContext(o) }
	if p.objects != nil && !slices.ContainsFunc(p.objects, mattersItself) {
		s.states[i].kept = &parsed{isContext: true}
		return s.objectsAgain(i)
	}
	// The first is kept whatever its size: it may be a List that holds everything.
	size := int64(len(s.spans[i].Text()))
	if keptBefore := s.keptBytes.Add(size) - size; keptBefore >= keepBytes {
		return s.objectsAgain(i)
	}
	s.states[i].kept = p
	return func() []*manifest.Object { return p.objects }
}

// objectsAgain returns a function that parses a document a second time, when it is first called.
func (r *Reading) objectsAgain(i int) func() []*manifest.Object {
	return sync.OnceValue(func() []*manifest.Object {
		p, _ := r.parse(i) // the same text has parsed before
		return p.objects
	})
}

// inertKinds can hold no pod and no probe setting. The survey parses those that it needs.
var inertKinds = []string{
	"CustomResourceDefinition", "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding", "ServiceAccount", "Namespace",
	"NetworkPolicy", "Ingress", "PodDisruptionBudget", "PersistentVolumeClaim", "HorizontalPodAutoscaler",
	"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "PrometheusRule", "ServiceMonitor",
}

// mayHoldKind is false if a document's text shows that it has no object of a kind, neither at its top nor inside.
func mayHoldKind(span *document.Span, kind string) bool {
	topKind := span.Kind()
	nestsNoObject := topKind == "ConfigMap" || topKind == "Secret" || slices.Contains(inertKinds, topKind)
	return topKind == kind || (!nestsNoObject && mentionsKind(span, kind))
}

// mentionsKind reports whether a document names a kind, or a list of that kind, or was cut from such a list.
func mentionsKind(span *document.Span, kind string) bool {
	return span.ItemType().Kind == kind || hasValue(span.Text(), kind)
}

// isInert reports whether a document need not be parsed for its own sake.
func isInert(span *document.Span) bool {
	kind := span.Kind()
	if kind == "ConfigMap" || kind == "Secret" {
		return clue.ProbeSetting(span.Text()) < 0
	}
	return slices.Contains(inertKinds, kind)
}

// isOnlyContext reports whether an object matters only for what it says about others.
func isOnlyContext(o *manifest.Object) bool {
	if document.Overridden(o.Node) != nil {
		return false // a workload may have run into it
	}
	return slices.Contains(inertKinds, o.Kind) || (o.Kind == "Service" && !o.IsWorkload()) || o.Kind == "List"
}

// hasValue reports whether word stands alone after a colon, as an object's kind does. For "Pod", "PodList" counts too.
func hasValue(text []byte, word string) bool {
	for from := 0; ; from += len(word) {
		i := bytes.Index(text[from:], []byte(word))
		if i < 0 {
			return false
		}
		from += i
		before := bytes.TrimRight(text[:from], " \t\r\n\"'")
		after := bytes.TrimPrefix(text[from+len(word):], []byte("List"))
		after = bytes.TrimLeft(after, ` "'`)
		endsHere := len(after) == 0 || bytes.IndexByte([]byte("\t\r\n,}#"), after[0]) >= 0
		if bytes.HasSuffix(before, []byte(":")) && endsHere {
			return true
		}
	}
}
