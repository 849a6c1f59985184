package helm

import (
	"cmp"
	"slices"
	"strings"

	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// manifest is one document that a template prints.
type manifest struct {
	template string
	text     []byte
	// rank is its kind's place in the order in which Helm installs.
	rank int
}

// join makes one stream of what some templates print, as helm template does.
func (r *Release) join(templates []templateRef, outputs []string) []byte {
	var all []manifest
	for i, t := range slices.Backward(templates) {
		if strings.HasSuffix(t.name, "NOTES.txt") {
			continue
		}
		// Helm too cuts at every line that starts with three dashes.
		for text := range strings.SplitSeq("\n"+strings.TrimSpace(outputs[i]), "\n---") {
			if text := strings.TrimSpace(text); !isOnlyComments(text) && (!r.SkipsTests || !isTestHook(text)) {
				all = append(all, manifest{template: t.name, text: []byte(text), rank: rankOf(text)})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b manifest) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.template, b.template))
	})
	var stream []byte
	for _, m := range all {
		stream = append(stream, "---\n"+sourceComment+m.template+"\n"...)
		stream = append(append(stream, m.text...), '\n')
	}
	return stream
}

func isOnlyComments(text string) bool {
	for line := range strings.Lines(text) {
		if line := strings.TrimSpace(line); line != "" && line[0] != '#' {
			return false
		}
	}
	return true
}

// isTestHook is true for the hook "test", and for its older names "test-success" and "test-failure".
func isTestHook(text string) bool {
	const annotation = "helm.sh/hook"
	if !strings.Contains(text, annotation) {
		return false
	}
	root, _ := document.ParseValue(text)
	for hook := range strings.SplitSeq(document.TextAt(root, "metadata", "annotations", annotation), ",") {
		if !strings.HasPrefix(strings.TrimSpace(hook), "test") {
			return false
		}
	}
	return true
}

const sourceComment = "# Source: "

func rankOf(text string) int {
	span := document.Span{File: &source.File{Text: []byte(text + "\n")}, End: len(text) + 1}
	if rank := slices.Index(releaseutil.InstallOrder, span.Kind()); rank >= 0 {
		return rank
	}
	return len(releaseutil.InstallOrder)
}
