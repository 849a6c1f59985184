package tfconfig_test

import (
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/tfconfig"
	"github.com/probesmith/probesmith/internal/testkit"
)

// edit makes the values of a resource with some body what a YAML text says. It returns the new body, or "" if it cannot be edited.
func edit(t *testing.T, body, wanted string) string {
	t.Helper()
	const head, foot = "resource \"thing\" \"a\" {", "}\n"
	_, resource := read(t, head+body+foot)
	instance := resource.Instances()[0]
	before := instance.Values(everything)
	after, err := document.ParseValue(wanted)
	if err != nil {
		t.Fatal(err)
	}
	instance.Rewrite(before, after, instance.Origins().Diff(before, after))
	edited, change := resource.Edited(instance.Splices())
	if edited == nil {
		return ""
	}
	text := string(change.Text())
	return strings.TrimSuffix(strings.TrimPrefix(text, head), foot)
}

func TestAnEditChangesOnlyWhatDiffers(t *testing.T) {
	for name, tt := range map[string]struct{ before, values, after string }{
		"a value keeps its comment": {
			before: "\n  port = 80 # the server\n",
			values: "{port: 81}",
			after:  "\n  port = 81 # the server\n",
		},
		"a string is no template": {
			before: "\n  path = \"/\"\n",
			values: `{path: "/${a}"}`,
			after:  "\n  path = \"/$${a}\"\n",
		},
		"a heredoc keeps the line after it": {
			before: "\n  path = <<END\n/a\nEND\n  port = 1\n",
			values: "{path: /b, port: 1}",
			after:  "\n  path = \"/b\"\n  port = 1\n",
		},
		"a formatted resource stays so": {
			before: "\n  port = 80\n",
			values: "{port: 80, timeout: 5}",
			after:  "\n  port    = 80\n  timeout = 5\n",
		},
		"another is not formatted": {
			before: "\n\tport=80 # the server\n",
			values: "{port: 80, timeout: 5}",
			after:  "\n\tport=80 # the server\n\ttimeout = 5\n",
		},
		"line ends are kept": {
			before: "\r\n  probe {\r\n    port = 80\r\n  }\r\n",
			values: "{probe: [{port: 80, host: a}]}",
			after:  "\r\n  probe {\r\n    port = 80\r\n    host = \"a\"\r\n  }\r\n",
		},
		"an attribute goes with its line": {
			before: "\n  port = 80\n  host = \"a\" // old\n",
			values: "{port: 80}",
			after:  "\n  port = 80\n",
		},
		"a block goes with the blank line above it": {
			before: "\n  port = 80\n\n  probe {\n    port = 80\n  }\n",
			values: "{port: 80}",
			after:  "\n  port = 80\n",
		},
		"attributes come before blocks": {
			before: "\n  port = 80\n",
			values: "{probe: [{port: 1}], port: 80, host: a}",
			after:  "\n  port = 80\n  host = \"a\"\n\n  probe {\n    port = 1\n  }\n",
		},
		"one more block of a type": {
			before: "\n  probe {\n    port = 1\n  }\n",
			values: "{probe: [{port: 1}, {port: 2}]}",
			after:  "\n  probe {\n    port = 1\n  }\n\n  probe {\n    port = 2\n  }\n",
		},
		"an object on one line": {
			before: "\n  body = { a = 1, b = 2 }\n",
			values: "{body: {b: 2, c: {d: [3]}}}",
			after:  "\n  body = { b = 2, c = { d = [3] } }\n",
		},
		"an object whose last item goes": {
			before: "\n  body = { a = 1 }\n",
			values: "{body: {b: 2}}",
			after:  "\n  body = { b = 2, }\n",
		},
		"an object on several lines": {
			before: "\n  body = {\n    a = 1\n  }\n",
			values: "{body: {a: 1, b: [2]}}",
			after:  "\n  body = {\n    a = 1\n    b = [\n      2,\n    ]\n  }\n",
		},
		"a tuple gets the comma that it needs": {
			before: "\n  ports = [\n    1\n  ]\n",
			values: "{ports: [1, 2, 3]}",
			after:  "\n  ports = [\n    1,\n    2,\n    3,\n  ]\n",
		},
		"a block on one line has no room": {
			before: "\n  probe { port = 1 }\n",
			values: "{probe: [{port: 1, timeout: 5}]}",
		},
	} {
		testkit.Equal(t, name, tt.after, edit(t, tt.before, tt.values))
	}
}

func TestInstancesThatShareATextMustAgree(t *testing.T) {
	for second, agree := range map[int64]bool{81: true, 82: false} {
		_, resource := read(t, resourceWith("count = 2", "port = 80"))
		var splices []tfconfig.Splice
		for i, instance := range resource.Instances() {
			before := instance.Values(everything)
			after := document.NewMap(before).Set("port", document.NewInt([]int64{81, second}[i])).Node
			instance.Rewrite(before, after, instance.Origins().Diff(before, after))
			splices = append(splices, instance.Splices()...)
		}
		edited, _ := resource.Edited(splices)
		testkit.Equal(t, "the resource is edited", agree, edited != nil)
	}
}

func TestRenderBodyWritesListsAsBlocks(t *testing.T) {
	values, err := document.ParseValue("{header: [{name: A}, {name: B}], port: 80}")
	if err != nil {
		t.Fatal(err)
	}
	testkit.Equal(t, "the body", "port = 80\n\nheader {\nname = \"A\"\n}\n\nheader {\nname = \"B\"\n}\n", tfconfig.RenderBody(values))
}
