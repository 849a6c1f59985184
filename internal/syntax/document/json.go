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
	var open []*Node
	var block []Node // nodes are allocated many at a time
	for {
		start := int(decoder.InputOffset())
		token, err := decoder.ReadToken()
		if err != nil {
			return nil, err
		}
		kind := token.Kind()
		var node *Node
		if kind == '}' || kind == ']' {
			node, open = open[len(open)-1], open[:len(open)-1]
		} else {
			for isSpace(text[start]) || text[start] == ',' || text[start] == ':' {
				start++
			}
			if len(block) == 0 {
				block = make([]Node, min(8+len(text)/16, 256))
			}
			node, block = &block[0], block[1:]
			node.Column = start + 1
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

func fillFromToken(node *Node, token jsontext.Token) {
	node.Kind = yaml.ScalarNode
	switch token.Kind() {
	case '{':
		node.Kind, node.Style = yaml.MappingNode, yaml.FlowStyle
		return
	case '[':
		node.Kind, node.Style = yaml.SequenceNode, yaml.FlowStyle
		return
	case '"':
		node.Tag, node.Style = tagString, yaml.DoubleQuotedStyle
	case '0':
		node.Tag = tagFloat
	case 'n':
		node.Tag = tagNull
	default:
		node.Tag = tagBool
	}
	node.Value = token.String()
}
