package cli_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

const (
	podHead  = "kind: Pod\nspec:\n  containers:\n  - name: app\n    image: app\n"
	tcpProbe = "    livenessProbe: &p\n      tcpSocket: {port: 80}\n"
)

// repeated returns a format n times, with the numbers from 1 to n, each beside the one before.
func repeated(n int, format string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(strings.NewReplacer("#", fmt.Sprint(i+1), "@", fmt.Sprint(i)).Replace(format))
	}
	return text.String()
}

// nested puts an expression n times in the place of the "_" of a call.
func nested(n int, call, innermost string) string {
	for range n {
		innermost = strings.Replace(call, "_", innermost, 1)
	}
	return innermost
}

func appWithPath(locals, expression string) string {
	return "locals {\n" + locals + "\n}\nresource \"azurerm_container_app\" \"a\" {\n template {\n container {\n name = \"web\"\n liveness_probe {\n" +
		"transport = \"HTTP\"\n port = 80\n path = " + expression + "\n }\n }\n }\n}\n"
}

func armWithPath(variables, expression string) string {
	return `{"$schema": "x", "variables": {` + variables + `"z": 0}, "resources": [{"type": "Microsoft.App/containerApps", "name": "a", "properties": {"template":
		{"containers": [{"name": "web", "probes": [{"type": "Liveness", "httpGet": {"port": 80, "path": "[` + expression + `]"}}]}]}}}]}`
}

// TestCostlyShapesAreReadOrRefused bounds what a run allocates in all, which unlike its time is the same on any machine.
func TestCostlyShapesAreReadOrRefused(t *testing.T) {
	const (
		read, steps = "Checked 1 probe", "limit of 1,000,000 steps"
		megabyte    = `big = join("", [for a in range(1000): "` + "%s" + `"])`
	)
	big := fmt.Sprintf(megabyte, strings.Repeat("0,", 500))
	for name, tt := range map[string]struct{ text, want string }{
		"an array of numbers":         {"[" + strings.Repeat("0,", 20_000_000) + "0]", "Found no probe"},
		"such an array in a pod":      {podHead + tcpProbe + "x: [" + strings.Repeat("0,", 5_000_000) + "]", "limit of 500,000 values"},
		"such an array in JSON":       {`{"kind": "Pod", "x": [` + strings.Repeat("0,", 5_000_000) + "0]}", "limit of 500,000 values"},
		"stanzas under long keys":     {"apiVersion: a.b/v1\nkind: A\nspec: " + nested(900, "{livenessProbe: {timeoutSeconds: 1}, "+strings.Repeat("k", 900)+": _}", "1"), read},
		"empty documents":             {strings.Repeat("---\n", 3_000_000) + podHead + tcpProbe, read},
		"lines of JSON":               {strings.Repeat("{}\n", 3_000_000), "limit of 200,000 documents"},
		"keys in a probe":             {podHead + tcpProbe + repeated(50_000, "      k#: 1\n"), "limit of 5,000 values"},
		"headers":                     {podHead + "    livenessProbe: {httpGet: {port: 1, httpHeaders: [" + repeated(50_000, "{name: Token-#, value: a},") + "]}}", "limit of 5,000 values"},
		"labels":                      {"metadata:\n  labels:\n" + repeated(100_000, "    k#: v\n") + podHead + tcpProbe, read},
		"a chain of merges":           {"x0: &m0 {a0: 1}\n" + repeated(490, "x#: &m# {<<: *m@, a#: 1}\n") + podHead + tcpProbe, read},
		"aliases of a long string":    {"x: &s " + strings.Repeat("a", 1<<20) + "\n" + podHead + "    livenessProbe: {exec: {command: [" + strings.Repeat("*s,", 1000) + "]}}", "limit of 16 MiB"},
		"aliases of a probe":          {podHead + tcpProbe + repeated(30_000, "  - {name: c#, image: x, livenessProbe: *p}\n"), "limit of 25,000 containers"},
		"variables that double":       {podHead + "    env:\n" + repeated(60, "    - {name: A#, value: $(A@)$(A@)}\n") + "    livenessProbe: {exec: {command: [echo, $(A60)]}}", read},
		"quotes inside quotes":        {podHead + `    livenessProbe: {exec: {command: [sh, -c, "a ` + strings.Repeat("$(a ", 50_000) + `"]}}`, read},
		"join of join":                {appWithPath("", nested(5, "join(_, range(100))", `"aaaaaaaaaa"`)), steps},
		"format of format":            {appWithPath("", nested(9, `format("`+strings.Repeat("%[1]s", 10)+`", _)`, `"aaaaaaaaaa"`)), steps},
		"jsonencode of jsonencode":    {appWithPath("", nested(40, "jsonencode(_)", `"a"`)), steps},
		"try of try":                  {appWithPath("", nested(60, `try(_, "/b")`, `"/a"`)), read},
		"a wide template":             {appWithPath(big, `"`+strings.Repeat("${local.big}", 5000)+`"`), steps},
		"a wide tuple":                {appWithPath(big, "jsonencode(["+strings.Repeat("local.big,", 5000)+"])"), steps},
		"many arguments":              {appWithPath("big = [for a in range(300): range(1000)]", "length(concat("+strings.Repeat("local.big,", 5000)+"))"), steps},
		"split into characters":       {appWithPath(big, `length(split("", local.big))`), steps},
		"a loop where none is needed": {"variable \"v\" {\n sensitive = " + nested(6, "[for a in ["+strings.Repeat("0,", 100)+"]: _]", "0") + "\n}\n" + appWithPath("", "var.v"), read},
		"a huge number in a template": {appWithPath("", `"/${1e10000000}"`), "about 1e308"},
		"a huge number from a string": {appWithPath("", `upper(tonumber("1e10000000"))`), "about 1e308"},
		"a tiny number":               {appWithPath("", `true ? 1e-10000000 : "a"`), "about 1e308"},
		"a chain of locals":           {appWithPath("l0 = \"/a\"\n"+repeated(5000, "l# = local.l@\n"), "local.l5000"), "1,000 levels deep"},
		"very many locals":            {appWithPath(repeated(300_000, "l# = 1\n"), `"/"`), "limit of 100,000 values"},
		"ARM's concat":                {armWithPath(`"big": "`+strings.Repeat("a", 1<<20)+`",`, "concat("+strings.Repeat("variables('big'),", 5000)+"'a')"), steps},
		"ARM's format":                {armWithPath("", nested(9, "format('"+strings.Repeat("{0}", 10)+"', _)", "'aaaaaaaaaa'")), steps},
	} {
		t.Run(name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			out := run(t, tt.text, "lint")
			runtime.ReadMemStats(&after)
			if !strings.Contains(out.Stdout+out.Stderr, tt.want) {
				t.Errorf("%q is missing from:\n%.500s%.500s", tt.want, out.Stdout, out.Stderr)
			}
			const mostAllocated = 1 << 30 // most of it is garbage at once
			testkit.Equal(t, fmt.Sprint(after.TotalAlloc-before.TotalAlloc, " bytes are within the bound"), true, after.TotalAlloc-before.TotalAlloc < mostAllocated)
		})
	}
}
