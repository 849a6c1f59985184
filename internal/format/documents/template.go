package documents

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// templateOf returns the template that a piped document names in a comment at its top, as those of helm template do, or "".
// The comment starts with the chart's name, so the path is that of the first of the usual places that has such a file.
func templateOf(doc *document.Document) string {
	if doc.File().Name != source.StdinName {
		return ""
	}
	for line := range bytes.Lines(doc.Text()) {
		named, isSource := strings.CutPrefix(strings.TrimSpace(string(line)), "# Source: ")
		if isSource && filepath.IsLocal(named) {
			return nearestFile(named)
		}
		if !bytes.HasPrefix(line, []byte("---")) {
			break
		}
	}
	return ""
}

func nearestFile(named string) string {
	_, inChart, _ := strings.Cut(named, "/")
	for _, path := range []string{named, filepath.Join("charts", named), inChart} {
		if source.IsRegular(path) {
			return path
		}
	}
	return named
}
