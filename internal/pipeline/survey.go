package pipeline

import (
	"bytes"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/support/parallel"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// keepBytes bounds the text whose trees the survey keeps, to spare a second parse.
const keepBytes = 4 << 20

// survey reads ahead in the documents that may say something about others, and
// indexes them. It picks them by their text, so most documents are parsed once.
func (in *Input) survey() {
	facts := make([][]fact, len(in.spans))
	read := make([]bool, len(in.spans))
	var keptBytes atomic.Int64
	var owners atomic.Bool
	pass := func(wanted func(text []byte) bool) {
		parallel.For(len(in.spans), func(i int) {
			span := &in.spans[i]
			text := span.File.Text[span.Start:span.End]
			if read[i] || !wanted(text) {
				return
			}
			read[i] = true
			p, err := in.parse(i)
			if err != nil {
				in.aheadErrs[i] = err
				return
			}
			for _, o := range p.objects {
				facts[i] = append(facts[i], in.index.learn(o))
				if o.Owner().Kind != "" {
					owners.Store(true)
				}
			}
			if p.objects != nil && !slices.ContainsFunc(p.objects, func(o *manifest.Object) bool { return !isOnlyContext(o) }) {
				in.kept[i] = &parsed{surveyed: true}
			} else if keptBytes.Add(int64(len(text)))-int64(len(text)) < keepBytes {
				in.kept[i] = p // the first is kept whatever its size: it may be a List that holds everything
			}
		})
	}

	if !in.options.AllCRDs {
		in.deferCRDs(read)
	}
	// A Pod says nothing about others, and there may be very many.
	isPod := func(text []byte) bool {
		return !in.options.Discover && hasValue(text, "Pod") && !hasValue(text, "List") && !hasValue(text, "CustomResourceDefinition")
	}
	pass(func(text []byte) bool {
		if bytes.Contains(text, []byte("ownerReferences")) {
			if isPod(text) {
				owners.Store(true)
				return false
			}
			return true
		}
		return hasValue(text, "Namespace") || hasValue(text, "CustomResourceDefinition") || (in.options.Services && hasValue(text, "Service"))
	})
	// Only where there are owners does it matter what else is there.
	if owners.Load() {
		pass(func(text []byte) bool { return !isPod(text) })
	}
	in.index.build(slices.Concat(facts...))
}

// isOnlyContext reports whether an object matters only for what it says about others.
func isOnlyContext(o *manifest.Object) bool {
	if document.Overridden(o.Node) != nil {
		return false // a workload may have run into it
	}
	return slices.Contains(inertKinds, o.Kind) || (o.Kind == "Service" && !o.IsWorkload()) || o.Kind == "List"
}

var crdGroup = lazy.Regexp(`\A: ["']?([\w.-]+)["']?\r?\n`)

// deferCRDs puts off parsing each CRD until a resource of its API group asks for it, and marks it as read.
// It leaves to the survey one whose group cannot be told from its text.
func (in *Input) deferCRDs(read []bool) {
	const groupKey = "\n  group"
	for i := range in.spans {
		span := &in.spans[i]
		if span.Kind() != "CustomResourceDefinition" || bytes.Count(span.Text(), []byte(groupKey+":")) != 1 {
			continue
		}
		text := span.Text()
		match := crdGroup().FindSubmatch(text[bytes.Index(text, []byte(groupKey+":"))+len(groupKey):])
		if match == nil {
			continue
		}
		read[i] = true
		group := string(match[1])
		in.index.deferred[group] = append(in.index.deferred[group], sync.OnceValue(func() *operator.CRD {
			p, err := in.parse(i)
			if err != nil {
				in.aheadErrs[i] = err
			}
			if err != nil || len(p.objects) == 0 {
				return nil
			}
			return operator.ReadCRD(p.objects[0], in.options.Profiles)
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
		after := bytes.TrimLeft(text[from+len(word):], ` "'`)
		if bytes.HasSuffix(bytes.TrimRight(text[:from], " \t\r\n\"'"), []byte(":")) && (len(after) == 0 || bytes.IndexByte([]byte("\t\r\n,}#"), after[0]) >= 0) {
			return true
		}
	}
}
