package document

import (
	"bytes"
	"sync"
	"sync/atomic"

	"go.yaml.in/yaml/v4"

	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Limits on one input. They keep every later walk of the tree short.
const (
	MaxDepth        = 1000
	MaxAliasedNodes = 1_000_000
	MaxAliasedBytes = 16 << 20
	MaxDocuments    = 200_000
	// MaxValues is for one document that is not a list of objects.
	MaxValues = 500_000
	// MaxListValues is for a list of objects that cannot be read item by item.
	MaxListValues = 1_000_000
)

// TooDeep is the message for text that breaks MaxDepth.
const TooDeep = "nested deeper than the limit of 1,000 levels"

const (
	tooManyAliases   = "aliases expand to more than the limit of 1,000,000 nodes"
	tooLongAliases   = "aliases expand to more than the limit of 16 MiB of text"
	tooManyDocuments = "the file has more than the limit of 200,000 documents"
	tooManyValues    = "the document has more than the limit of 500,000 values"
	tooLargeList     = "the list cannot be read item by item, and has more than the limit of 1,000,000 values"
)

// holdsManyObjects matches the start of what kubectl prints for several objects, and of a Terraform plan.
var holdsManyObjects = lazy.Regexp(`(?m)(^|["\s])(items|planned_values|root_module|objects)"?\s*:|\A\s*\[\s*\{`)

// checkValueCount refuses a document whose tree would be too large, without building the tree.
// It counts the lines and the separators, which is near enough for a limit so high.
func (d *Document) checkValueCount() error {
	if len(d.text) <= MaxValues {
		return nil
	}
	count := func(marks ...string) (total int) {
		for _, mark := range marks {
			total += bytes.Count(d.text, []byte(mark))
		}
		return total
	}
	inBlock := count(": ", ":\n", ":\r", "- ", "-\n", "-\r", "? ")
	inFlow := count(",", "[", "{")
	values := max(inBlock, inFlow)
	at := source.Position{File: d.span.File.Name, Line: d.span.line + 1}
	head := d.text[:min(len(d.text), 1<<20)]
	switch {
	case values <= MaxValues:
		return nil
	case !holdsManyObjects().Match(head):
		return source.Errorf(at, tooManyValues)
	case values > MaxListValues:
		return &source.Error{Position: at, Message: tooLargeList, Hint: "split the list, or make each item a document of its own"}
	}
	return nil
}

// size describes a subtree with its aliases expanded.
type size struct {
	nodes, bytes int64
	depth        int
}

// excess returns the message for a total of aliased nodes that breaks a limit, or "".
func (s size) excess() string {
	switch {
	case s.nodes > MaxAliasedNodes:
		return tooManyAliases
	case s.bytes > MaxAliasedBytes:
		return tooLongAliases
	}
	return ""
}

// aliasTotal sums what the aliases of one file expand to. Its documents are parsed side by side.
type aliasTotal struct {
	nodes, bytes atomic.Int64
	// counted has a key for the start of each document that is in the sums.
	counted sync.Map
}

type limitCheck struct {
	doc *Document
	// anchors holds the anchored nodes that have been measured.
	anchors map[*Node]size
	aliased size
}

func (d *Document) checkLimits() error {
	check := limitCheck{doc: d}
	if _, err := check.measure(d.Root, 0); err != nil {
		return err
	}
	if !d.hasAliases {
		return nil
	}
	if _, isCounted := d.span.aliased.counted.Load(d.span.Start); isCounted {
		return nil
	}
	nodes := d.span.aliased.nodes.Add(check.aliased.nodes)
	length := d.span.aliased.bytes.Add(check.aliased.bytes)
	inFile := size{nodes: nodes, bytes: length}
	if message := inFile.excess(); message != "" {
		return &source.Error{Position: d.Position(d.Root), Message: message}
	}
	d.span.aliased.counted.Store(d.span.Start, true)
	return nil
}

// measure returns the size of a subtree, which is level collections deep in its document.
func (c *limitCheck) measure(n *Node, level int) (size, *source.Error) {
	if n.Kind == yaml.AliasNode {
		return c.measureAlias(n, level)
	}
	total := size{nodes: 1, bytes: int64(len(n.Value))}
	if isCollection(n) {
		if level >= MaxDepth {
			return total, source.Errorf(c.doc.Position(n), TooDeep)
		}
		for i, child := range n.Content {
			isKey := n.Kind == yaml.MappingNode && i%2 == 0
			if isKey && child.Kind == yaml.MappingNode && c.doc.mapAsKey == nil {
				c.doc.mapAsKey = child
			}
			childSize, err := c.measure(child, level+1)
			if err != nil {
				return total, err
			}
			total.nodes += childSize.nodes
			total.bytes += childSize.bytes
			total.depth = max(total.depth, childSize.depth)
		}
		total.depth++
	}
	if n.Anchor != "" {
		if c.anchors == nil {
			c.anchors = map[*Node]size{}
		}
		c.anchors[n] = total
	}
	return total, nil
}

// measureAlias returns the size of the alias's anchor, and adds it to the document's total.
func (c *limitCheck) measureAlias(n *Node, level int) (size, *source.Error) {
	c.doc.hasAliases = true
	total, measured := c.anchors[n.Alias]
	if !measured {
		return total, source.Errorf(c.doc.Position(n), "alias *%s is inside its own anchor, so it never ends", n.Value)
	}
	c.aliased.nodes += total.nodes
	c.aliased.bytes += total.bytes
	if message := c.aliased.excess(); message != "" {
		return total, &source.Error{Position: c.doc.Position(n), Message: message}
	}
	if level+total.depth > MaxDepth {
		return total, source.Errorf(c.doc.Position(n), TooDeep)
	}
	return total, nil
}

// HasMoreThan reports whether a tree has more values than a limit. It does not look at more than that many.
func HasMoreThan(n *Node, limit int) bool { return subtractValues(n, limit) < 0 }

// subtractValues takes the number of values in a tree from limit, and stops once that is negative.
func subtractValues(n *Node, limit int) int {
	n = resolve(n)
	for i := nodesPerEntry(n) - 1; i < len(n.Content) && limit >= 0; i += nodesPerEntry(n) {
		limit = subtractValues(n.Content[i], limit-1)
	}
	return limit
}
