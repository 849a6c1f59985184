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

func FuzzTheItemsOfAListAreThoseOfItsTree(f *testing.F) {
	f.Add("apiVersion: v1\nitems:\n- a: |\n    x\n# note\n- b: \"y\n    z\"\n  c: [1,\n    2]\nkind: List\n")
	f.Add("kind: List\nitems:\n  - a: 1\n\n  - {b: 2}\n")
	f.Add(`{"items": [{"a": "],"}, {"b": [{}]}], "kind": "List"}`)
	f.Fuzz(func(t *testing.T, text string) {
		span := document.Split(&source.File{Text: []byte(text)})[0]
		items := span.ListItems()
		whole, err := span.Parse()
		if items == nil || err != nil {
			return
		}
		var got []*document.Node
		for _, item := range items {
			doc, err := item.Parse()
			switch {
			case err != nil:
				return // the list is refused, as some loose YAML may be
			case item.JSON:
				got = append(got, doc.Root)
			default:
				got = append(got, document.Items(doc.Root)...)
			}
		}
		testkit.Equal(t, text, document.JSON(document.Get(whole.Root, "items")), document.JSON(document.NewList(got...)))
	})
}
