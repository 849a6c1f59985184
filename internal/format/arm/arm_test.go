package arm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/arm"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

var formats = []format.Format{documents.Format{Others: []format.Document{arm.Format{}}}}

const schema = `"$schema": "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#"`

// template returns an ARM template with some more members.
func template(members ...string) string {
	return "{\n" + schema + ",\n" + strings.Join(members, ",\n") + "\n}\n"
}

// app returns a resource whose container has a liveness probe with some fields.
func app(fields string) string {
	return `{"type": "Microsoft.App/containerApps", "name": "shop", "properties": {"template": {"containers": [
  {"name": "web", "probes": [{"type": "Liveness", ` + fields + `}]}
]}}}`
}

func resources(all ...string) string { return `"resources": [` + strings.Join(all, ", ") + `]` }

// appWithPath returns an app whose probe takes its path from an expression.
func appWithPath(expression string) string {
	return app(`"httpGet": {"port": 80, "path": "[` + expression + `]"}`)
}

func input(text string, varFiles ...*source.File) *pipeline.Input {
	in := pipeline.New(formats, pipelinetest.File("main.json", text))
	in.VarFiles = varFiles
	return in
}

// pathIn returns the path of the only liveness probe of an input, or "unknown".
func pathIn(t *testing.T, in *pipeline.Input) string {
	t.Helper()
	probe := pipelinetest.OnlyPod(t, in).Containers[0].Probes[engine.Liveness]
	if probe.Unknown(engine.FieldPath) {
		return "unknown"
	}
	return *probe.Actions[0].Path
}

// errorIn returns what keeps an input from being read.
func errorIn(t *testing.T, in *pipeline.Input) string {
	_, coverage := pipelinetest.Read(t, in)
	return fmt.Sprint(coverage.Unreadable)
}

const declarations = `"parameters": {
  "base": {"type": "string", "defaultValue": "/api"},
  "required": {"type": "string"},
  "token": {"type": "secureString", "defaultValue": "hunter2"},
  "login": {"$ref": "#/definitions/login", "defaultValue": {"password": "hunter2"}}
},
"definitions": {"login": {"type": "object", "properties": {"password": {"type": "securestring"}}}},
"variables": {
  "health": "[concat(parameters('base'), '/health')]",
  "paths": {"Live": "/live", "all": ["/a", "/b"]}
}`

func TestExpressionsAreWorkedOutOrUnknown(t *testing.T) {
	for expression, want := range map[string]string{
		"'/it''s'":                     "/it's",
		"parameters('base')":           "/api",
		"PARAMETERS('Base')":           "/api",
		"variables('health')":          "/api/health",
		"variables('paths').live":      "/live",
		"variables('paths')['all'][1]": "/b",
		"concat('/v', 2)":              "/v2",
		"concat(createArray('/a'), createArray('/b'))[1]": "/b",
		"format('/{1}/{0}', 'a', 2)":                      "/2/a",
		"toLower('/READY')":                               "/ready",
		"string(int('7'))":                                "7",
		"createObject('a', '/x', 'b', '/y').b":            "/y",
		"if(equals(1, 1), '/yes', '/no')":                 "/yes",
		"if(not(true()), '/yes', '/no')":                  "/no",
		"if(empty(''), '/yes', '/no')":                    "/yes",
		"if(empty(variables('paths')), '/yes', '/no')":    "/no",
		"if(false(), parameters('required'), '/no')":      "/no",
		"coalesce(null(), '/second')":                     "/second",
		"coalesce(tryGet(variables('paths'), 'x'), '/')":  "/",

		"parameters('required')":                       "unknown",
		"parameters('undeclared')":                     "unknown",
		"parameters('token')":                          "unknown",
		"parameters('login').password":                 "unknown",
		"concat('/', parameters('required'))":          "unknown",
		"concat('/', createArray())":                   "unknown",
		"coalesce(parameters('required'), '/')":        "unknown",
		"if(parameters('required'), '/yes', '/no')":    "unknown",
		"createObject(parameters('required'), '/x').a": "unknown",
		"variables('paths').absent":                    "unknown",
		"variables('paths').all[2]":                    "unknown",
		"reference('other').path":                      "unknown",
		"format('/{0:N2}', 1)":                         "unknown",
		"format('/{0}/{1}', 'a')":                      "unknown",
		"format('/{0}')":                               "unknown",
		"concat('/a'":                                  "unknown",
		"'/a' '/b'":                                    "unknown",
		"base":                                         "unknown",
		strings.Repeat("concat(", 2000) + "'/'" + strings.Repeat(")", 2000): "unknown",
	} {
		got := pathIn(t, input(template(declarations, resources(appWithPath(expression)))))
		testkit.Equal(t, fmt.Sprintf("%.60s", expression), want, got)
	}
}

func TestADoubledBracketIsText(t *testing.T) {
	testkit.Equal(t, "the path", "[a]", pathIn(t, input(template(resources(appWithPath("[a"))))))
}

func TestParameterFilesBeatDefaultsAndTheLastWins(t *testing.T) {
	text := template(declarations, resources(appWithPath("parameters('base')")))
	dev := pipelinetest.File("dev.json", `{"parameters": {"base": {"value": "/dev"}}} // for tests`)
	bare := pipelinetest.File("bare.json", `{"base": {"value": "/bare"}}`)
	vault := pipelinetest.File("vault.json", `{"parameters": {"base": {"reference": {"secretName": "a"}}}}`)
	terraform := pipelinetest.File("prod.tfvars", `base = "/terraform"`)

	testkit.Equal(t, "one file", "/dev", pathIn(t, input(text, dev)))
	testkit.Equal(t, "two files", "/bare", pathIn(t, input(text, dev, bare)))
	testkit.Equal(t, "a Key Vault reference", "unknown", pathIn(t, input(text, vault)))
	testkit.Equal(t, "Terraform's file", "/api", pathIn(t, input(text, terraform)))
	testkit.Contains(t, errorIn(t, input(text, pipelinetest.File("bad.json", "{\n  hunter2"))), "bad.json:2:3: invalid JSON]")
}

func TestANestedDeploymentHasItsOwnScopeOnlyIfItAsks(t *testing.T) {
	const (
		ownScope = `"expressionEvaluationOptions": {"scope": "Inner"}, `
		passed   = `"parameters": {"base": {"value": "[variables('health')]"}}, `
		inner    = `"parameters": {"base": {"defaultValue": "/inner"}, "optional": {"nullable": true}}, `
	)
	for name, tt := range map[string]struct{ outer, properties, expression, want string }{
		"the outer scope":          {properties: passed, expression: "parameters('base')", want: "/api"},
		"its own default":          {properties: ownScope, expression: "parameters('base')", want: "/inner"},
		"a value that is passed":   {properties: ownScope + passed, expression: "parameters('base')", want: "/api/health"},
		"no outer variable":        {properties: ownScope, expression: "variables('health')", want: "unknown"},
		"parameters as a whole":    {properties: ownScope + `"parameters": "[a()]", `, expression: "parameters('base')", want: "unknown"},
		"a nullable one, left out": {properties: ownScope, expression: "coalesce(parameters('optional'), '/none')", want: "/none"},
		"language version 2":       {outer: `, "languageVersion": "2.0"`, expression: "parameters('base')", want: "/inner"},
	} {
		nested := `"template": {` + inner + resources(appWithPath(tt.expression)) + `}`
		deployment := `{"type": "Microsoft.Resources/deployments", "properties": {` + tt.properties + nested + `}}`
		testkit.Equal(t, name, tt.want, pathIn(t, input(template(declarations+tt.outer, resources(deployment)))))
	}
}

func TestATemplateThatCannotBeEvaluatedIsAnError(t *testing.T) {
	loop := `"variables": {"a": "[variables('b')]", "b": "[variables('a')]"}`
	testkit.Contains(t, errorIn(t, input(template(loop, resources(appWithPath("variables('a')"))))), "is defined in terms of itself")

	huge := "'aaaaaaaaaa'"
	for range 9 {
		huge = "format('" + strings.Repeat("{0}", 10) + "', " + huge + ")"
	}
	testkit.Contains(t, errorIn(t, input(template(resources(appWithPath(huge))))), "limit of 1,000,000 steps")
	testkit.Contains(t, errorIn(t, input(template(`"resources": [}`))), "main.json:3:15: invalid JSON")
}

func TestWhichResourcesAreReadAndWhatTheyAreCalled(t *testing.T) {
	const containers = `"template": {"containers": [{"name": "web"}]}`
	resource := func(members string) string { return `{` + members + `, "properties": {` + containers + `}}` }
	const appType = `"type": "Microsoft.App/containerApps"`
	for _, tt := range []struct {
		text string
		want []string
	}{
		{template(resources(resource(`"type": "microsoft.app/JOBS", "name": "nightly"`))), []string{"ContainerAppJob/nightly"}},
		{template(resources(resource(appType + `, "existing": true`))), nil},
		{template(resources(resource(`"type": "Microsoft.Web/sites"`))), nil},
		{template(resources(resource(appType + `, "name": "[uniqueString('a')]"`))), []string{"ContainerApp/(unknown)"}},
		{template(`"resources": {"symbolic": ` + resource(appType) + `}`), []string{"ContainerApp/symbolic"}},

		// These are files of the az command.
		{`{"properties": {` + containers + `}}`, []string{"ContainerApp/main"}},
		{`{"properties": {"configuration": {"triggerType": "Manual"}, ` + containers + `}}`, []string{"ContainerAppJob/main"}},
		{`[` + resource(`"name": "a"`) + `, ` + resource(`"name": "b"`) + `]`, []string{"ContainerApp/a", "ContainerApp/b"}},

		// This is a JSON schema.
		{`{"type": "object", "properties": {"template": {"containers": {"type": "array"}}}}`, nil},
	} {
		pods, coverage := pipelinetest.Read(t, input(tt.text))
		testkit.Equal(t, tt.text, tt.want, pipelinetest.Workloads(pods))
		testkit.Equal(t, "errors", 0, len(coverage.Unreadable))
	}
}

func TestAProbeInAnotherResourceIsUnread(t *testing.T) {
	group := `{"type": "Microsoft.ContainerInstance/containerGroups", "containers": [{"livenessProbe": {"periodSeconds": 5}}]}`
	_, coverage := pipelinetest.Read(t, input(template(resources(group))))
	want := []string{"main.json:3 unsupported-resource: Microsoft.ContainerInstance/containerGroups"}
	testkit.Equal(t, "unread", want, pipelinetest.Unread(coverage.Unread))
}

func TestACopyLoopHidesTheProbesThatItMakes(t *testing.T) {
	text := template(resources(`{"type": "Microsoft.App/containerApps", "properties": {"template": {"containers": [
  {"name": "web", "copy": [{"name": "probes", "count": 2}]}
]}}}`))
	container := pipelinetest.OnlyPod(t, input(text)).Containers[0]
	testkit.Equal(t, "the probe", "?", pipelinetest.Written(container.Probes[engine.Readiness]))
	testkit.Equal(t, "what hides it", "the copy loop at main.json:4", container.UnknownBy(engine.Readiness))
}

func TestAnEditKeepsCommentsAndExpressions(t *testing.T) {
	const fields = `"httpGet": {"port": 80, "path": "[parameters('base')]"}, /* slow */ "timeoutSeconds": 1`
	text := template(declarations, resources(app(fields)))

	changed, _ := pipelinetest.Edit(t, input(text), pipelinetest.Set(t, "liveness.timeoutSeconds=5"))
	testkit.Equal(t, "a literal", strings.Replace(text, `"timeoutSeconds": 1`, `"timeoutSeconds": 5`, 1), changed["main.json"])

	changed, _ = pipelinetest.Edit(t, input(text), pipelinetest.Set(t, "readiness.from=liveness"))
	testkit.Equal(t, "uses of the parameter in probes", 2, strings.Count(changed["main.json"], `"[parameters('base')]"`))

	changed, findings := pipelinetest.Edit(t, input(text), pipelinetest.Set(t, "liveness.httpGet.path=/new"))
	testkit.Equal(t, "files changed", 0, len(changed))
	testkit.Contains(t, pipelinetest.Findings(findings), "error not-settable: path is set by parameters('base') at main.json:4")
}

func TestANewValueIsNotTakenForAnExpression(t *testing.T) {
	text := template(resources(app(`"httpGet": {"port": 80}`)))
	changed, _ := pipelinetest.Edit(t, input(text), pipelinetest.Set(t, `liveness.httpGet.httpHeaders=[{name: A, value: "[b]"}]`))
	testkit.Contains(t, changed["main.json"], `"[[b]"`)
}

func TestAnEditThatWouldLandInACommentIsRefused(t *testing.T) {
	text := template(resources(`{"type": "Microsoft.App/containerApps", "properties": {"template": {"containers": [{"probes": [{
  "type": "Liveness",
  "tcpSocket": {"port": 80} /* a comment
  on two lines */
}]}]}}}`))
	changed, findings := pipelinetest.Edit(t, input(text), pipelinetest.Set(t, "liveness.timeoutSeconds=5"))
	testkit.Equal(t, "the files that change", nil, changed)
	testkit.Contains(t, pipelinetest.Findings(findings), "a comment or a trailing comma is in the way")
}

// FuzzAnEditThatIsMadeIsComplete checks that a template which a patch has written can be read, and needs no second patch.
func FuzzAnEditThatIsMadeIsComplete(f *testing.F) {
	const loop = `"copy": {"name": "apps", "count": 2}, "name": "[string(copyIndex())]"`
	for change := range uint8(len(pipelinetest.FuzzedSettings)) {
		f.Add(template(declarations, resources(appWithPath("variables('health')"))), change)
		f.Add(template(resources(strings.Replace(app(`"tcpSocket": {"port": 80}`), `"name": "shop"`, loop, 1))), change)
		f.Add("// a comment\n"+template(resources(app(`"tcpSocket": {"port": "80",}, /* seconds */ "timeoutSeconds": 1`))), change)
		f.Add(testkit.Read(f, "testdata/multi-line-string.json"), change)
		f.Add("properties:\n  template:\n    containers:\n    - probes:\n      - {type: liveness, tcpSocket: {port: 80}}\n", change)
	}
	f.Fuzz(func(t *testing.T, text string, change uint8) {
		pipelinetest.CheckPatchIsComplete(t, formats, pipelinetest.Files{"main.json": text}, change)
	})
}
