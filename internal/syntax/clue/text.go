// Package clue looks for signs of probes in what no reader has taken: in text
// that does not parse, and in trees of no known shape. It tells the files that
// must be reported as unread from those that have nothing to do with probes.
package clue

import (
	"bytes"
	"regexp"

	"github.com/probesmith/probesmith/internal/support/lazy"
)

var (
	// probeSetting matches a probe's key, as YAML, JSON, HCL, Jsonnet, Bicep and Helm's --set write it.
	probeSetting = lazy.Regexp(`(?i)(liveness|readiness|startup)[_-]?probe(\\?["']?\s*[:={]|\.\w+\s*=)` +
		`|\b(initialDelaySeconds|httpGet|tcpSocket)\\?["']?\s*[:=]` +
		`|path\\?["']?\s*:\s*\\?["']?/\S*/(liveness|readiness|startup)Probe\b`)
	containerList  = lazy.Regexp(`(?m)(^|[\s"'{,])(c|initC)ontainers["']?\s*:\s*(\[\s*([^\s"']|$)|(#.*)?\r?$|\{\{)`)
	templateAction = lazy.Regexp(`(^|[^$])\{\{|\{%|<%|(?m)^\s*(#@|%\{)`)
)

// containsAny is a quick test that spares most texts a regular expression.
// The words lack their first letter, which may be in either case.
func containsAny(text []byte, words ...string) bool {
	for _, word := range words {
		if bytes.Contains(text, []byte(word)) {
			return true
		}
	}
	return false
}

// MayNameProbe is false for a text in which no key can be named after a probe.
func MayNameProbe(text []byte) bool {
	return containsAny(text, "robe", "iveness", "eadiness", "tartup")
}

// MayHaveTiming is false for a text in which no key is one of a probe's timings.
func MayHaveTiming(text []byte) bool { return containsAny(text, "Seconds", "Threshold") }

// ProbeSetting returns the offset of the first probe setting in a text, or -1.
func ProbeSetting(text []byte) int {
	return firstMatch(text, probeSetting, "robe", "nitialDelaySeconds", "ttpGet", "cpSocket")
}

// ContainerList returns the offset of the first list of containers in a text, or -1.
func ContainerList(text []byte) int { return firstMatch(text, containerList, "ontainers") }

// HasProbeOrContainers reports whether a text has a probe setting or a list of containers.
func HasProbeOrContainers(text []byte) bool {
	return ProbeSetting(text) >= 0 || ContainerList(text) >= 0
}

// IsTemplate reports whether a text has the actions of a template language, such as Go's, Jinja or ERB.
func IsTemplate(text []byte) bool { return templateAction().Match(text) }

// firstMatch runs an expression only around the words that every match has, since a file may be very large.
func firstMatch(text []byte, expression func() *regexp.Regexp, words ...string) int {
	const reach = 160
	first := -1
	for _, word := range words {
		for from := 0; ; {
			i := bytes.Index(text[from:], []byte(word))
			if i < 0 {
				break
			}
			at := from + i
			if first >= 0 && at > first {
				break // another word has led to an earlier match
			}
			start, end := max(at-reach, 0), min(at+reach, len(text))
			if match := expression().FindIndex(text[start:end]); match != nil {
				first = start + match[0]
				break
			}
			from = at + len(word)
		}
	}
	return first
}
