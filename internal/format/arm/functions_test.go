package arm_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/format/arm"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

// noText is the text of a template that a test has made.
type noText struct{}

func (noText) Locate(arm.Spot) (source.Position, bool) { return source.Position{}, false }
func (noText) Quote(arm.Spot) source.Excerpt           { return source.Excerpt{} }
func (noText) Mention(_, name string) string           { return name }

func parseJSON(t testing.TB, text string) *document.Document {
	t.Helper()
	doc, err := document.Split(pipelinetest.File("a.json", text))[0].Parse()
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// evaluate works out an expression in a template whose parameter "open" has no value.
func evaluate(t testing.TB, expression string) (*document.Node, error) {
	t.Helper()
	quoted, err := json.Marshal("[" + expression + "]")
	if err != nil {
		t.Fatal(err)
	}
	doc := parseJSON(t, `{"parameters": {"open": {}}, "variables": {"v": `+string(quoted)+`}}`)
	values, err := arm.Variables(doc, noText{}, []string{"v"})
	return values[0], err
}

// wantValue takes JSON in which "?" stands for an unknown value.
func wantValue(t *testing.T, expression, want string) {
	t.Helper()
	got, err := evaluate(t, expression)
	wanted := parseJSON(t, "["+strings.ReplaceAll(want, `"?"`, `"\u0000unknown"`)+"]").Root.Content[0]
	if err != nil || !document.Equal(wanted, got) {
		shown := arm.ParameterFile("", "", []arm.Parameter{{Name: "got", Value: got}})
		t.Errorf("%s: want %s, and got %s with the error %v", expression, want, shown.Text, err)
	}
}

func TestFunctionsGiveWhatMicrosoftsEvaluatorGives(t *testing.T) {
	checked := 0
	for line := range strings.Lines(testkit.Read(t, "testdata/functions.txt")) {
		if expression, want, isCase := strings.Cut(line, " => "); isCase {
			wantValue(t, expression, want)
			checked++
		}
	}
	if checked < 100 {
		t.Errorf("only %d expressions were checked", checked)
	}
}

func TestAnUnknownValueHidesOnlyWhatDependsOnIt(t *testing.T) {
	for expression, want := range map[string]string{
		"and(OPEN, false())":                   "false",
		"and(OPEN, true())":                    `"?"`,
		"or(OPEN, true())":                     "true",
		"or(false(), OPEN)":                    `"?"`,
		"coalesce(1, OPEN)":                    "1",
		"length(createArray(OPEN, 1))":         "2",
		"createObject('a', OPEN, 'b', 1)":      `{"a": "?", "b": 1}`,
		"string(createArray(OPEN))":            `"?"`,
		"format('{0}', OPEN)":                  `"?"`,
		"join(createArray('a', OPEN), '/')":    `"?"`,
		"contains(createArray(OPEN, 1), 2)":    `"?"`,
		"contains(createArray(2, OPEN), 2)":    "true",
		"concat(createArray(1), OPEN)":         `"?"`,
		"flatten(createArray(OPEN))":           `"?"`,
		"max(createArray(1, OPEN))":            `"?"`,
		"tryGet(createObject('a', 1), OPEN)":   `"?"`,
		"shallowMerge(createArray(OPEN))":      `"?"`,
		"split('a,b', createArray(OPEN))":      `"?"`,
		"union(createArray(OPEN), range(0,1))": `"?"`,

		"equals(createArray(OPEN, 1), createArray(0, 2))":                      "false",
		"equals(createArray(OPEN), createArray(OPEN))":                         `"?"`,
		"union(createArray(createArray(1, OPEN), createArray(2, OPEN)))":       `[[1, "?"], [2, "?"]]`,
		"union(createObject('a', OPEN), createObject('a', createObject()))":    `{"a": "?"}`,
		"union(createObject('a', OPEN), createObject('a', 1))":                 `{"a": 1}`,
		"intersection(createObject('a', OPEN), createObject('a', 1))":          `"?"`,
		"map(createArray(OPEN, 1), lambda('x', add(lambdaVariables('x'), 1)))": `["?", 2]`,
		"filter(range(0, 2), lambda('x', OPEN))":                               `"?"`,
		"sort(range(0, 2), lambda('a', 'b', OPEN))":                            `"?"`,
	} {
		wantValue(t, strings.ReplaceAll(expression, "OPEN", "parameters('open')"), want)
	}
}

func TestWhatAzureRefusesOrDoesNotPinDownIsUnknown(t *testing.T) {
	for _, expression := range []string{
		"div(1, 0)", "add(9223372036854775807, 1)", "add('1', 2)", "int('x')", "bool('maybe')", "not(1)", "if('true', 1, 2)",
		"substring('abc', 2, 5)", "range(0, 10001)", "json('{a')", "json('yes')", "toLower()", "toLower(1, 2)", "length(1)",
		"union(createArray(), createObject())", "createObject('a')", "format('{0', 1)", "format('{0,5}', 1)", "copyIndex()",
		"less('a-b', 'ab')", "length('😀')", "lambda('x', 1)", "lambdaVariables('x')", "nobody.knows(1)", "utcNow()",
		"toObject(range(0, 2), lambda('x', 'same'))", "sort(range(0, 2), lambda('a', 'b', false()))",
	} {
		wantValue(t, expression, `"?"`)
	}
}

// The compiler that the tests pin is older than these, so testdata/functions.txt cannot have them.
func TestIndexesFromTheEnd(t *testing.T) {
	wantValue(t, "indexFromEnd(range(1, 3), 1)", "3")
	wantValue(t, "indexFromEnd(range(1, 3), 4)", `"?"`)
	wantValue(t, "tryIndexFromEnd(range(1, 3), 4)", "null")
	wantValue(t, "tryIndexFromEnd(createArray(createObject('a', 7)), 1, 'a')", "7")
}

func TestEachWayToMakeMuchOfLittleMeetsTheLimit(t *testing.T) {
	repeated := func(step, start string) string {
		return fmt.Sprintf("reduce(range(0, 99), %s, lambda('a', 'b', %s))", start, strings.ReplaceAll(step, "@", "lambdaVariables('a')"))
	}
	tree := repeated("createObject('l', @, 'r', @)", "createObject()")
	for _, expression := range []string{
		repeated("concat(@, @)", "'x'"),
		repeated("concat(@, @)", "range(0, 1)"),
		repeated("flatten(createArray(@, @))", "range(0, 1)"),
		repeated("replace(@, 'x', 'xx')", "'x'"),
		repeated("base64(@)", "'x'"),
		repeated("join(range(0, 3), @)", "'x'"),
		"padLeft('x', 9000000000000000000)",
		"map(range(0, 9999), lambda('x', range(0, 9999)))",
		"union(range(0, 9999), range(0, 1))",
		tree,
		"string(" + tree + ")",
		"equals(" + tree + ", " + tree + ")",
		"length(union(" + tree + ", " + tree + "))",
	} {
		_, err := evaluate(t, expression)
		testkit.Contains(t, fmt.Sprint(expression, err), evaluated.TooManySteps)
	}
}

func FuzzEvaluate(f *testing.F) {
	for line := range strings.Lines(testkit.Read(f, "testdata/functions.txt")) {
		if expression, _, isCase := strings.Cut(line, " => "); isCase {
			f.Add(expression)
		}
	}
	f.Fuzz(func(t *testing.T, expression string) {
		if value, _ := evaluate(t, expression); value == nil {
			t.Errorf("%q has no value, not even an unknown one", expression)
		}
	})
}
