package document_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

func parse(text string) (*source.File, []*document.Document, error) {
	file, err := source.New("f.yaml", []byte(text))
	if err != nil {
		return nil, nil, err
	}
	var docs []*document.Document
	for _, span := range document.Split(file) {
		doc, err := span.Parse()
		if err != nil {
			return nil, nil, err
		}
		docs = append(docs, doc)
	}
	return file, docs, nil
}

// value turns JSON-like text into nodes with no style of their own.
func value(t testing.TB, text string) *document.Node {
	t.Helper()
	n, err := document.ParseValue(text)
	if err != nil {
		t.Fatal(err)
	}
	return document.Plain(n)
}

// change carries out "a.b=VALUE", "a.b" to delete, or "a.old>new=VALUE" to put one key in the place of another.
func change(t testing.TB, draft *document.Draft, instruction string) {
	t.Helper()
	target, text, sets := strings.Cut(instruction, "=")
	target, renamed, renames := strings.Cut(target, ">")
	path := document.ParsePath(target)
	m := draft.Open(path[:len(path)-1])
	key := path[len(path)-1].Key
	switch {
	case renames:
		place := m.Index(key)
		m.Delete(key)
		m.SetAt(place, renamed, value(t, text))
	case sets:
		m.Set(key, value(t, text))
	default:
		m.Delete(key)
	}
}

var editCases = []struct{ name, before, changes, after string }{
	{"a scalar keeps its comment", "a:\n  b: 1   # why\n", "a.b=20", "a:\n  b: 20   # why\n"},
	{"a string keeps its quotes", "a: 'x'\nb: \"y\"\nc: '1'\n", "a=it's; b=z; c=2", "a: 'it''s'\nb: \"z\"\nc: 2\n"},
	{
		"a string gets the quotes it needs",
		"a: x\n",
		`a="yes"; b="1"; c="k: v"; d=["-c", "a\nb"]`,
		"a: \"yes\"\nb: \"1\"\nc: \"k: v\"\nd:\n  - -c\n  - \"a\\nb\"\n",
	},
	{
		"a new key follows nested comments only",
		"a:\n  b:\n    c: 1\n    # d: 2\n  # about e\ne: 1\n",
		"a.x=1",
		"a:\n  b:\n    c: 1\n    # d: 2\n  x: 1\n  # about e\ne: 1\n",
	},
	{
		"indentation is imitated",
		"a:\n    l:\n    - 1\n    b: 1\n",
		"a.c={d: {e: [x]}}",
		"a:\n    l:\n    - 1\n    b: 1\n    c:\n        d:\n            e:\n            - x\n",
	},
	{"a swap stays in place", "a: 1\nold: # gone\n  p: 1\nz: 2 # stays\n", "old>new={p: 2}", "a: 1\nnew:\n  p: 2\nz: 2 # stays\n"},
	{"a swap imitates flow style", "old: { p: 1 }\n", "old>new={p: 2, q: [a]}", "new: { p: 2, q: [a] }\n"},
	{"the first key of an item", "l:\n- a:\n    b: 1\n  c: 2\n  d: 3\n", "l[0].a; l[0].c", "l:\n- d: 3\n"},
	{"the last key, with no final newline", "a: 1\nb:\n  c: 2", "b", "a: 1"},
	{"an addition with no final newline", "a:\n  b: 1", "a.c=2; d=3", "a:\n  b: 1\n  c: 2\nd: 3"},
	{"CRLF", "a:\r\n  b: 1\r\n  c: 2\r\n", "a.b; a.d={e: 1}", "a:\r\n  c: 2\r\n  d:\r\n    e: 1\r\n"},
	{"a document that is an empty map", "# c\n{}\n", "a.b=1", "# c\na:\n  b: 1\n"},
	{"a document that becomes empty", "# c\na: 1\n", "a", "# c\n{}\n"},
	{"a map that becomes empty", "a:\n  b: 1\nc: 2\n", "a.b", "a: {}\nc: 2\n"},
	{"null and empty values", "a: # c\nb: ~\nc: {}\nd:\n", "a.x=1; b.x=1; c.x=1; d=1", "a: # c\n  x: 1\nb:\n  x: 1\nc:\n  x: 1\nd: 1\n"},
	{
		"lists change item by item",
		"a:\n- x # one\n- v\n- z\nb: [x, v]\n",
		"a=[x, w]; b=[x, v, 'a,b']",
		"a:\n- x # one\n- w\nb: [x, v, \"a,b\"]\n",
	},
	{"after a block scalar", "a:\n  s: |\n    x\n    # text\n\nb: 1\n", "a.t=1", "a:\n  s: |\n    x\n    # text\n  t: 1\n\nb: 1\n"},
	{"after a block scalar that keeps blank lines", "a:\n  s: |+\n    x\n\n\nb: 1\n", "a.t=1", "a:\n  s: |+\n    x\n\n\n  t: 1\nb: 1\n"},
	{"before a block scalar that ends the file", "s: |\n  x", "t=1", "t: 1\ns: |\n  x"},
	{
		"after scalars of several lines",
		"a:\n  s: one\n    two\nb:\n  s: \"x\n    \\\" # y\"\n",
		"a.t=1; b.t=1",
		"a:\n  s: one\n    two\n  t: 1\nb:\n  s: \"x\n    \\\" # y\"\n  t: 1\n",
	},
	{"wide characters and odd line breaks", "n: \"a\u2028b\"\né: {世界: 😀, b: 1}\n", "é.b=2", "n: \"a\u2028b\"\né: {世界: 😀, b: 2}\n"},
	{"the last of two equal keys", "a: 1\nb: 1\na: 2\nb: 2\n", "a=3; b", "a: 3\n"},
	{"an explicit key", "? a\n: 1\nb: 2\n", "a; c=3", "b: 2\nc: 3\n"},

	{"flow", "a: {b: 1, c: 2, d: 3}\n", "a.c; a.e={f: 1}", "a: {b: 1, d: 3, e: {f: 1}}\n"},
	{"flow, first and last", "a: { b: 1, c: 2, d: 3 }\n", "a.b; a.d", "a: { c: 2 }\n"},
	{
		"flow with comments and a trailing comma",
		"a: {\n  b: 1, # one\n  c: 2, # two\n}\n",
		"a.b; a.d=3",
		"a: {\n  c: 2, # two\n  d: 3,\n}\n",
	},
	{"flow with a comment after the last", "a: {\n  b: 1 # one\n}\n", "a.c=2", "a: {\n  b: 1, # one\n  c: 2\n}\n"},
	{"flow keys without values", "a: {b, c: , d: 1}\n", "a.b=1; a.c=2", "a: {b: 1, c: 2 , d: 1}\n"},
	{"compact JSON", `{"a":{"b":1},"s":"\ud83d\ude00\/"}`, "a.c={d: [x, y1]}; a.b", `{"a":{"c":{"d":["x","y1"]}},"s":"\ud83d\ude00\/"}`},
	{
		"JSON with tabs",
		"{\n\t\"a\": {\n\t\t\"b\": 1,\n\t\t\"c\": 2\n\t}\n}\n",
		"a.c; d={e: [1]}",
		"{\n\t\"a\": {\n\t\t\"b\": 1\n\t},\n\t\"d\": {\n\t\t\"e\": [\n\t\t\t1\n\t\t]\n\t}\n}\n",
	},
	{"JSON inside YAML", "a: {\"b\": \"x\"}\n", "a.c=z", "a: {\"b\": \"x\", \"c\": \"z\"}\n"},

	{
		"a deleted entry takes the comments inside it",
		"s: |\n  x\na:\n  b: 1\n\n  # c: 2\n# about d\nd: 1\n",
		"a",
		"s: |\n  x\n# about d\nd: 1\n",
	},
	{
		"a merge that is written out keeps its comment",
		"a: &p {x: 1, z: 1}\nb:\n  <<: *p # why\n",
		"b.x",
		"a: &p {x: 1, z: 1}\nb:\n  # why\n  z: 1\n",
	},
	{"an alias is expanded", "a: &p\n  x: 1\nb: *p # c\n", "b.y=2", "a: &p\n  x: 1\nb: # c\n  x: 1\n  \"y\": 2\n"},
	{"an edit does not leak through an anchor", "a: &p\n  x: 1\nb: *p\n", "a.x=2", "a: &p\n  x: 2\nb:\n  x: 1\n"},
	{"an alias stays if both change alike", "a: &p\n  x: 1\nb: *p\n", "a.x=2; b.x=2", "a: &p\n  x: 2\nb: *p\n"},
	{"an anchored scalar", "a: &t 1\nb: *t\n", "a=2", "a: &t 2\nb: 1\n"},
	{"a deleted anchor", "a: {h: &h {p: 1}, k: 1}\nb: [*h]\n", "a.h", "a: {k: 1}\nb: [{p: 1}]\n"},
	{"an aliased item", "l:\n- &c\n  x: 1\n  z: 1\n- *c\n", "l[1].x=2", "l:\n- &c\n  x: 1\n  z: 1\n- x: 2\n  z: 1\n"},
	{"a merged key is overridden", "a: &p {x: 1, z: 1}\nb:\n  <<: *p\n", "b.x=2", "a: &p {x: 1, z: 1}\nb:\n  <<: *p\n  x: 2\n"},
	{"a merge is expanded to drop a key", "a: &p {x: 1, z: 1}\nb:\n  <<: *p\n  w: 1\n", "b.x", "a: &p {x: 1, z: 1}\nb:\n  z: 1\n  w: 1\n"},
	{
		"an edit does not leak through a merge",
		"a: &p\n  x: 1\nb:\n  <<: *p\nc:\n  <<: [*p]\n",
		"a.x=2; c.x=2",
		"a: &p\n  x: 2\nb:\n  <<: *p\n  x: 1\nc:\n  <<: [*p]\n",
	},
	{"nor does a new key", "a: &p\n  x: 1\nb:\n  <<: *p\n", "a.z=2", "a: &p\n  x: 1\n  z: 2\nb:\n  x: 1\n"},
	{
		"for kubectl, a merge beats the keys above it",
		"a: &p {x: 1}\nb:\n  x: 5\n  <<: *p\n",
		"b.x=2",
		"a: &p {x: 1}\nb:\n  <<: *p\n  x: 2\n",
	},
	{"no change", "a: &p   { x: 1 }\nb: *p", "a.x=1; b.x=1.0", "a: &p   { x: 1 }\nb: *p"},
}

func TestEdit(t *testing.T) {
	for _, tt := range editCases {
		t.Run(tt.name, func(t *testing.T) {
			file, docs, err := parse(tt.before)
			if err != nil {
				t.Fatal(err)
			}
			draft := docs[0].Draft()
			for instruction := range strings.SplitSeq(tt.changes, "; ") {
				change(t, draft, instruction)
			}
			splices, err := draft.Splices()
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(tt.after, string(source.Edit{File: file, Splices: splices}.Text())); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestNewBlock(t *testing.T) {
	tests := []struct{ name, before, text, after string }{
		{"a new key", "a:\n  b: 1\n", "x\n\n  y\n", "a:\n  b: 1\n  s: |\n    x\n\n      y\n"},
		{"in the place of a block", "a:\n  s: |\n    old\n  b: 1\n", "x\ny\n", "a:\n  s: |\n    x\n    y\n  b: 1\n"},
		{"with no final line break", "a:\n  b: 1\n", "x\ny", "a:\n  b: 1\n  s: |-\n    x\n    y\n"},
		{"CRLF", "a:\r\n  s: |\r\n    old\r\n", "x\ny\n", "a:\r\n  s: |\r\n    x\r\n    y\r\n"},
		{"before a comment", "a:\n  s: old # why\n", "x\n", "a:\n  s: \"x\\n\" # why\n"},
		{"in flow style", "a: {s: old}\n", "x\n", "a: {s: \"x\\n\"}\n"},
		{"a text that starts with a space", "a:\n  s: old\n", " x\n", "a:\n  s: \" x\\n\"\n"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			file, docs, err := parse(tt.before)
			if err != nil {
				t.Fatal(err)
			}
			draft := docs[0].Draft()
			draft.Open(document.ParsePath("a")).Set("s", document.NewBlock(tt.text))
			splices, err := draft.Splices()
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(tt.after, string(source.Edit{File: file, Splices: splices}.Text())); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
