package documents

import (
	"bytes"
	"regexp"
	"sync"

	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// deferredCRD is a CustomResourceDefinition that is parsed only when a resource asks for it. CRDs are most of many inputs.
type deferredCRD struct {
	// kind returns the kind that it defines, or "" if the text does not show that plainly.
	kind func() string
	// read returns nil for a CRD that is broken.
	read func() *operator.CRD
}

func (d deferredCRD) mayDefine(kind string) bool { return d.kind() == "" || d.kind() == kind }

// Each of these matches a key of the spec as it is usually written, and its group is the value that is wanted.
var (
	crdGroup = lazy.Regexp(`\A\n  group: ["']?([\w.-]+)["']?\r?\n`)
	crdKind  = lazy.Regexp(`\A\n  names:\r?\n(?:    .*\n)*?    kind: ["']?(\w+)["']?\r?\n`)
)

// valueInSpec returns what an expression finds at a key of a CRD's spec, or "" unless just one line has that key.
func valueInSpec(span *document.Span, key string, expression *regexp.Regexp) string {
	text := span.Text()
	line := []byte("\n  " + key + ":")
	start := bytes.Index(text, line)
	if start < 0 || bytes.Contains(text[start+len(line):], line) {
		return ""
	}
	if match := expression.FindSubmatch(text[start:]); match != nil {
		return string(match[1])
	}
	return ""
}

// deferCRDs puts off parsing each CRD, and marks it as done. It leaves to the survey one whose group cannot be told from its text.
func (r *Reading) deferCRDs(isDone []bool) {
	for i := range r.spans {
		span := &r.spans[i]
		if span.Kind() != "CustomResourceDefinition" {
			continue
		}
		group := valueInSpec(span, "group", crdGroup())
		if group == "" {
			continue
		}
		isDone[i] = true
		r.index.deferred[group] = append(r.index.deferred[group], deferredCRD{
			kind: sync.OnceValue(func() string { return valueInSpec(span, "names", crdKind()) }),
			read: sync.OnceValue(func() *operator.CRD { return r.readCRD(i) }),
		})
	}
}

func (r *Reading) readCRD(i int) *operator.CRD {
	p, err := r.parse(i)
	if err != nil {
		r.states[i].aheadErr = err
		return nil
	}
	if len(p.objects) == 0 {
		return nil
	}
	return operator.ReadCRD(p.objects[0], r.format.Profiles)
}
