package document_test

import (
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

func TestOnlyAPlainListIsCutIntoItsItems(t *testing.T) {
	for text, want := range map[string][]string{
		"items:\n- a: 1\n  b: x && y\n- c\nkind: List\n":         {"- a: 1\n  b: x && y\n", "- c\n"},
		`{"items": [{"a": 1} , {}], "kind": "List"}`:             {`{"a": 1}`, " {}"},
		"kind: PodList\nitems:\n- a\n":                           {"- a\n"},
		"kind: List\nitems:\n- x?&a=1, &b\n- ls *c a*b\n":        {"- x?&a=1, &b\n", "- ls *c a*b\n"},
		"kind: ResourceList\nitems:\n- a\n":                      nil,
		"kind: List\nitems:\n- !!str &-a b\n- [*-a]\n":           nil,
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
		for _, item := range document.Split(&source.File{Text: []byte(text)})[0].ListItems(document.MaxDocuments) {
			got = append(got, string(item.Text()))
		}
		testkit.Equal(t, text, want, got)
	}
}

func FuzzTheItemsOfAListAreThoseOfItsTree(f *testing.F) {
	f.Add("apiVersion: v1\nitems:\n- a: |\n    x\n# note\n- b: \"y\n    z\"\n  c: [1,\n    2]\nkind: List\n")
	f.Add("kind: List\nitems:\n  - a: 1\n\n  - {b: 2}\n")
	f.Add("kind: PodList\nitems:\n- &a x\n- b: [*a]\n")
	f.Add(`{"items": [{"a": "],"}, {"b": [{}]}], "kind": "List"}`)
	f.Fuzz(func(t *testing.T, text string) {
		span := document.Split(&source.File{Text: []byte(text)})[0]
		items := span.ListItems(document.MaxDocuments)
		whole, err := span.Parse()
		if items == nil || err != nil {
			return
		}
		var got []*document.Node
		for _, item := range items {
			doc, err := item.Parse()
			switch {
			case err != nil && strings.Contains(err.Error(), "unknown anchor"):
				t.Fatalf("%q was cut between an anchor and its alias", text)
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

// FuzzMembersAreThoseOfTheTree checks that each member of a JSON value, parsed alone, is the same and in the same place as in the whole.
func FuzzMembersAreThoseOfTheTree(f *testing.F) {
	f.Add("{\"a\": [1, {}],\n \"é\" : \"b\", \"c\":null}")
	f.Add(" [ [],\r\n2.5 ,true]")
	f.Fuzz(func(t *testing.T, text string) {
		span := document.Split(&source.File{Name: "a.json", Text: []byte(text)})[0]
		whole, err := span.Parse()
		if err != nil || !span.JSON || document.RepeatedKeys(whole.Root) != nil {
			return
		}
		wanted := document.Items(whole.Root)
		for _, value := range document.Entries(whole.Root) {
			wanted = append(wanted, value)
		}
		for _, member := range span.Members() {
			part, err := member.Parse()
			if err != nil || len(wanted) == 0 {
				t.Fatalf("the member %q: %v", member.Text(), err)
			}
			testkit.Equal(t, "the value", document.JSON(wanted[0]), document.JSON(part.Root))
			if strings.Count(text, "\r") == strings.Count(text, "\r\n") { // spans count only line feeds
				testkit.Equal(t, "the place", whole.Position(wanted[0]), part.Position(part.Root))
			}
			wanted = wanted[1:]
		}
		testkit.Equal(t, "members left out", 0, len(wanted))
	})
}
