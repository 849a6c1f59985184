package document

import (
	"go.yaml.in/yaml/v4"

	"github.com/probesmith/probesmith/internal/source"
)

// Limits on one input. They keep every later walk of the tree short.
const (
	MaxDepth        = 1000
	MaxAliasedNodes = 1_000_000
)

// TooDeep is the message for text that breaks MaxDepth.
const TooDeep = "nested deeper than the limit of 1,000 levels"

const tooManyAliases = "aliases expand to more than the limit of 1,000,000 nodes"

// size describes a subtree with its aliases expanded.
type size struct{ nodes, depth int }

type limitCheck struct {
	doc *Document
	// anchors holds the anchored nodes that have been measured.
	anchors map[*Node]size
	aliased int64
}

func (d *Document) checkLimits() error {
	check := limitCheck{doc: d}
	if _, err := check.measure(d.Root, 0); err != nil {
		return err
	}
	if d.hasAliases && !d.span.counted && d.span.aliased.Add(check.aliased) > MaxAliasedNodes {
		return source.Errorf(d.Position(d.Root), tooManyAliases)
	}
	return nil
}

func (c *limitCheck) measure(n *Node, level int) (size, *source.Error) {
	total := size{nodes: 1}
	switch n.Kind {
	case yaml.AliasNode:
		c.doc.hasAliases = true
		var measured bool
		if total, measured = c.anchors[n.Alias]; !measured {
			return total, source.Errorf(c.doc.Position(n), "alias *%s is inside its own anchor, so it never ends", n.Value)
		}
		if c.aliased += int64(total.nodes); c.aliased > MaxAliasedNodes {
			return total, source.Errorf(c.doc.Position(n), tooManyAliases)
		}
		if level+total.depth > MaxDepth {
			return total, source.Errorf(c.doc.Position(n), TooDeep)
		}
	case yaml.MappingNode, yaml.SequenceNode:
		if level >= MaxDepth {
			return total, source.Errorf(c.doc.Position(n), TooDeep)
		}
		for i, child := range n.Content {
			if child.Kind == yaml.MappingNode && i%2 == 0 && n.Kind == yaml.MappingNode && c.doc.mapAsKey == nil {
				c.doc.mapAsKey = child
			}
			s, err := c.measure(child, level+1)
			if err != nil {
				return total, err
			}
			total = size{total.nodes + s.nodes, max(total.depth, s.depth)}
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
