package documents

import (
	"bytes"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/support/parallel"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// keepBytes bounds the text whose trees the survey keeps, to spare a second parse.
const keepBytes = 4 << 20

// surveyor reads ahead in the documents that may say something about others.
type surveyor struct {
	*Reading
	// facts and isDone have an entry for each span.
	facts     [][]fact
	isDone    []bool
	keptBytes atomic.Int64
	sawOwners atomic.Bool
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
		s.pass(func(text []byte) bool { return !s.isSpared(text) })
	}
	r.index.build(slices.Concat(s.facts...))
}

// isSpared is true for a Pod, which says nothing about others, and of which there may be very many.
func (s *surveyor) isSpared(text []byte) bool {
	return !s.options.Discover && hasValue(text, "Pod") && !hasValue(text, "List") && !hasValue(text, "CustomResourceDefinition")
}

// maySayOfOthers also notes that there are owners, when it spares a Pod that has one.
func (s *surveyor) maySayOfOthers(text []byte) bool {
	if !bytes.Contains(text, []byte("ownerReferences")) {
		isWantedService := s.options.Services && hasValue(text, "Service")
		return isWantedService || hasValue(text, "Namespace") || hasValue(text, "CustomResourceDefinition")
	}
	if s.isSpared(text) {
		s.sawOwners.Store(true)
		return false
	}
	return true
}

func (s *surveyor) pass(wants func(text []byte) bool) {
	parallel.For(len(s.spans), func(i int) {
		if !s.isDone[i] && wants(s.spans[i].Text()) {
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
	isContext := p.objects != nil
	for _, o := range p.objects {
		s.facts[i] = append(s.facts[i], s.index.learn(o))
		isContext = isContext && isOnlyContext(o)
		if o.Owner().Kind != "" {
			s.sawOwners.Store(true)
		}
	}
	if isContext {
		s.states[i].kept = &parsed{isContext: true}
		return
	}
	// The first is kept whatever its size: it may be a List that holds everything.
	size := int64(len(s.spans[i].Text()))
	keptBefore := s.keptBytes.Add(size) - size
	if keptBefore < keepBytes {
		s.states[i].kept = p
	}
}

// inertKinds can hold no pod and no probe setting. The survey parses those that it needs.
var inertKinds = []string{
	"CustomResourceDefinition", "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding", "ServiceAccount", "Namespace",
	"NetworkPolicy", "Ingress", "PodDisruptionBudget", "PersistentVolumeClaim", "HorizontalPodAutoscaler",
	"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "PrometheusRule", "ServiceMonitor",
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

var crdGroup = lazy.Regexp(`\A: ["']?([\w.-]+)["']?\r?\n`)

// deferCRDs puts off parsing each CRD until a resource of its API group asks for it, and marks it as done.
// It leaves to the survey one whose group cannot be told from its text.
func (r *Reading) deferCRDs(isDone []bool) {
	const groupKey = "\n  group"
	for i := range r.spans {
		span := &r.spans[i]
		if span.Kind() != "CustomResourceDefinition" || bytes.Count(span.Text(), []byte(groupKey+":")) != 1 {
			continue
		}
		text := span.Text()
		afterKey := bytes.Index(text, []byte(groupKey+":")) + len(groupKey)
		match := crdGroup().FindSubmatch(text[afterKey:])
		if match == nil {
			continue
		}
		isDone[i] = true
		group := string(match[1])
		r.index.deferred[group] = append(r.index.deferred[group], sync.OnceValue(func() *operator.CRD {
			p, err := r.parse(i)
			if err != nil {
				r.states[i].aheadErr = err
			}
			if err != nil || len(p.objects) == 0 {
				return nil
			}
			return operator.ReadCRD(p.objects[0], r.format.Profiles)
		}))
	}
}

// hasValue reports whether word stands alone after a colon, as an object's kind does.
func hasValue(text []byte, word string) bool {
	for from := 0; ; from += len(word) {
		i := bytes.Index(text[from:], []byte(word))
		if i < 0 {
			return false
		}
		from += i
		before := bytes.TrimRight(text[:from], " \t\r\n\"'")
		after := bytes.TrimLeft(text[from+len(word):], ` "'`)
		endsHere := len(after) == 0 || bytes.IndexByte([]byte("\t\r\n,}#"), after[0]) >= 0
		if bytes.HasSuffix(before, []byte(":")) && endsHere {
			return true
		}
	}
}
