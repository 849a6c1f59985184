package tfconfig_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/syntax/tfconfig"
	"github.com/probesmith/probesmith/internal/testkit"
)

// files holds the text of each file, by its path.
type files map[string]string

// workspaceOf writes the files into a new working folder, and takes those that are named as inputs.
func workspaceOf(t *testing.T, all files, inputs []string, varFiles ...*source.File) *tfconfig.Workspace {
	t.Chdir(t.TempDir())
	for path, text := range all {
		testkit.Write(t, path, text)
	}
	var opened []*source.File
	for _, path := range inputs {
		opened = append(opened, &source.File{Name: path, Text: []byte(all[path])})
	}
	return tfconfig.NewWorkspace(tfconfig.Inputs{Files: opened, VarFiles: varFiles, MayEdit: func(string) bool { return true }})
}

// resourcesIn returns those of a module, which must have no error, and of the modules that it calls.
func resourcesIn(t *testing.T, module *tfconfig.Module) (resources []*tfconfig.Resource) {
	t.Helper()
	if err := errors.Join(module.Errors()...); err != nil {
		t.Fatal(err)
	}
	for _, block := range module.Contents().Blocks {
		if block.IsResource() {
			resources = append(resources, module.Resource(block))
		}
		if !block.IsCall() {
			continue
		}
		instances, _ := module.Call(block)
		for _, instance := range instances {
			resources = append(resources, resourcesIn(t, instance)...)
		}
	}
	return resources
}

// firstResource returns the first root's module, and its first resource.
func firstResource(t *testing.T, workspace *tfconfig.Workspace) (*tfconfig.Module, *tfconfig.Resource) {
	t.Helper()
	module := workspace.Roots[0].Module()
	return module, resourcesIn(t, module)[0]
}

// read is firstResource for a main.tf that stands alone.
func read(t *testing.T, text string) (*tfconfig.Module, *tfconfig.Resource) {
	t.Helper()
	return firstResource(t, workspaceOf(t, files{"main.tf": text}, []string{"main.tf"}))
}

func resourceWith(lines ...string) string {
	return "resource \"thing\" \"a\" {\n" + strings.Join(lines, "\n") + "\n}\n"
}

// show returns JSON with no spaces, in which a "?" stands for each unknown value.
func show(n *evaluated.Node) string {
	if n == nil {
		return "nil"
	}
	return strings.NewReplacer(" ", "", document.JSON(evaluated.Unknown()), "?").Replace(document.JSON(n))
}

func everything(_, _ string) bool { return true }

const declarations = `
variable "port" {
  default = 8080
}
variable "unset" {}
variable "token" {
  default   = "hunter2"
  sensitive = true
}
variable "short_lived" {
  default   = "hunter2"
  ephemeral = true
}
variable "probe" {
  type    = object({ path = optional(string, "/ready"), timeout = number })
  default = { timeout = "5", dropped = true }
}
variable "mistyped" {
  type    = number
  default = "many"
}
locals {
  base = "/api"
  path = "${local.base}/health"
  partial = { a = 1, b = other.thing.id }
}
`

func TestExpressionsAreWorkedOutAsFarAsPossible(t *testing.T) {
	for expression, want := range map[string]string{
		`-5`:                        `-5`,
		`1.5`:                       `1.5`,
		`null`:                      `null`,
		`var.port + 1`:              `8081`,
		`var.port > 80`:             `true`,
		`local.path`:                `"/api/health"`,
		`var.probe`:                 `{"path":"/ready","timeout":5}`,
		`[for p in [1, 2] : p * 2]`: `[2,4]`,
		`{ (local.base) = 1 }`:      `{"/api":1}`,
		`[10, 20][var.port - 8079]`: `20`,

		// One unknown part does not hide the rest.
		`[1, other.thing.id]`:      `[1,?]`,
		`{ a = 1, b = var.unset }`: `{"a":1,"b":?}`,

		`var.undeclared`:   `?`,
		`var.mistyped`:     `?`,
		`var.token`:        `?`,
		`"/?${var.token}"`: `?`,
		`var.short_lived`:  `?`,
		`file("main.tf")`:  `?`,
		`1 + "a"`:          `?`,

		// These functions differ from those of the library.
		`coalesce("", null, "a")`:               `"a"`,
		`length("héllo")`:                       `5`,
		`length({ a = 1, b = 2 })`:              `2`,
		`lookup({ a = 1 }, "a", 2)`:             `1`,
		`lookup({ a = 1 }, "b", null)`:          `null`,
		`lookup(tomap({ a = "x" }), "b", 2)`:    `"2"`,
		`lookup({ a = 1 }, "b")`:                `?`,
		`lookup(tomap({ a = 1 }), "a", {})`:     `?`,
		`lookup({ a = 1 }, null, 2)`:            `?`,
		`lookup([1], 0, 2)`:                     `?`,
		`try(var.probe.absent, 7)`:              `7`,
		`try(var.unset.port, 7)`:                `?`,
		`try(var.probe.absent)`:                 `?`,
		`format("/%s/%03d", "a", 7)`:            `"/a/007"`,
		`format("%99999999d", 7)`:               `?`,
		`format()`:                              `?`,
		`join("/", split(",", "a,b"))`:          `"a/b"`,
		`one([])`:                               `null`,
		`one([7])`:                              `7`,
		`one([7, 8])`:                           `?`,
		`replace("a-b", "-", "/")`:              `"a/b"`,
		`replace("a12", "/[0-9]+/", "")`:        `"a"`,
		`alltrue([true, null])`:                 `false`,
		`anytrue([false, true])`:                `true`,
		`try(local.partial, 7)`:                 `{"a":1,"b":?}`,
		`jsondecode("{\"a\": 1}").a`:            `1`,
		`coalesce(null, 7, var.unset)`:          `7`,
		`coalesce("", var.unset, 7)`:            `?`,
		`lookup({ a = 1 }, "a", var.unset)`:     `1`,
		`lookup({ a = 1 }, "b", var.unset)`:     `?`,
		`length(toset(["a", "${var.unset}a"]))`: `?`,
		`core::max(1, 2)`:                       `2`,
		`index(["a", "b"], "b")`:                `1`,
		`index([var.unset, "b"], "b")`:          `?`,
		`sum([1, "2"])`:                         `3`,
		`basename(dirname("a/b/c"))`:            `"b"`,
		`setproduct([1], [2, 3])`:               `[[1,2],[1,3]]`,
		`yamldecode("a: [010, yes, '1', ~]")`:   `{"a":[10,true,"1",null]}`,
		`yamldecode("[&a {b: 1}, {<<: *a}]")`:   `[{"b":1},{"b":1}]`,
		`try(yamldecode("a: ["), 7)`:            `?`,
	} {
		module, resource := read(t, resourceWith("a = "+expression)+declarations)
		testkit.Equal(t, expression, want, show(resource.Instances()[0].Attribute("a")))
		testkit.Equal(t, expression+" stops evaluation", false, module.Err() != nil)
	}
}

func TestAnOriginNamesWhatSetsAValueAndNeverQuotesIt(t *testing.T) {
	for expression, want := range map[string]string{
		`"/literal"`:                         "",
		`upper("hunter2")`:                   "the expression at main.tf:2",
		`var.port`:                           "var.port at main.tf:6",
		`var.token`:                          "the sensitive var.token at main.tf:9",
		`var.unset`:                          "var.unset, which has no default and is not set",
		`var.other`:                          "var.other, which the folder does not declare",
		`"${local.base}${var.port}${var.x}"`: "local.base at main.tf:26 and var.port at main.tf:6",
	} {
		_, resource := read(t, resourceWith("a = "+expression)+declarations)
		instance := resource.Instances()[0]
		testkit.Equal(t, expression, want, instance.Origins().ComputedIn(instance.Attribute("a")))
	}
}

func TestEvaluationStopsAtItsLimits(t *testing.T) {
	for text, want := range map[string]string{
		resourceWith("a = local.a") + "locals {\n  a = local.b\n  b = local.a\n}":              "local.a is defined in terms of itself",
		resourceWith("a = range(5000)"):                                                        "more than the 1,024 values",
		resourceWith("a = 1e400 + 1"):                                                          "about 1e308",
		resourceWith(`a = join(join(join("aaaaaaaaaa", range(999)), range(999)), range(999))`): "1,000,000 steps",
		resourceWith("a = setproduct(range(999), range(999), range(999))"):                     "1,000,000 steps",
		resourceWith("count = 1000", "a = ["+strings.Repeat("1,", 1000)+"]"):                   "1,000,000 values",
		resourceWith("count = 1001"):                                                           "1,000 instances",
		resourceWith(`dynamic "probe" {}`):                                                     "needs for_each and one content block",
	} {
		module, resource := read(t, text)
		for _, instance := range resource.Instances() {
			instance.Values(everything)
		}
		testkit.Contains(t, fmt.Sprint(module.Err()), "main.tf:", want)
	}
}

func TestCountAndForEachMakeInstances(t *testing.T) {
	for _, tt := range []struct{ repeat, name, want string }{
		{`count = 2`, `"web-${count.index}"`, `"web-0" "web-1"`},
		{`for_each = { a = 1, b = 2 }`, `"${each.key}${each.value}"`, `"a1" "b2"`},
		{`for_each = toset(["x"])`, `each.key`, `"x"`},

		{`count = 0`, `count.index`, ``},
		{`for_each = {}`, `each.key`, ``},
		{`count = "1"`, `count.index`, `0`},
		{`lifecycle { enabled = 1 > 2 }`, `1`, ``},
		{`lifecycle { enabled = var.unknown }`, `1`, `1`},

		// One instance stands in for an unknown number.
		{`count = var.unknown`, `count.index`, `?`},
		{`for_each = other.thing.all`, `each.key`, `?`},
	} {
		_, resource := read(t, resourceWith(tt.repeat, "name = "+tt.name))
		var names []string
		for _, instance := range resource.Instances() {
			names = append(names, show(instance.Attribute("name")))
		}
		testkit.Equal(t, tt.repeat, tt.want, strings.Join(names, " "))
	}
}

func TestBlocksBecomeListsAsInAPlan(t *testing.T) {
	dynamic := func(blockType string, lines ...string) string {
		return fmt.Sprintf("dynamic %q {\n%s\n}", blockType, strings.Join(lines, "\n"))
	}
	content := func(port string) string { return "content { port = " + port + " }" }
	for body, want := range map[string]string{
		"probe { port = 1 }\nprobe { port = 2 }":                                   `{"probe":[{"port":1},{"port":2}]}`,
		"probe { port = 1 }\n" + dynamic("probe", "for_each = [2]", content("2")):  `{"probe":[{"port":1},{"port":2}]}`,
		dynamic("probe", "for_each = [80, 81]", content("probe.value")):            `{"probe":[{"port":80},{"port":81}]}`,
		dynamic("probe", "for_each = [80]", "iterator = it", content("it.key")):    `{"probe":[{"port":0}]}`,
		dynamic("probe", "for_each = []", content("1")):                            `{"probe":[]}`,
		dynamic("probe", "for_each = var.unknown", content("1")):                   `{"probe":[?]}`,
		dynamic("container", "for_each = var.unknown", content("container.value")): `{"container":[{"port":?}]}`,
	} {
		_, resource := read(t, resourceWith(body))
		testkit.Equal(t, body, want, show(resource.Instances()[0].Values(everything)))
	}
}

func TestOnlyWhatIsWantedIsEvaluated(t *testing.T) {
	module, resource := read(t, resourceWith("tags = range(5000)", "probe { port = 1 }", "secret { value = 2 }"))
	wanted := func(blockType, name string) bool { return blockType == "probe" || name == "probe" }
	testkit.Equal(t, "the values", `{"probe":[{"port":1}]}`, show(resource.Instances()[0].Values(wanted)))
	testkit.Equal(t, "evaluation has stopped", false, module.Err() != nil)
}

func TestJSONLooksThroughItsEncoding(t *testing.T) {
	const locals = "locals {\n  body = jsonencode({ a = 1, b = other.thing.id })\n}\n"
	for line, want := range map[string]string{
		`body = { a = 1 }`: `{"a":1}`,
		`body = jsonencode({ a = 1, b = other.thing.id })`: `{"a":1,"b":?}`,
		`body = local.body`:   `{"a":1,"b":?}`,
		`body = local.absent`: `?`,
		`body = "{\"a\": 1}"`: `{"a":1}`,
		`body = "{\"a\": "`:   `?`,
		`other = "no body"`:   `nil`,
	} {
		_, resource := read(t, resourceWith(line)+locals)
		testkit.Equal(t, line, want, show(resource.Instances()[0].JSON("body")))
	}
}

func TestIgnoredChangesAreReadInBothForms(t *testing.T) {
	for value, want := range map[string]string{
		`[tags, template[0].container[0].image]`: "[tags template.0.container.0.image]",
		`["template[0].container"]`:              "[template.0.container]",
		`all`:                                    "[]",
	} {
		_, resource := read(t, resourceWith("lifecycle {", "ignore_changes = "+value, "}"))
		testkit.Equal(t, value, want, fmt.Sprint(resource.IgnoredChanges()))
	}
}

func TestALineThatMayHoldASecretIsNotQuoted(t *testing.T) {
	_, resource := read(t, resourceWith("  port = 80", `  value = "hunter2"`))
	instance := resource.Instances()[0]

	at, excerpt := instance.QuoteKey(instance.Attribute("port"))
	testkit.Equal(t, "the port's key", "main.tf:2:3 port", at.String()+" "+excerpt.Marked)
	at, excerpt = instance.QuoteValue(instance.Attribute("value"))
	testkit.Equal(t, "the secret's place", "main.tf:3:11", at.String())
	testkit.Equal(t, "the secret's line", source.Excerpt{}, excerpt)
}

func TestThePartsOfARootAgreeOnALargeLocal(t *testing.T) {
	text := strings.Repeat(resourceWith("a = local.squares[500]"), 70) + "locals {\n  squares = [for n in range(1000) : n * n]\n}\n"
	root := workspaceOf(t, files{"main.tf": text}, []string{"main.tf"}).Roots[0]
	testkit.Equal(t, "parts", 3, len(root.Sizes()))
	for i := range root.Sizes() {
		module, contents := root.Part(i)
		testkit.Equal(t, "the value", "250000", show(module.Resource(contents.Blocks[0]).Instances()[0].Attribute("a")))
	}
}
