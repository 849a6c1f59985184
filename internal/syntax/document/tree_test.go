package document_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

func parseOne(t *testing.T, text string) *document.Document {
	t.Helper()
	_, docs, err := parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return docs[0]
}

func TestAPathIsReadAsItIsWritten(t *testing.T) {
	for text, pointer := range map[string]string{
		"a.b[0].c":        "/a/b/0/c",
		"[1][2]":          "/1/2",
		`labels["x.y/z"]`: "/labels/x.y~1z",
		`[""].a`:          "//a",
	} {
		path := document.ParsePath(text)
		testkit.Equal(t, "text", text, path.String())
		testkit.Equal(t, "pointer", pointer, path.Pointer())
	}
	testkit.Equal(t, "a key without quotes", `a["b.c"]`, document.ParsePath("a[b.c]").String())
}

func TestLocatePointsAtTheNearestThingThatIsWritten(t *testing.T) {
	doc := parseOne(t, "a:\n  b: [x, z]\n  c:\n")
	for _, tt := range []struct {
		path    string
		atValue bool
		want    string
	}{
		{"a.b", false, "f.yaml:2:3"},
		{"a.b", true, "f.yaml:2:3"},
		{"a.b[1]", true, "f.yaml:2:10"},
		{"a.b[2]", true, "f.yaml:2:3"},
		{"a.c", true, "f.yaml:3:3"},
		{"a.absent", true, "f.yaml:1:1"},
	} {
		node := document.Place{Value: doc.Root}.Locate(tt.path, tt.atValue)
		testkit.Equal(t, tt.path, tt.want, doc.Position(node).String())
	}
}

func TestMapsAreReadThroughMergesAndTheLastKeyWins(t *testing.T) {
	root := parseOne(t, "base: &base {a: 1, b: 1}\nm: {<<: *base, b: 2, c: 3, c: 4}").Root
	m := document.Get(root, "m")
	testkit.Equal(t, "values", map[string]string{"a": "1", "b": "2", "c": "4"}, document.StringMap(m))
	testkit.Equal(t, "a merged key", "1", document.TextAt(m, "a"))
	testkit.Equal(t, "repeated keys", []string{"c"}, document.RepeatedKeys(m))
	lost := document.Overridden(m)
	testkit.Equal(t, "entries that are lost", 1, len(lost))
	testkit.Equal(t, "the lost value", "3", document.Text(lost[0].Value))
	testkit.Equal(t, "plain", "a: 1\nb: 2\nc: 4\n", document.YAML(document.Plain(m)))
}

func TestHasMoreThanCountsValuesAtAnyDepth(t *testing.T) {
	root := value(t, "{a: [1, 2], b: 3}")
	testkit.Equal(t, "3", true, document.HasMoreThan(root, 3))
	testkit.Equal(t, "4", false, document.HasMoreThan(root, 4))
}

func TestJSONIsValidHoweverTheYAMLIsSpelt(t *testing.T) {
	for text, want := range map[string]string{
		"['it''s', !!str 5, 2020-01-01]":      `["it's","5","2020-01-01"]`,
		"[~, Null, yes, Off]":                 `[null,null,true,false]`,
		"[0x1F, 010, 1_0, +5, .5, 1.50]":      `[31,8,10,5,0.5,1.50]`,
		"{1: a, 'b': , c: &c {d: 1}, <<: *c}": `{"1":"a","b":null,"c":{"d":1},"d":1}`,
	} {
		testkit.Equal(t, text, want, document.JSON(parseOne(t, text).Root))
	}
}

func TestNewOperation(t *testing.T) {
	operation := document.NewOperation("add", document.Path{}.Key("a/b").Index(0), value(t, "['x', yes, ~]"))
	testkit.Equal(t, "operation", `{"op":"add","path":"/a~1b/0","value":["x",true,null]}`, document.JSON(operation))
}

func TestKindIsGivenOnlyIfItIsCertain(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\nkind: Pod\r\n":    "Pod",
		"a:\n  kind: Pod\n":      "",
		"kind: Pod\nkind: Job\n": "",
		"kind: 'Pod'\n":          "",
	} {
		spans := document.Split(&source.File{Text: []byte(text)})
		testkit.Equal(t, text, want, spans[0].Kind())
	}
}

func TestAQuotedLineShowsNoSecret(t *testing.T) {
	for _, tt := range []struct{ text, path, want string }{
		{"periodSeconds: 5", "periodSeconds", "periodSeconds: <5>"},
		{"{port: 80, other: text, path: '/?k=v'}", "port", "{port: <80>, other: ***, path: ***}"},
		{"{port: 80, pin: 1, token: 2}", "port", "{port: <80>, pin: 1, token: ***}"},
		{"command: [redis-cli, -a, hunter2, ping]", "command[0]", "command: [<redis-cli>, -a, ***, ping]"},
		{"headers: [{name: Host, value: a}, {name: B, value: b}]", "headers", "<headers>: [{name: Host, value: a}, {name: B, value: ***}]"},
		{"port: 80 # the password is hunter2", "port", "port: <80> # ***"},
	} {
		doc := parseOne(t, tt.text)
		e := doc.Quote(document.Place{Value: doc.Root}.Locate(tt.path, true))
		testkit.Equal(t, tt.text, tt.want, e.Before+"<"+e.Marked+">"+e.After)
	}
}

func TestHoldsSecret(t *testing.T) {
	for text, want := range map[string]bool{
		"httpGet: {path: /up, httpHeaders: [{name: Accept, value: a}]}": false,
		"httpGet: {httpHeaders: [{name: X-Id, value: a}]}":              true,
		"exec: {command: 'mysqladmin -phunter2'}":                       true,
	} {
		testkit.Equal(t, text, want, document.HoldsSecret(value(t, text)))
	}
}

func TestATemplateIsToldToBeRendered(t *testing.T) {
	testkit.Equal(t, "in quotes", nil, parseOne(t, "a: '{{ .b }}'").CheckRendered())
	_, _, unparsable := parse("{{- if .a }}\nb: 1\n{{- end }}\n")
	for _, err := range []error{parseOne(t, "a: {{ .b }}").CheckRendered(), unparsable} {
		failure, ok := errors.AsType[*source.Error](err)
		if !ok {
			t.Fatalf("got %v", err)
		}
		testkit.Contains(t, failure.Hint, "helm template")
	}
}

func TestAJSONFileMayHaveATrailingCommaButNoMissingOne(t *testing.T) {
	for text, want := range map[string]string{
		`{"a": [1, 2,]}`: "<nil>",
		`{"a": [1 2]}`:   "f.json:1:10: invalid JSON",
	} {
		spans := document.Split(&source.File{Name: "f.json", Text: []byte(text)})
		_, err := spans[0].Parse()
		testkit.Contains(t, fmt.Sprint(err), want)
	}
}

func TestTooManyValuesOrDocumentsAreRefusedUnparsed(t *testing.T) {
	for want, text := range map[string]string{
		"500,000 values":    strings.Repeat("- a\n", document.MaxValues+1),
		"200,000 documents": strings.Repeat("--- a\n", document.MaxDocuments+1),
	} {
		_, _, err := parse(text)
		testkit.Contains(t, fmt.Sprint(err), want)
	}
}
