package document

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/probesmith/probesmith/internal/support/secret"
)

// HoldsSecret reports whether a probe has something that a report may not show.
func HoldsSecret(stanza *Node) bool {
	var search secretSearch
	search.visit(Plain(stanza), "", false)
	return search.found != nil
}

// secretSearch collects the scalars of a tree that may be secrets.
type secretSearch struct {
	// masksOtherKeys treats as a secret all text that is not under one of the shownKeys.
	masksOtherKeys bool
	found          []*Node
}

// shownKeys are those whose text is quoted, unless it has a secret in it. On one line of
// JSON anything may stand next to a probe, so the text under any other key is masked.
var shownKeys = []string{
	"apiVersion", "kind", "name", "namespace", "image", "type", "$patch", "restartPolicy", "probesmith.dev/lock",
	"livenessProbe", "readinessProbe", "startupProbe", "httpGet", "tcpSocket", "grpc",
	"path", "port", "host", "scheme", "protocol", "service", "mode", "containerPort", "cpu", "memory",
	"initialDelaySeconds", "periodSeconds", "timeoutSeconds", "successThreshold", "failureThreshold", "terminationGracePeriodSeconds",
}

// visit notes the scalars that may be secrets, in the value of a key. Headers are often written in a wrong shape
// or under a misspelt key. So below any key like "headers", only names and harmless values are not secrets.
func (s *secretSearch) visit(n *Node, key string, inHeaders bool) {
	if inHeaders || key == "command" {
		n = resolve(n) // an alias gives its anchor's text away
	}
	switch {
	case n.Kind == yaml.MappingNode:
		s.visitMap(n, inHeaders)
	case key == "command" && !inHeaders && !slices.ContainsFunc(n.Content, isCollection):
		s.visitCommand(n)
	case n.Kind == yaml.SequenceNode:
		for _, item := range n.Content {
			s.visit(item, key, inHeaders)
		}
	case n.Kind == yaml.ScalarNode && (inHeaders || !s.isShown(n, key)):
		s.add(n)
	}
}

func (s *secretSearch) visitMap(n *Node, inHeaders bool) {
	for i := 0; i < len(n.Content); i += 2 {
		name, value := n.Content[i].Value, n.Content[i+1]
		if !isPlainName(name) && secret.InText(name) != name {
			s.add(n.Content[i])
		}
		if inHeaders && name == "value" && secret.IsHarmless(TextAt(n, "name")) {
			continue
		}
		isHeaderName := name == "name" && !strings.Contains(value.Value, ":")
		leadsToHeaders := strings.Contains(name, "eader") // "header" or "Header"
		s.visit(value, name, !isHeaderName && (inHeaders || leadsToHeaders))
	}
}

// isShown reports whether a report may show the scalar n, which is the value of key.
func (s *secretSearch) isShown(n *Node, key string) bool {
	switch TypeOf(n) {
	case Null, Bool:
		return true
	case Number:
		assignment := key + "=" + n.Value
		return key != "value" && secret.InText(assignment) == assignment
	}
	if s.masksOtherKeys && !slices.Contains(shownKeys, key) {
		return false
	}
	// A command is often written in the place of a whole probe.
	return isPlainName(n.Value) || secret.InCommand([]string{n.Value})[0] == n.Value
}

// isPlainName is true for a text such as "app" or "DB_PASSWORD". It may name a secret, but has no place for a value.
func isPlainName(text string) bool {
	isOther := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' && r != '-' && r != '.'
	}
	return !strings.HasPrefix(text, "-") && !strings.ContainsFunc(text, isOther)
}

// visitCommand takes a list of arguments, or the one string that is often written in its place.
func (s *secretSearch) visitCommand(n *Node) {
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
			s.add(resolve(items[i]))
		}
	}
}

func (s *secretSearch) add(n *Node) {
	if !isEmpty(n) {
		s.found = append(s.found, n)
	}
}
