package documents

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// query describes the documents that may hold some objects.
type query struct {
	// kind is that of the objects, or empty for any. text must stand somewhere in the document.
	kind, text string
}

// mayMatch decides from a document's text alone. It passes over CRDs, which are large and describe no running thing.
func (q query) mayMatch(span *document.Span) bool {
	if span.Kind() == "CustomResourceDefinition" || (q.kind != "" && !mayHoldKind(span, q.kind)) {
		return false
	}
	return bytes.Contains(span.Text(), []byte(q.text))
}

// documentsIn parses the spans that may match. One that does not parse is reported in its own turn.
func (q query) documentsIn(spans []document.Span) (found []*document.Document) {
	for i := range spans {
		if !q.mayMatch(&spans[i]) {
			continue
		}
		if doc, err := spans[i].Parse(); err == nil {
			found = append(found, doc)
		}
	}
	return found
}

// library searches the YAML and JSON files of a whole input. The readings of all charts and overlays share
// one library, so that each query goes through the files once. It is safe for several goroutines.
type library struct {
	files []*source.File
	has   map[*source.File]bool
	// spans holds the documents of each file, and answers those of each query. See [once].
	spans, answers sync.Map
}

func libraryOf(in *format.Input) *library {
	return format.Once(in, func() *library {
		l := &library{has: map[*source.File]bool{}}
		for _, file := range in.All {
			if !file.Walked || slices.Contains(Extensions, strings.ToLower(filepath.Ext(file.Name))) {
				l.files = append(l.files, file.File)
				l.has[file.File] = true
			}
		}
		return l
	})
}

// lend spares the library splitting a file that a reading has split.
func (l *library) lend(file *source.File, spans []document.Span) {
	once(&l.spans, file, func() []document.Span { return spans })
}

func (l *library) search(q query) []*document.Document {
	return once(&l.answers, q, func() (found []*document.Document) {
		for _, file := range l.files {
			spans := once(&l.spans, file, func() []document.Span { return splitWithLists(file) })
			found = append(found, q.documentsIn(spans)...)
		}
		return found
	})
}

// once returns what find gives for a key, and calls find once for each key.
func once[Key comparable, T any](cache *sync.Map, key Key, find func() T) T {
	answer, known := cache.Load(key)
	if !known {
		answer, _ = cache.LoadOrStore(key, sync.OnceValue(find))
	}
	return answer.(func() T)()
}
