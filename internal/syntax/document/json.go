package document

import (
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
)

// parseJSON builds the tree that YAML's parser would. That parser is not used,
// since it refuses some JSON, such as escaped surrogate pairs. A node's Column
// holds its offset plus one, and its Line is zero.
func parseJSON(text []byte) (*Node, error) {
	decoder := newJSONDecoder(text)
	var open []*Node // the maps and lists that are not yet closed
	nodes := nodePool{blockSize: min(8+len(text)/16, 256)}
	for {
		start := int(decoder.InputOffset())
		token, err := decoder.ReadToken()
		if err != nil {
			return nil, err
		}
		kind := token.Kind()
		var node *Node
		if kind == '}' || kind == ']' {
			node = open[len(open)-1]
			open = open[:len(open)-1]
		} else {
			node = nodes.next()
			node.Column = tokenStart(text, start) + 1
			fillFromToken(node, token)
			if node.Kind != yaml.ScalarNode {
				open = append(open, node)
				continue
			}
		}
		if len(open) == 0 {
			if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
				return nil, errors.New("text after the value")
			}
			return node, nil
		}
		parent := open[len(open)-1]
		parent.Content = append(parent.Content, node)
	}
}

// nodePool allocates nodes many at a time.
type nodePool struct {
	blockSize int
	free      []Node
}

func (p *nodePool) next() *Node {
	if len(p.free) == 0 {
		p.free = make([]Node, p.blockSize)
	}
	node := &p.free[0]
	p.free = p.free[1:]
	return node
}

// tokenStart skips the white space and the separator that follow the previous token.
func tokenStart(text []byte, offset int) int {
	for isSpace(text[offset]) || text[offset] == ',' || text[offset] == ':' {
		offset++
	}
	return offset
}

func fillFromToken(node *Node, token jsontext.Token) {
	node.Kind = yaml.ScalarNode
	switch token.Kind() {
	case '{':
		node.Kind = yaml.MappingNode
		node.Style = yaml.FlowStyle
		return
	case '[':
		node.Kind = yaml.SequenceNode
		node.Style = yaml.FlowStyle
		return
	case '"':
		node.Tag = tagString
		node.Style = yaml.DoubleQuotedStyle
	case '0':
		node.Tag = tagFloat
	case 'n':
		node.Tag = tagNull
	default:
		node.Tag = tagBool
	}
	node.Value = token.String()
}
