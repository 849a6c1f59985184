package shape

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// UnsupportedResource is the cause for which a resource with probes stays unread.
var UnsupportedResource = &model.UnreadCause{
	Code:        "unsupported-resource",
	Summary:     "probe settings in an unsupported resource",
	Hint:        "for what runs in Kubernetes, use --live",
	HasSettings: true,
}

// NamesProbe reports whether a key has the word "probe" in it.
func NamesProbe(key string) bool { return strings.Contains(strings.ToLower(key), "probe") }

// HasProbe reports whether a tree has settings under a key such as "livenessProbe" or "startup_probe".
func HasProbe(n *document.Node) bool {
	for key, value := range document.Entries(n) {
		_, namesKind := clue.KindIn(document.Text(key))
		if (namesKind && NamesProbe(document.Text(key)) && len(value.Content) > 0) || HasProbe(value) {
			return true
		}
	}
	return slices.ContainsFunc(document.Items(n), HasProbe)
}
