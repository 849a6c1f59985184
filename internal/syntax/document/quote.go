package document

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/internal/syntax/source"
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
	d.secretsOnce.Do(d.findSecrets)
	excerpt := source.Quote(d.text, marked, d.secrets)
	if code, comment, found := strings.Cut(excerpt.After, " #"); found {
		excerpt.After = code + " #" + secret.InComment(comment)
	}
	return excerpt
}

// isHarmless reports whether the line holds only a key, or only a timing. Most do, and need no search for secrets.
func isHarmless(line source.Excerpt, n *Node) bool {
	before := strings.TrimLeft(line.Before, " -")
	if TypeOf(n) == Number {
		return line.After == "" && strings.HasSuffix(before, "Seconds: ") && strings.Count(before, ":") == 1
	}
	return n.Kind == yaml.ScalarNode && line.After == ":" && before == ""
}

// findSecrets fills d.secrets with the sorted places of all that a quoted line may not show.
func (d *Document) findSecrets() {
	search := secretSearch{masksOtherKeys: true}
	search.visit(d.Root, "", false)
	for _, found := range search.found {
		d.secrets = append(d.secrets, source.Range{Start: d.offset(found), End: d.end(found)})
	}
	slices.SortFunc(d.secrets, func(a, b source.Range) int { return a.Start - b.Start })
	d.secrets = slices.Compact(d.secrets)
}
