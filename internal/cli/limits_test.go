package cli_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

const (
	podHead  = "kind: Pod\nspec:\n  containers:\n  - name: app\n    image: app\n"
	tcpProbe = "    livenessProbe: &p\n      tcpSocket: {port: 80}\n"
)

// What lint says of an input that it has read, and of one that takes too long to evaluate.
const (
	isRead       = "Checked 1 probe"
	tooManySteps = "limit of 1,000,000 steps"
)

// numbered returns a text n times. In it, "#" stands for the numbers from 1 to n, and "@" for the number before.
func numbered(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.NewReplacer("#", fmt.Sprint(i+1), "@", fmt.Sprint(i)).Replace(text))
	}
	return all.String()
}

// nested puts an expression n times in the place of the "_" of a call.
func nested(n int, call, innermost string) string {
	for range n {
		innermost = strings.Replace(call, "_", innermost, 1)
	}
	return innermost
}

// podWithHandler returns a Pod whose liveness probe has a handler in flow style.
func podWithHandler(handler string) string { return podHead + "    livenessProbe: {" + handler + "}" }

// appWithPath returns Terraform with some locals, and a probe whose path is an expression.
func appWithPath(locals, expression string) string {
	return `locals {
` + locals + `
}
resource "azurerm_container_app" "a" {
  template {
    container {
      name = "web"
      liveness_probe {
        transport = "HTTP"
        port      = 80
        path      = ` + expression + `
      }
    }
  }
}
`
}

// armWithPath returns an ARM template with some variables, and a probe whose path is an expression.
func armWithPath(variables, expression string) string {
	return `{
  "$schema": "x",
  "variables": {` + variables + `},
  "resources": [{"type": "Microsoft.App/containerApps", "name": "a", "properties": {"template": {"containers": [
    {"name": "web", "probes": [{"type": "Liveness", "httpGet": {"port": 80, "path": "[` + expression + `]"}}]}
  ]}}}]
}`
}

// costlyInput is a text, and a part of what lint says of it.
type costlyInput struct{ text, want string }

// checkCost bounds what each run allocates in all, which unlike its time is the same on any machine.
func checkCost(t *testing.T, inputs map[string]costlyInput) {
	const mostAllocated = 1 << 30 // most of it is garbage at once
	for name, input := range inputs {
		t.Run(name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			out := run(t, input.text, "lint")
			runtime.ReadMemStats(&after)

			if !strings.Contains(out.Stdout+out.Stderr, input.want) {
				t.Errorf("%q is missing from:\n%.500s%.500s", input.want, out.Stdout, out.Stderr)
			}
			if allocated := after.TotalAlloc - before.TotalAlloc; allocated >= mostAllocated {
				t.Errorf("the run allocated %d bytes", allocated)
			}
		})
	}
}

func TestCostlyDocumentsAreReadOrRefused(t *testing.T) {
	var (
		zeros          = strings.Repeat("0,", 5_000_000) + "0"
		emptyResources = `{"kind": 0, "planned_values": {"root_module": {"resources": [` + strings.Repeat("{},", 5_000_000) + "{}]}}}"
		deepStanzas    = nested(900, "{livenessProbe: {timeoutSeconds: 1}, "+strings.Repeat("k", 900)+": _}", "1")
		headers        = numbered(50_000, "{name: Token-#, value: a},")
		mergeChain     = "x0: &m0 {a0: 1}\n" + numbered(490, "x#: &m# {<<: *m@, a#: 1}\n")
		longString     = "x: &s " + strings.Repeat("a", 1<<20) + "\n"
		itsAliases     = strings.Repeat("*s,", 1000)
		containers     = numbered(30_000, "  - {name: c#, image: x, livenessProbe: *p}\n")
		doublingEnv    = "    env:\n" + numbered(60, "    - {name: A#, value: $(A@)$(A@)}\n")
	)
	checkCost(t, map[string]costlyInput{
		"an array of numbers":     {"[" + strings.Repeat("0,", 20_000_000) + "0]", "Found no probe"},
		"such an array in a pod":  {podHead + tcpProbe + "x: [" + zeros + "]", "limit of 500,000 values"},
		"such an array in JSON":   {`{"kind": "Pod", "x": [` + zeros + "]}", "limit of 500,000 values"},
		"such an array in a List": {`{"kind": "List", "items": [` + zeros + "]}", "limit of 1,000,000 values"},
		"empty items": {
			`{"kind": "List", "items": [` + strings.Repeat("{},", 5_000_000) + "{}]}",
			"limit of 1,000,000 values",
		},
		"empty resources in a plan": {emptyResources, "limit of 1,000,000 values"},
		"stanzas under long keys":   {"apiVersion: a.b/v1\nkind: A\nspec: " + deepStanzas, isRead},
		"empty documents":           {strings.Repeat("---\n", 3_000_000) + podHead + tcpProbe, isRead},
		"lines of JSON":             {strings.Repeat("{}\n", 3_000_000), "limit of 200,000 documents"},
		"keys in a probe":           {podHead + tcpProbe + numbered(50_000, "      k#: 1\n"), "limit of 5,000 values"},
		"headers":                   {podWithHandler("httpGet: {port: 1, httpHeaders: [" + headers + "]}"), "limit of 5,000 values"},
		"labels":                    {"metadata:\n  labels:\n" + numbered(100_000, "    k#: v\n") + podHead + tcpProbe, isRead},
		"a chain of merges":         {mergeChain + podHead + tcpProbe, isRead},
		"aliases of a long string":  {longString + podWithHandler("exec: {command: ["+itsAliases+"]}"), "limit of 16 MiB"},
		"aliases of a probe":        {podHead + tcpProbe + containers, "limit of 25,000 containers"},
		"variables that double":     {podHead + doublingEnv + "    livenessProbe: {exec: {command: [echo, $(A60)]}}", isRead},
		"quotes inside quotes":      {podWithHandler(`exec: {command: [sh, -c, "a ` + strings.Repeat("$(a ", 50_000) + `"]}`), isRead},
	})
}

func TestCostlyTerraformIsReadOrRefused(t *testing.T) {
	var (
		bigString     = `big = join("", [for a in range(1000): "` + strings.Repeat("0,", 500) + `"])`
		bigList       = "big = [for a in range(300): range(1000)]"
		bigManyTimes  = strings.Repeat("local.big,", 5000)
		tenfoldFormat = `format("` + strings.Repeat("%[1]s", 10) + `", _)`
		loops         = nested(6, "[for a in ["+strings.Repeat("0,", 100)+"]: _]", "0")
	)
	checkCost(t, map[string]costlyInput{
		"join of join":                {appWithPath("", nested(5, "join(_, range(100))", `"aaaaaaaaaa"`)), tooManySteps},
		"format of format":            {appWithPath("", nested(9, tenfoldFormat, `"aaaaaaaaaa"`)), tooManySteps},
		"jsonencode of jsonencode":    {appWithPath("", nested(40, "jsonencode(_)", `"a"`)), tooManySteps},
		"try of try":                  {appWithPath("", nested(60, `try(_, "/b")`, `"/a"`)), isRead},
		"a wide template":             {appWithPath(bigString, `"`+strings.Repeat("${local.big}", 5000)+`"`), tooManySteps},
		"a wide tuple":                {appWithPath(bigString, "jsonencode(["+bigManyTimes+"])"), tooManySteps},
		"many arguments":              {appWithPath(bigList, "length(concat("+bigManyTimes+"))"), tooManySteps},
		"split into characters":       {appWithPath(bigString, `length(split("", local.big))`), tooManySteps},
		"a loop where none is needed": {"variable \"v\" {\n sensitive = " + loops + "\n}\n" + appWithPath("", "var.v"), isRead},
		"a huge number in a template": {appWithPath("", `"/${1e10000000}"`), "about 1e308"},
		"a huge number from a string": {appWithPath("", `upper(tonumber("1e10000000"))`), "about 1e308"},
		"a tiny number":               {appWithPath("", `true ? 1e-10000000 : "a"`), "about 1e308"},
		"a chain of locals":           {appWithPath("l0 = \"/a\"\n"+numbered(5000, "l# = local.l@\n"), "local.l5000"), "1,000 levels deep"},
		"very many locals":            {appWithPath(numbered(300_000, "l# = 1\n"), `"/"`), "limit of 100,000 values"},
	})
}

func TestCostlyARMTemplatesAreRefused(t *testing.T) {
	bigVariable := `"big": "` + strings.Repeat("a", 1<<20) + `"`
	tenfoldFormat := "format('" + strings.Repeat("{0}", 10) + "', _)"
	checkCost(t, map[string]costlyInput{
		"concat": {armWithPath(bigVariable, "concat("+strings.Repeat("variables('big'),", 5000)+"'a')"), tooManySteps},
		"format": {armWithPath("", nested(9, tenfoldFormat, "'aaaaaaaaaa'")), tooManySteps},
	})
}
