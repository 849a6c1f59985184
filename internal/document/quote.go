package document

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/probesmith/probesmith/internal/secret"
	"github.com/probesmith/probesmith/internal/source"
)

// Quote returns the line that a parsed node starts on, with the node marked and any secret masked.
func (d *Document) Quote(n *Node) source.Excerpt {
	if d.span.File.Live {
		return source.Excerpt{}
	}
	marked := source.Range{Start: d.offset(n), End: d.end(n)}
	if plain := source.Quote(d.text, marked, nil); isHarmless(plain, n) {
		return plain
	}
	d.secretsOnce.Do(func() {
		d.findSecrets(d.Root, false)
		slices.SortFunc(d.secrets, func(a, b source.Range) int { return a.Start - b.Start })
		d.secrets = slices.Compact(d.secrets)
	})
	return source.Quote(d.text, marked, d.secrets)
}

// isHarmless reports whether the line holds only a key, or only a timing. Most do, and need no search for secrets.
func isHarmless(line source.Excerpt, n *Node) bool {
	before := strings.TrimLeft(line.Before, " -")
	if TypeOf(n) == Number {
		return line.After == "" && strings.HasSuffix(before, "Seconds: ") && strings.Count(before, ":") == 1
	}
	return n.Kind == yaml.ScalarNode && line.After == ":" && before == ""
}

// findSecrets notes the scalars that may be secrets. Headers are often written
// in a wrong shape or under a misspelt key, so under any such key all but the
// names and the harmless values count. So does a variable's value, which on one
// line of JSON may stand next to a probe.
func (d *Document) findSecrets(n *Node, inHeaders bool) {
	if inHeaders {
		n = resolve(n) // an alias gives its anchor's text away
	}
	if n.Kind != yaml.MappingNode {
		if n.Kind == yaml.ScalarNode && !isEmpty(n) && (inHeaders || secret.InText(n.Value) != n.Value) {
			d.secrets = append(d.secrets, source.Range{Start: d.offset(n), End: d.end(n)})
		}
		for i, item := range n.Content {
			d.findSecrets(item, inHeaders || (i > 0 && secret.IsHeaderFlag(n.Content[i-1].Value)))
		}
		return
	}
	for i := 0; i < len(n.Content); i += 2 {
		key, value := n.Content[i].Value, n.Content[i+1]
		switch {
		case key == "name" && !strings.Contains(value.Value, ":"):
		case key == "value" && inHeaders && secret.IsHarmless(TextAt(n, "name")):
		default:
			d.findSecrets(value, inHeaders || (key == "value" && isFlow(n)) || strings.Contains(key, "eader"))
		}
	}
}
