// Package documents reads YAML and JSON files. It cuts them into documents, hands each to
// its reader, and ties together what one Kubernetes object says about another.
package documents

import (
	"bufio"
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/internal/support/parallel"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Extensions are those of YAML and JSON.
var Extensions = []string{".yaml", ".yml", ".json"}

// Format is YAML and JSON files. A file that is named, and that no other format claims, counts as one.
type Format struct {
	// Profiles may be nil.
	Profiles *profile.Catalog
	// Others are the formats whose documents are no Kubernetes objects.
	Others     []format.Document
	Installers []Installer
	// Hosts are the platforms other than Kubernetes that take Kubernetes objects.
	Hosts []platform.Host
}

// Name implements [format.Format].
func (Format) Name() string { return "manifests" }

// Wants implements [format.Format].
func (f Format) Wants(fileName string) bool {
	return slices.Contains(Extensions, strings.ToLower(filepath.Ext(fileName))) || f.cleanerByExtension(fileName) != nil
}

// cleanerByExtension returns the format that a walk opens a file of this name for, or nil.
func (f Format) cleanerByExtension(fileName string) format.Cleaner {
	for _, other := range f.Others {
		if cleaner, cleans := other.(format.Cleaner); cleans && strings.EqualFold(filepath.Ext(fileName), cleaner.Extension()) {
			return cleaner
		}
	}
	return nil
}

// Claims implements [format.Format].
func (f Format) Claims(file *format.File) bool {
	if !file.Walked {
		return true
	}
	cleaner := f.cleanerByExtension(file.Name)
	return (cleaner == nil || cleaner.Cleans(file.File)) && mayMatter(file.Text)
}

// mayMatter is false for YAML or JSON in which no reader would find anything, so that it need not be parsed.
// "ontainer" stands for both "container" and "Container".
func mayMatter(text []byte) bool {
	return bytes.Contains(text, []byte("kind")) || bytes.Contains(text, []byte("ontainer")) ||
		bytes.Contains(text, []byte("services")) || bytes.Contains(text, []byte(`"@module"`)) || clue.MayNameProbe(text)
}

// Join implements [format.Joiner]. It makes one YAML stream.
func (Format) Join(out *bufio.Writer, edits []source.Edit) {
	stream := document.NewStream(out)
	for _, edit := range edits {
		stream.Add(edit.Text())
	}
}

// Read implements [format.Format]. Each document is a unit.
func (f Format) Read(in *format.Input) format.Reading {
	r := &Reading{format: f, in: in, options: in.Options, files: in.Files, fileOf: map[*source.File]*format.File{}}
	r.cleanErrs = make([]error, len(in.Files))
	split := make([][]document.Span, len(in.Files))
	partReaders := make([]format.PartReader, len(in.Files))
	parallel.For(len(in.Files), func(i int) {
		split[i], r.cleanErrs[i] = f.split(in.Files[i].File)
		split[i], partReaders[i] = f.cut(split[i])
	})
	r.partReaders = map[*source.File]format.PartReader{}
	r.spans = slices.Concat(split...)
	r.states = make([]state, len(r.spans))
	related := &related{library: libraryOf(in), namespace: in.Namespace}
	rest := r.spans
	for i, file := range in.Files {
		spans := rest[:len(split[i])]
		rest = rest[len(spans):]
		if len(spans) > 0 {
			r.fileOf[spans[0].File] = file
		}
		if partReaders[i] != nil {
			r.partReaders[spans[0].File] = partReaders[i]
		}
		if related.library.has[file.File] {
			related.library.lend(file.File, spans)
		} else {
			related.own = append(related.own, spans...)
		}
	}
	r.index = newIndex(related, in.Options, f.Profiles)
	r.index.neighbours = newNeighbours(r.spans, r.index.related)
	r.index.hosts = f.Hosts
	r.survey()
	return r
}

func (f Format) split(file *source.File) ([]document.Span, error) {
	for _, other := range f.Others {
		cleaner, cleans := other.(format.Cleaner)
		if !cleans || !cleaner.Cleans(file) {
			continue
		}
		cleaned, err := cleaner.Clean(file)
		if err != nil {
			return nil, err
		}
		file = cleaned
	}
	return splitWithLists(file), nil
}

// largeList is the size from which a List is read item by item. The tree of a document takes about 20 times its text.
const largeList = 1 << 20

// splitWithLists returns the documents of a file, with the items of a large List in its place.
// Items count towards the limit on documents. A List that would break it stays whole, and so has the limit on values.
func splitWithLists(file *source.File) (spans []document.Span) {
	for _, span := range document.Split(file) {
		var items []document.Span
		if len(span.Text()) >= largeList {
			items = span.ListItems(document.MaxDocuments - len(spans))
		}
		if items == nil {
			spans = append(spans, span)
		}
		spans = append(spans, items...)
	}
	return spans
}

// cut returns the parts of a file that is one large document of a [format.Cutter], and their reader. Any other file keeps its spans.
func (f Format) cut(spans []document.Span) ([]document.Span, format.PartReader) {
	if len(spans) != 1 || len(spans[0].Text()) < largeList {
		return spans, nil
	}
	for _, other := range f.Others {
		cutter, cuts := other.(format.Cutter)
		if !cuts {
			continue
		}
		if parts, read := cutter.Cut(&spans[0]); len(parts) > 0 {
			return parts, read
		}
	}
	return spans, nil
}

// otherFor returns the format of a document that is no Kubernetes object, or nil.
func (f Format) otherFor(root *document.Node) format.Document {
	first := root
	if items := document.Items(root); len(items) > 0 {
		first = items[0]
	}
	if document.Get(first, "metadata", "name") != nil && document.Get(first, "apiVersion") != nil {
		return nil
	}
	for _, other := range f.Others {
		if other.Recognises(root) {
			return other
		}
	}
	return nil
}
