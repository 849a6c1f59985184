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
		d.findSecrets(d.Root, "", false)
		slices.SortFunc(d.secrets, func(a, b source.Range) int { return a.Start - b.Start })
		d.secrets = slices.Compact(d.secrets)
	})
	excerpt := source.Quote(d.text, marked, d.secrets)
	if code, comment, found := strings.Cut(excerpt.After, " #"); found { // it may hold a command that is switched off
		excerpt.After = code + " #" + secret.InCommand([]string{comment})[0]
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

// shownKeys are those whose text is quoted, unless it has a secret in it. On one line of
// JSON anything may stand next to a probe, so the text under any other key is masked.
var shownKeys = []string{
	"apiVersion", "kind", "name", "namespace", "image", "type", "$patch", "restartPolicy", "probesmith.dev/lock",
	"livenessProbe", "readinessProbe", "startupProbe", "httpGet", "tcpSocket", "grpc",
	"path", "port", "host", "scheme", "protocol", "service", "mode", "containerPort", "cpu", "memory",
	"initialDelaySeconds", "periodSeconds", "timeoutSeconds", "successThreshold", "failureThreshold", "terminationGracePeriodSeconds",
}

// findSecrets notes the scalars that may be secrets, in the value of a key. Headers are often written in
// a wrong shape or under a misspelt key, so under any such key all but the names and the harmless values count.
func (d *Document) findSecrets(n *Node, key string, inHeaders bool) {
	if inHeaders || key == "command" {
		n = resolve(n) // an alias gives its anchor's text away
	}
	switch {
	case n.Kind == yaml.MappingNode:
		for i := 0; i < len(n.Content); i += 2 {
			name, value := n.Content[i].Value, n.Content[i+1]
			if secret.InText(name) != name {
				d.addSecret(n.Content[i])
			}
			isHeaderName := name == "name" && !strings.Contains(value.Value, ":")
			isHarmlessValue := name == "value" && inHeaders && secret.IsHarmless(TextAt(n, "name"))
			if !isHarmlessValue {
				d.findSecrets(value, name, !isHeaderName && (inHeaders || strings.Contains(name, "eader")))
			}
		}
	case key == "command" && !inHeaders && !slices.ContainsFunc(n.Content, isCollection):
		d.findInCommand(n)
	case n.Kind == yaml.SequenceNode:
		for _, item := range n.Content {
			d.findSecrets(item, key, inHeaders)
		}
	case n.Kind == yaml.ScalarNode && (inHeaders || !isShown(n, key)):
		d.addSecret(n)
	}
}

func isShown(n *Node, key string) bool {
	switch TypeOf(n) {
	case Null, Bool:
		return true
	case Number:
		return key != "value" && secret.InText(key+"="+n.Value) == key+"="+n.Value
	}
	return slices.Contains(shownKeys, key) && secret.InText(n.Value) == n.Value
}

// findInCommand takes a list of arguments, or the one string that is often written in its place.
func (d *Document) findInCommand(n *Node) {
	items := n.Content
	if n.Kind == yaml.ScalarNode {
		items = []*Node{n}
	}
	command := make([]string, len(items))
	for i, item := range items {
		command[i] = Text(item)
	}
	for i, shown := range secret.InCommand(command) {
		if shown != command[i] {
			d.addSecret(resolve(items[i]))
		}
	}
}

func (d *Document) addSecret(n *Node) {
	if !isEmpty(n) {
		d.secrets = append(d.secrets, source.Range{Start: d.offset(n), End: d.end(n)})
	}
}
