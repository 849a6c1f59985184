package computed_test

import (
	"fmt"
	"testing"

	"github.com/probesmith/probesmith/internal/syntax/computed"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/testkit"
)

func parse(t *testing.T, text string) *document.Node {
	t.Helper()
	n, err := document.ParseValue(text)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

const resource = `
metadata: {name: demo}
spec:
  port: 8080
  half: 0.5
  tls: {}
  nothing: null
  later: ${PORT}
  address: ${IP}:80
  pools: [{name: a, size: 1}, {name: b, size: 2}]`

func newScope(t *testing.T, compiler *computed.Compiler) *computed.Scope {
	t.Helper()
	return &computed.Scope{
		Object: parse(t, resource),
		Item:   document.ParsePath("spec.pools[1]"),
		Vars: map[string]computed.Var{
			"plain":  {Literal: parse(t, "[x]")},
			"next":   {Expression: compiler.Expression("spec.port + 1")},
			"circle": {Expression: compiler.Expression("vars.circle")},
		},
		Objects: func(kind string) []*document.Node { return []*document.Node{parse(t, "{kind: "+kind+"}")} },
		Labels:  map[string]string{"app": "web"},
	}
}

func TestAnExpressionIsFilledInOrFails(t *testing.T) {
	const fails = ""
	const list = "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]"
	bomb := fmt.Sprintf("%[1]s.map(a, %[1]s.map(b, %[1]s.map(c, %[1]s.map(d, %[1]s.map(e, %[1]s.map(f, %[1]s))))))", list)
	for source, want := range map[string]string{
		"spec.port / 2":                       "4040",
		"spec.?absent.?deep.orValue('x')":     `"x"`,
		"spec.?absent":                        "null",
		"has(spec.tls) && !has(spec.nothing)": "true",
		"'tls' in spec && size(item) == 2":    "true",
		"spec.half < 1.0":                     "true",
		"spec.pools.map(p, p.name)":           `["a","b"]`,
		"item":                                `{"name":"b","size":2}`,
		"status.?phase.orValue(labels.app)":   `"web"`,
		"[vars.next] + vars.plain":            `[8081,"x"]`,
		"objects.Gateway[0].kind":             `"Gateway"`,
		"atLeast('v2.53.0-py39', '2.9')":      "true",
		"cleanPath('//a/' + '/b')":            `"/a/b"`,
		"spec.address.split(':')[1]":          `"80"`,
		"{'c': 1, 'a': 2, 'd': 3, 'b': 4}":    `{"a":2,"b":4,"c":1,"d":3}`,
		"[1].map(spec, spec + 1)":             "[2]",
		"{1: 2}":                              fails,
		"spec.absent":                         fails,
		"spec.later == 'x'":                   fails,
		"atLeast('latest', '1.0')":            fails,
		"atLeast(spec.port, '1.0')":           fails,
		"vars.circle":                         fails,
		"vars.absent":                         fails,
		"spec.port +":                         fails,
		bomb:                                  fails,
	} {
		var compiler computed.Compiler
		root := document.NewMap(nil).Set("a", document.NewMap(nil).Set(computed.Key, document.NewString(source)).Node)
		template := compiler.Template(root.Node, func(document.Path) bool { return false })
		text, failed := template.Fill(template.Evaluate(newScope(t, &compiler)))
		testkit.Equal(t, source+" fails", want == fails, len(failed) == 1)
		if want != fails {
			testkit.Equal(t, source, `{"a":`+want+"}", string(text))
		}
	}
}

func TestOnlyAMapWithTheOneKeyIsAnExpression(t *testing.T) {
	var compiler computed.Compiler
	isData := func(path document.Path) bool { return path.String() == "labels" }
	template := compiler.Template(parse(t, "{a: [{cel: '1'}, {cel: '1', b: 2}], labels: {cel: '1'}}"), isData)
	text, _ := template.Fill(template.Evaluate(&computed.Scope{}))
	testkit.Equal(t, "the text", `{"a":[1,{"cel":"1","b":2}],"labels":{"cel":"1"}}`, string(text))
}

func TestCauseNamesTheFieldThatMakesTheDifference(t *testing.T) {
	for _, tt := range []struct{ source, inside, want string }{
		{"vars.next", "", "spec.port"},
		{"spec.?tls.hasValue() ? 'HTTPS' : 'HTTP'", "", "spec.tls"},
		{"spec.?port.orValue(8080)", "", ""},
		{"spec.pools.filter(p, p.name == 'a')[0].size", "", "spec.pools[0].size"},
		{"{'path': '/', 'port': spec.?port.orValue(1)}", "port", "spec.port"},
		{"{'path': '/', 'port': spec.?port.orValue(1)}", "path", ""},
	} {
		var compiler computed.Compiler
		part := computed.Part{Expression: compiler.Expression(tt.source), Inside: document.ParsePath(tt.inside)}
		testkit.Equal(t, tt.source, tt.want, newScope(t, &compiler).Cause(part).String())
	}
}

func TestItemsAreMapsOfTheObject(t *testing.T) {
	var compiler computed.Compiler
	scope := newScope(t, &compiler)
	items, _ := scope.Items(compiler.Expression("spec.pools.filter(p, p.size > 1)"))
	testkit.Equal(t, "the items", "[spec.pools[1]]", fmt.Sprint(items))
	for _, source := range []string{"spec.port", "[1]", "objects.Gateway"} {
		_, ok := scope.Items(compiler.Expression(source))
		testkit.Equal(t, source, false, ok)
	}
}

func TestCheckFindsWhatDoesNotExist(t *testing.T) {
	testkit.Equal(t, "a good expression", nil, computed.Check("atLeast(spec.version, '1.0')"))
	testkit.Contains(t, computed.Check("atMost(spec.version)").Error(), "undeclared reference to 'atMost'")
}
