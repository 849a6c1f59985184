package document_test

import (
	"testing"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

func TestOnlyAPlainListIsCutIntoItsItems(t *testing.T) {
	for text, want := range map[string][]string{
		"items:\n- a: 1\n  b: x && y\n- c\nkind: List\n":         {"- a: 1\n  b: x && y\n", "- c\n"},
		`{"items": [{"a": 1} , {}], "kind": "List"}`:             {`{"a": 1}`, " {}"},
		"kind: PodList\nitems:\n- a\n":                           nil,
		"kind: List\nitems:\n- a\nsops: {}\n":                    nil,
		"kind: List\nitems:\n- &a b\n- *a\n":                     nil,
		"kind: List\nitems:\n- a\nitems:\n- b\n":                 nil,
		"kind: List\nmetadata:\n  items:\n  - a\n":               nil,
		"kind: List\nitems:\n- a\n-\n  b\n":                      nil,
		"kind: List\nitems: [a]\n":                               nil,
		`{"kind": "List", "items": [{}, 1]}`:                     nil,
		`{"kind": "List", "items": [{}], "items": [{"a": "b"}]}`: nil,
		`[{"kind": "List", "items": [{}]}]`:                      nil,
	} {
		var got []string
		for _, item := range document.Split(&source.File{Text: []byte(text)})[0].ListItems() {
			got = append(got, string(item.Text()))
		}
		testkit.Equal(t, text, want, got)
	}
}
