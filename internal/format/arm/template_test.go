package arm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/format/arm"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

// appWith returns an app that has more members before its own, and whose name is an expression.
func appWith(members, name, probeFields string) string {
	return strings.Replace(app(probeFields), `"name": "shop"`, members+`, "name": "[`+name+`]"`, 1)
}

func deployment(members, parameters string, nested ...string) string {
	return `{"type": "Microsoft.Resources/deployments", ` + members + `, "properties": {
  "expressionEvaluationOptions": {"scope": "inner"}, "parameters": {` + parameters + `}, "template": {` + strings.Join(nested, ",") + `}}}`
}

// livenessOf returns a line for each app, with its name and its liveness probe.
func livenessOf(t *testing.T, text string, varFiles ...*source.File) (lines []string) {
	t.Helper()
	pods, coverage := pipelinetest.Read(t, input(text, varFiles...))
	testkit.Equal(t, "errors", nil, coverage.Unreadable)
	for _, pod := range pods {
		for _, c := range pod.Containers {
			lines = append(lines, pod.Name+": "+pipelinetest.Written(c.Probes[engine.Liveness]))
		}
	}
	return lines
}

const onPort80 = `"tcpSocket": {"port": 80}`

func TestAStringOfSeveralLinesIsReadAndMovesNoPlace(t *testing.T) {
	text := testkit.Read(t, "testdata/multi-line-string.json")
	for _, text := range []string{text, strings.ReplaceAll(text, "\n", "\r\n")} {
		container := pipelinetest.OnlyPod(t, input(text)).Containers[0]
		testkit.Equal(t, "the image", "xy", container.Image)
		testkit.Equal(t, "the probe", "tcpSocket port=80 periodSeconds=999", pipelinetest.Written(container.Probes[engine.Liveness]))
		want := pipelinetest.File("main.json", text).Position(strings.Index(text, `"periodSeconds"`))
		testkit.Equal(t, "the place", want, container.Position(engine.Liveness, "periodSeconds"))

		changed, _ := pipelinetest.Edit(t, input(text), pipelinetest.Set(t, "liveness.periodSeconds=9"))
		testkit.Equal(t, "an edit", strings.Replace(text, "999", "9", 1), changed["main.json"])
	}
	testkit.Contains(t, errorIn(t, input(template("// a \" is no string\n\"a\": \"b\nc\", ]"))), "main.json:5:5: invalid JSON")
}

func TestAWalkTakesAJSONCFileOnlyIfItIsATemplate(t *testing.T) {
	pods, coverage := pipelinetest.Read(t, pipelinetest.Files{
		"main.jsonc":   "/* " + strings.Repeat("A long licence. ", 400) + "*/\n" + template(resources(app(onPort80))),
		"worker.jsonc": "{ // another tool's\n\"containers\": [{\"image\": \"a\"} {}]}",
	}.Load(t, formats))
	testkit.Equal(t, "apps", []string{"ContainerApp/shop"}, pipelinetest.Workloads(pods))
	testkit.Equal(t, "errors", nil, coverage.Unreadable)
}

func TestCopyLoops(t *testing.T) {
	const ports = `"variables": {"copy": [{"name": "ports", "count": 2, "input": "[copyIndex('ports', 8080)]"}]}`
	const onOwnPort = `"tcpSocket": {"port": "[variables('ports')[copyIndex()]]"}`

	looped := appWith(`"copy": {"name": "apps", "count": "[length(variables('ports'))]"}`, "concat('a', copyIndex('apps', 1))", onOwnPort)
	want := []string{"a1: tcpSocket port=8080", "a2: tcpSocket port=8081"}
	testkit.Equal(t, "resources and variables", want, livenessOf(t, template(ports, resources(looped))))

	containers := `{"type": "Microsoft.App/jobs", "name": "j", "properties": {"template": {"copy": [{"name": "containers", "count": 2,
  "input": {"probes": [{"type": "Liveness", "tcpSocket": {"port": "[variables('ports')[copyIndex('containers')]]"}}]}}]}}}`
	want = []string{"j: tcpSocket port=8080", "j: tcpSocket port=8081"}
	testkit.Equal(t, "properties", want, livenessOf(t, template(ports, resources(containers))))

	inner := resources(appWith(`"tags": {}`, "string(parameters('n'))", onPort80))
	modules := deployment(`"copy": {"name": "m", "count": 2}`, `"n": {"value": "[copyIndex()]"}`, `"parameters": {"n": {}}`, inner)
	want = []string{"0: tcpSocket port=80", "1: tcpSocket port=80"}
	testkit.Equal(t, "deployments", want, livenessOf(t, template(resources(modules))))

	const openLoop = `"copy": {"name": "a", "count": "[parameters('required')]"}`
	open := template(declarations, resources(appWith(openLoop, "copyIndex()", onPort80)))
	pod := pipelinetest.OnlyPod(t, input(open))
	testkit.Equal(t, "notes",
		[]string{"this workload represents an unknown number of copies, from parameters('required') at main.json:5"}, pod.Notes)

	tooMany := template(resources(appWith(`"copy": {"name": "a", "count": 801}`, "'a'", onPort80)))
	testkit.Contains(t, errorIn(t, input(tooMany)), "main.json:3:", "must be from 0 to 800")
}

func TestTheInstancesOfALoopChangeAlikeOrNotAtAll(t *testing.T) {
	text := template(resources(appWith(`"copy": {"name": "a", "count": 2}`, "concat('a', copyIndex())", onPort80)))
	changed, _ := pipelinetest.Edit(t, input(text), pipelinetest.Set(t, "liveness.timeoutSeconds=5"))
	testkit.Equal(t, "timeouts written", 1, strings.Count(changed["main.json"], `"timeoutSeconds": 5`))

	in := input(text)
	in.Workloads = []string{"a0"}
	changed, findings := pipelinetest.Edit(t, in, pipelinetest.Set(t, "liveness.timeoutSeconds=5"))
	testkit.Equal(t, "the files that change", nil, changed)
	testkit.Contains(t, pipelinetest.Findings(findings), "a1 would need a different edit")
}

func TestAnAppThatIsSwitchedOffIsListedAndNotRead(t *testing.T) {
	for name, resource := range map[string]string{
		"a condition":  appWith(`"condition": "[empty(parameters('base'))]"`, "'a'", onPort80),
		"a count of 0": appWith(`"copy": {"name": "a", "count": 0}`, "'a'", onPort80),
		"a deployment": deployment(`"condition": false`, "", resources(app(onPort80))),
	} {
		pods, coverage := pipelinetest.Read(t, input(template(declarations, resources(resource))))
		testkit.Equal(t, name, 0, len(pods))
		testkit.Contains(t, fmt.Sprint(pipelinetest.Unread(coverage.Unread)), "[main.json:14 not-deployed: Microsoft.")
	}
	open := template(declarations, resources(appWith(`"condition": "[parameters('required')]"`, "'a'", onPort80)))
	want := []string{"whether this workload is deployed depends on parameters('required') at main.json:5"}
	testkit.Equal(t, "notes", want, pipelinetest.OnlyPod(t, input(open)).Notes)
}

func TestWhatADeploymentPasses(t *testing.T) {
	const inner = `"parameters": {"p": {"defaultValue": "/default"}}`
	for passed, want := range map[string]string{
		`{"value": null}`: "/default",
		`"[if(true(), createObject('value', '/a'), createObject('value', '/b'))]"`: "/a",
		`{"value": "[parameters('token')]"}`:                                       "unknown",
		`{"reference": {"secretName": "a"}}`:                                       "unknown",
	} {
		nested := deployment(`"name": "d"`, `"p": `+passed, inner, resources(appWithPath("parameters('p')")))
		testkit.Equal(t, passed, want, pathIn(t, input(template(declarations, resources(nested)))))
	}
}

func TestTheOutputOfADeploymentIsWorkedOutUnlessItIsSecure(t *testing.T) {
	paths := deployment(`"name": "paths"`, `"p": {"value": "/out"}`, `"parameters": {"p": {}}`, `"outputs": {
  "plain": {"type": "string", "value": "[parameters('p')]"}, "hidden": {"type": "securestring", "value": "hunter2"}}`)
	for expression, want := range map[string]string{
		"reference('paths').outputs.plain.value":  "/out",
		"reference('paths').outputs.hidden.value": "unknown",
		"reference('other').outputs.plain.value":  "unknown",
		"reference(resourceId('Microsoft.Resources/deployments', 'paths'), '2022-09-01').outputs.plain.value": "/out",
	} {
		testkit.Equal(t, expression, want, pathIn(t, input(template(resources(paths, appWithPath(expression))))))
	}
	symbolic := `"resources": {"m": ` + paths + `, "app": ` + appWithPath("reference('m').outputs.plain.value") + `}`
	testkit.Equal(t, "a symbolic name", "/out", pathIn(t, input(template(symbolic))))
}

func TestAUsersFunction(t *testing.T) {
	const functions = `"functions": [{"namespace": "my", "members": {
  "under": {"parameters": [{"name": "base"}], "output": {"value": "[concat('/x/', parameters('base'))]"}},
  "forever": {"parameters": [], "output": {"value": "[my.forever()]"}}}}]`
	testkit.Equal(t, "a call", "/x/y", pathIn(t, input(template(declarations, functions, resources(appWithPath("my.under('y')"))))))
	testkit.Contains(t, errorIn(t, input(template(functions, resources(appWithPath("my.forever()"))))), "limit of 4,000 levels")
}

func TestOnlyTheSecurePartsOfAValueAreHidden(t *testing.T) {
	const types = `"definitions": {"login": {"type": "object",
  "properties": {"user": {"type": "string"}, "key": {"type": "secureString"}}}},
"parameters": {
  "logins": {"type": "array", "items": {"$ref": "#/definitions/login"}, "defaultValue": [{"user": "/me", "KEY": "hunter2"}]},
  "byName": {"type": "object", "additionalProperties": {"type": "securestring"}, "defaultValue": {"a": "hunter2"}},
  "whole": {"type": "secureObject", "properties": {"a": {"type": "string"}}, "defaultValue": {"a": "hunter2"}}}`
	for expression, want := range map[string]string{
		"parameters('logins')[0].user": "/me",
		"parameters('logins')[0].key":  "unknown",
		"string(parameters('logins'))": "unknown",
		"parameters('byName').a":       "unknown",
		"parameters('whole').a":        "unknown",
	} {
		testkit.Equal(t, expression, want, pathIn(t, input(template(types, resources(appWithPath(expression))))))
	}
}

func TestAPlaceholderInAParameterFileIsUnknown(t *testing.T) {
	azd := pipelinetest.File("main.parameters.json", `{"parameters": {"base": {"value": "${BASE_PATH=/a}"}}}`)
	testkit.Equal(t, "the path", "unknown", pathIn(t, input(template(declarations, resources(appWithPath("parameters('base')"))), azd)))
}

func TestAParameterFileForOneTemplateLeavesOthersAlone(t *testing.T) {
	text := template(declarations, resources(appWithPath("parameters('base')")))
	parameters := []arm.Parameter{{Name: "base", Line: 7, Value: document.NewString("/given")}}

	pod := pipelinetest.OnlyPod(t, input(text, arm.ParameterFile("a.bicepparam", source.RealPath("main.json"), parameters)))
	testkit.Contains(t, pod.Containers[0].SetAt(engine.Liveness).Note, "parameters('base') at a.bicepparam:7")

	in := input(text, arm.ParameterFile("a.bicepparam", source.RealPath("other.json"), parameters))
	testkit.Equal(t, "the path", "/api", pathIn(t, in))
	testkit.Equal(t, "notes", []string{"a.bicepparam is for another template, and is not used here"}, pipelinetest.OnlyPod(t, in).Notes)
}

func TestALinkedTemplateIsUnread(t *testing.T) {
	linked := func(parameters string) string {
		return `{"type": "Microsoft.Resources/deployments", "properties": {"templateLink": {}, "parameters": {` + parameters + `}}}`
	}
	text := template(resources(linked(""), "\n"+linked(`"probes": {"value": [{`+onPort80+`}]}`)))
	_, coverage := pipelinetest.Read(t, input(text))
	want := []string{"main.json:3 module: Microsoft.Resources/deployments", "main.json:4 module-settings: Microsoft.Resources/deployments"}
	testkit.Equal(t, "unread", want, pipelinetest.Unread(coverage.Unread))

	const loading = `{"type": "Microsoft.Resources/deployments", "properties": {"template": "[variables('t')]"}}`
	for loaded, want := range map[string]int{resources(): 0, resources(app(onPort80)): 1} {
		_, coverage := pipelinetest.Read(t, input(template(`"variables": {"t": {`+loaded+`}}`, resources(loading))))
		testkit.Equal(t, loaded, want, len(coverage.Unread))
	}
}
