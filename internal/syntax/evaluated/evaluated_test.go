package evaluated_test

import (
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

// parse reads YAML in which the string UNKNOWN stands for an unknown value.
func parse(t *testing.T, text string) *evaluated.Node {
	t.Helper()
	n, err := document.ParseValue(strings.ReplaceAll(text, "UNKNOWN", `"\0unknown"`))
	if err != nil {
		t.Fatal(err)
	}
	return n
}

// show returns JSON with no spaces, "UNKNOWN" for an unknown value, and "nil" for no node.
func show(n *evaluated.Node) string {
	switch {
	case n == nil:
		return "nil"
	case evaluated.IsUnknown(n):
		return "UNKNOWN"
	}
	return strings.ReplaceAll(document.JSON(n), " ", "")
}

func TestGetIgnoresLetterCaseAndStopsAtWhatIsUnknown(t *testing.T) {
	tree := parse(t, "{Properties: {port: 1, PORT: 2}, secret: UNKNOWN}")
	for path, want := range map[string]string{
		"properties.port": "2",
		"properties.host": "nil",
		"absent.port":     "nil",
		"secret.a.b":      "UNKNOWN",
	} {
		testkit.Equal(t, path, want, show(evaluated.Get(tree, strings.Split(path, ".")...)))
	}
	testkit.Equal(t, "a key that is there", "Properties", evaluated.KeyAsWritten(tree, "properties"))
	testkit.Equal(t, "a key that is not", "absent", evaluated.KeyAsWritten(tree, "absent"))
}

func TestMemberTakesAnIndexOrAKey(t *testing.T) {
	for _, tt := range []struct{ collection, key, want string }{
		{"[10, 20]", "1", "20"},
		{"[10, 20]", "2", "nil"},
		{"[10, 20]", "-1", "nil"},
		{"{a: 10}", "A", "10"},
		{"UNKNOWN", "0", "UNKNOWN"},
	} {
		testkit.Equal(t, tt.collection+" at "+tt.key, tt.want, show(evaluated.Member(parse(t, tt.collection), parse(t, tt.key))))
	}
}

func TestWhatAnUnknownValueMayBe(t *testing.T) {
	type facts struct {
		HasUnknown, MayBeList bool
		Text                  string
	}
	for text, want := range map[string]facts{
		"UNKNOWN":        {HasUnknown: true, MayBeList: true},
		"[1]":            {MayBeList: true},
		"{a: [UNKNOWN]}": {HasUnknown: true},
		"unknown":        {Text: "unknown"},
	} {
		n := parse(t, text)
		testkit.Equal(t, text, want, facts{evaluated.HasUnknown(n), evaluated.MayBeList(n), evaluated.Text(n)})
	}
}

func TestStringsConvert(t *testing.T) {
	for text, want := range map[string]string{`"8080"`: "8080", "http": `"http"`, "1.5": "1.5", "UNKNOWN": "UNKNOWN"} {
		testkit.Equal(t, text+" as a number", want, show(evaluated.AsNumber(parse(t, text))))
	}
	for text, want := range map[string]string{`'{"a": [1]}'`: `{"a":[1]}`, `'{"a": '`: "UNKNOWN", "[1]": "[1]", "UNKNOWN": "UNKNOWN"} {
		testkit.Equal(t, text+" as JSON", want, show(evaluated.DecodeJSON(parse(t, text))))
	}
}

// asLiteral returns a tree that is all written out, and its origins.
func asLiteral(t *testing.T, text string) (*evaluated.Node, evaluated.Origins) {
	origins := evaluated.Origins{}
	return origins.Adopt(parse(t, text), evaluated.Origin{}), origins
}

func TestDiffListsTheSmallestChanges(t *testing.T) {
	for _, tt := range []struct {
		before, after string
		want          []string
	}{
		{"{a: 1}", "{a: 1}", nil},
		{"{a: {b: 1, c: 2}}", "{a: {b: 5, c: 2}}", []string{"b: 1 -> 5"}},
		{"{a: 1}", "{b: 2}", []string{"a: 1 -> nil", "b: nil -> 2"}},
		{"{a: [1]}", "{a: {b: 1}}", []string{`a: [1] -> {"b":1}`}},
		{"[1, 2]", "[1, 3, 4]", []string{": 2 -> 3", ": nil -> 4"}},

		// Items with a type are paired by that, wherever they stand.
		{"[{type: a}, {type: b, port: 1}]", "[{type: b, port: 2}]", []string{`: {"type":"a"} -> nil`, "port: 1 -> 2"}},
	} {
		before, origins := asLiteral(t, tt.before)
		var got []string
		for _, change := range origins.Diff(before, parse(t, tt.after)) {
			got = append(got, change.Key+": "+show(change.Before)+" -> "+show(change.After))
			testkit.Equal(t, "what a change to a literal overwrites", "", origins.Overwrites(change))
		}
		testkit.Equal(t, tt.before+" to "+tt.after, tt.want, got)
	}
}

// probeWithComputedHandler returns a probe whose httpGet is the value of var.check.
func probeWithComputedHandler(t *testing.T) (*evaluated.Node, evaluated.Origins) {
	probe, origins := asLiteral(t, "{timeoutSeconds: 1}")
	handler := origins.Adopt(parse(t, "{port: 80}"), evaluated.Origin{By: "var.check", Whole: true})
	document.MapBuilder{Node: probe}.Set("httpGet", handler)
	return probe, origins
}

func TestAChangeInsideAComputedValueOverwritesItsExpression(t *testing.T) {
	probe, origins := probeWithComputedHandler(t)
	testkit.Equal(t, "the probe is computed by", "var.check", origins.ComputedIn(probe))
	testkit.Equal(t, "its timeout is computed by", "", origins.ComputedIn(document.Get(probe, "timeoutSeconds")))

	changes := origins.Diff(probe, parse(t, "{timeoutSeconds: 1, httpGet: {port: 81}}"))
	testkit.Equal(t, "changes", 1, len(changes))
	testkit.Equal(t, "the key", "httpGet", changes[0].Key)
	testkit.Equal(t, "what it overwrites", "var.check", origins.Overwrites(changes[0]))
}

func TestACopyBorrowsAnExpressionOnlyWhereTheValueIsTheSame(t *testing.T) {
	original, origins := probeWithComputedHandler(t)
	testkit.Equal(t, "the same value", "var.check", origins.ComputedIn(origins.Borrow(parse(t, "{httpGet: {port: 80}}"), original)))
	testkit.Equal(t, "another value", "", origins.ComputedIn(origins.Borrow(parse(t, "{httpGet: {port: 81}}"), original)))
}

func TestADocumentIsRewrittenWithItsExpressionsAndEscapesWhatIsNew(t *testing.T) {
	file := &source.File{Name: "app.yaml", Text: []byte("port: '[port]'\npath: /old\n")}
	parsed, err := document.Split(file)[0].Parse()
	if err != nil {
		t.Fatal(err)
	}
	doc := evaluated.NewDocument(parsed)
	doc.Escape = func(n *evaluated.Node) *evaluated.Node { return document.NewString("escaped" + document.Text(n)) }
	key, written := document.Entry(parsed.Root, "port")
	origin := evaluated.Origin{By: "port", Whole: true, Document: document.Place{Key: key, Value: written}}
	port := doc.Origins().Adopt(document.NewInt(80), origin)

	before := document.NewMap(parsed.Root).Set("port", port).Node
	after := document.NewMap(before).Set("path", document.NewString("/new")).Set("otherPort", port).Node
	doc.AllowRewrite(before, nil)
	doc.Rewrite(before, after, nil)
	splices, err := doc.Draft.Splices()
	if err != nil {
		t.Fatal(err)
	}
	edited := source.Edit{File: file, Splices: splices}.Text()
	testkit.Equal(t, "the text", "port: '[port]'\npath: escaped/new\notherPort: '[port]'\n", string(edited))

	at, excerpt := doc.QuoteValue(port)
	testkit.Equal(t, "the value", "app.yaml:1:7 '[port]'", at.String()+" "+excerpt.Marked)
	doc.MayQuote = func(source.Excerpt) bool { return false }
	at, excerpt = doc.QuoteKey(port)
	testkit.Equal(t, "a key that may not be quoted", "app.yaml:1:1 ", at.String()+" "+excerpt.Marked)
}
