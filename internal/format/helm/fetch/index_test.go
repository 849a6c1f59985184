package fetch

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

const helmIndex = `apiVersion: v1
entries:
  api:
  - description: |
      web:
      - version: 9.0.0

    version: 3.0.0
  web:
  - version: 1.0.0
# A comment.

  - urls:
    - web.tgz
    version: 1.10
  worker:
  - version: 4.0.0
generated: "2026-01-01T00:00:00Z"
serverInfo:
  web:
  - version: 8.0.0
`

func TestAnIndexIsReadInAnyLayout(t *testing.T) {
	want := []release{{Version: "1.0.0"}, {Version: "1.10", URLs: []string{"web.tgz"}}}
	const list = `[{"version": "1.0.0"}, {"version": "1.10", "urls": ["web.tgz"]}]`
	for layout, test := range map[string]struct {
		text          string
		isParsedWhole bool
	}{
		"Helm's":     {text: helmIndex},
		"CRLF":       {text: strings.ReplaceAll(helmIndex, "\n", "\r\n")},
		"wide":       {text: "entries:\n    web:\n        " + list},
		"JSON":       {text: `{"entries": {"web": ` + list + `}}`, isParsedWhole: true},
		"quoted key": {text: "entries:\n  'web': " + list, isParsedWhole: true},
		"alias":      {text: "entries:\n  api: &all " + list + "\n  web: *all\n", isParsedWhole: true},
	} {
		x := newIndex([]byte(test.text))
		whole := x.whole
		isParsedWhole := false
		x.whole = func() (catalogue, error) {
			isParsedWhole = true
			return whole()
		}
		got, err := x.releasesOf("web")
		if err != nil {
			t.Errorf("%s: %v", layout, err)
		}
		testkit.Equal(t, layout, want, got)
		testkit.Equal(t, layout+" is parsed whole", test.isParsedWhole, isParsedWhole)
	}
}

// BenchmarkIndex finds a chart in an index of about 25 MB, the size of the largest public ones.
func BenchmarkIndex(b *testing.B) {
	entry := indexEntry("1.0.0", "web.tgz") + "    keywords:\n" + strings.Repeat("    - a word that describes it\n", 35)
	var text strings.Builder
	text.WriteString("entries:\n")
	for chart := range 100 {
		fmt.Fprintf(&text, "  chart-%d:\n%s", chart, strings.Repeat(entry, 200))
	}
	content := []byte(text.String())
	b.SetBytes(int64(len(content)))
	for b.Loop() {
		if _, err := newIndex(content).find("chart-50", "^1"); err != nil {
			b.Fatal(err)
		}
	}
}
