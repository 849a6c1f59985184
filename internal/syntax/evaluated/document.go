package evaluated

import (
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Document is the [Source] of a tree that is written in YAML or JSON.
type Document struct {
	*document.Document
	Draft *document.Draft
	// MayQuote, if set, says whether a line is safe to show.
	MayQuote func(source.Excerpt) bool
	// Escape, if set, keeps a new value from being taken for an expression.
	Escape func(*Node) *Node

	origins Origins
	paths   map[*Node]document.Path
}

// NewDocument returns a Document that has no evaluated node yet.
func NewDocument(doc *document.Document) *Document {
	return &Document{Document: doc, Draft: doc.Draft(), origins: Origins{}, paths: map[*Node]document.Path{}}
}

// Origins implements [Source].
func (d *Document) Origins() Origins { return d.origins }

// AllowRewrite says where an evaluated map is written, which [Document.Rewrite] needs to know.
func (d *Document) AllowRewrite(n *Node, path document.Path) { d.paths[n] = path }

// QuoteKey implements [Source].
func (d *Document) QuoteKey(n *Node) (source.Position, source.Excerpt) {
	return d.quote(d.origins[n].Document.Head())
}

// QuoteValue implements [Source].
func (d *Document) QuoteValue(n *Node) (source.Position, source.Excerpt) {
	return d.quote(d.origins[n].Document.ValueOrHead())
}

func (d *Document) quote(written *Node) (source.Position, source.Excerpt) {
	excerpt := d.Quote(written)
	if d.MayQuote != nil && !d.MayQuote(excerpt) {
		excerpt = source.Excerpt{}
	}
	return d.Position(written), excerpt
}

// Rewrite implements [Source].
func (d *Document) Rewrite(before, after *Node, _ []Change) {
	written := d.Draft.Open(d.paths[before])
	for key, value := range document.Entries(after) {
		if name := document.Text(key); value != document.Get(before, name) {
			written.Set(name, d.asWritten(value))
		}
	}
}

// asWritten returns a tree in which what was read is as it was, expressions included, and what is new is escaped.
func (d *Document) asWritten(n *Node) *Node {
	if o := d.origins[n]; o != nil {
		return o.Document.Value
	}
	if d.Escape != nil && document.TypeOf(n) == document.String {
		return d.Escape(n)
	}
	return document.MapChildren(n, func(_ string, child *Node) *Node { return d.asWritten(child) })
}
