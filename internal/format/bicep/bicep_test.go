//go:build unix

package bicep_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/arm"
	"github.com/probesmith/probesmith/internal/format/bicep"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

var formats = []format.Format{documents.Format{Others: []format.Document{arm.Format{}}}, bicep.Format{}}

// replay is a compiler that answers with what the real one made of the files in testdata. test/e2e runs the real one on them.
const replay = `
name=union
if grep -q moreProbes "$2"; then name=main; fi
if grep -q 'var base' "$2"; then name=prod; fi
cp "$COMPILED/$name.json.txt" "$5"`

// notRestored is the start of a compiler that has nothing of any registry.
const notRestored = `if grep -q br: "$2"; then echo "$2(17,15) : Error BCP190: not restored" >&2; exit 1; fi
`

// withoutCompiler hides any that is installed. It returns the path that az would give one.
func withoutCompiler(t *testing.T) string {
	t.Helper()
	t.Setenv("TOOLS", os.Getenv("PATH"))
	t.Setenv("PATH", t.TempDir())
	t.Setenv("AZURE_CONFIG_DIR", t.TempDir())
	return filepath.Join(os.Getenv("AZURE_CONFIG_DIR"), "bin", "bicep")
}

// install makes a shell script the compiler. It returns a function that gives, for each run so far, all that the script was shown.
func install(t *testing.T, script string) (runs func() []string) {
	t.Helper()
	program := withoutCompiler(t)
	kept := t.TempDir()
	t.Setenv("COMPILED", testkit.Root("internal", "format", "bicep", "testdata", "compiled"))
	testkit.Write(t, program, "#!/bin/sh\nPATH=$TOOLS\necho \"$@\" > arguments\ncp -R . "+kept+"/$$\n"+script)
	if err := os.Chmod(program, 0o755); err != nil {
		t.Fatal(err)
	}
	return func() (shown []string) {
		folders, _ := filepath.Glob(kept + "/*")
		for _, folder := range folders {
			shown = append(shown, fmt.Sprint(filesIn(t, folder)))
		}
		return shown
	}
}

func filesIn(t *testing.T, folder string) pipelinetest.Files {
	t.Helper()
	files := pipelinetest.Files{}
	err := fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = testkit.Read(t, filepath.Join(folder, path))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func testdata(parts ...string) string {
	return filepath.Join(testkit.Root("internal", "format", "bicep", "testdata"), filepath.Join(parts...))
}

func union(t *testing.T) string { return testkit.Read(t, testdata("union.bicep")) }

func probesOf(pods []*model.Pod) (lines []string) {
	for _, pod := range pods {
		for _, k := range engine.Kinds() {
			if probe := pod.Containers[0].Probes[k]; probe != nil {
				lines = append(lines, fmt.Sprintf("%s %s: %s", pod.Name, k, pipelinetest.Written(probe)))
			}
		}
	}
	return lines
}

func unreadIn(t *testing.T, in *pipeline.Input) []string {
	t.Helper()
	_, coverage := pipelinetest.Read(t, in)
	testkit.Equal(t, "errors", nil, coverage.Unreadable)
	return pipelinetest.Unread(coverage.Unread)
}

func TestAUnionOfConditionalsIsRead(t *testing.T) {
	install(t, replay)
	pods, _ := pipelinetest.Read(t, pipelinetest.Files{"union.bicep": union(t)}.Load(t, formats))
	testkit.Equal(t, "probes", []string{"web liveness: httpGet port=80 path=/live"}, probesOf(pods))
}

func TestAModuleIsReadThroughItsCallerAndEachFileIsCompiledOnce(t *testing.T) {
	runs := install(t, replay)
	files := filesIn(t, testdata("shop"))
	delete(files, "prod.bicepparam")
	files["network.bicep"] = "resource old 'Microsoft.App/containerApps@2024-03-01' existing = { name: 'a' }\n" +
		"// resource app 'Microsoft.App/containerApps@2024-03-01' = {}\n" +
		"module vault 'br/public:avm/res/key-vault/vault:0.5.1' = {}\n"
	pods, coverage := pipelinetest.Read(t, files.Load(t, formats))
	testkit.Equal(t, "probes", []string{
		"web-west liveness: httpGet port=8080 path=/live periodSeconds=5",
		"web-west readiness: httpGet port=80 periodSeconds=20 timeoutSeconds=300 ?httpGet.path",
		"workers.app startup: tcpSocket port=9000",
	}, probesOf(pods))
	testkit.Equal(t, "unread", 0, len(coverage.Unread))
	testkit.Equal(t, "files", 2, coverage.Checked().Files)
	testkit.Equal(t, "runs", 1, len(runs()))
}

func TestEachValueHasItsLine(t *testing.T) {
	install(t, replay)
	pods, _ := pipelinetest.Read(t, filesIn(t, testdata("shop")).Load(t, formats, "main.bicep"))
	web := pods[0].Containers[0]
	testkit.Equal(t, "the resource", "modules/app.bicep:6:1", pods[0].Position.String())
	testkit.Equal(t, "in a conditional", "modules/app.bicep:23:21", web.Position(engine.Liveness, "periodSeconds").String())
	testkit.Equal(t, "on a shared line", "modules/app.bicep:22:48", web.Position(engine.Liveness, "httpGet.port").String())
	testkit.Equal(t, "in the caller", "main.bicep:20:9", web.Position(engine.Readiness, "timeoutSeconds").String())
	testkit.Equal(t, "what is secure", "param token at main.bicep:4", web.UnknownBy(engine.Readiness))
	testkit.Contains(t, pods[1].Containers[0].SetAt(engine.Startup).Note, "param moreProbes at main.bicep:33")

	_, line := web.Quote(engine.Readiness, "timeoutSeconds", model.Value)
	testkit.Equal(t, "a line with a number", "        timeoutSeconds: 300", line.Before+line.Marked+line.After)
	_, line = web.Quote(engine.Readiness, "type", model.Value)
	testkit.Equal(t, "a line with a string", source.Excerpt{}, line)
}

func TestAParameterFileIsADeploymentOfItsTemplate(t *testing.T) {
	const want = "web.app readiness: httpGet port=80 periodSeconds=60 timeoutSeconds=300 ?httpGet.path"
	runs := install(t, replay)
	files := filesIn(t, testdata("shop"))
	files["test.bicepparam"] = files["prod.bicepparam"]

	pods, _ := pipelinetest.Read(t, files.Load(t, formats))
	testkit.Equal(t, "the apps of two files", 4, len(pods))
	testkit.Equal(t, "runs", 3, len(runs()))
	testkit.Equal(t, "in a walk", want, probesOf(pods)[1])
	testkit.Contains(t, fmt.Sprint(pods[0].Notes), "the parameters come from prod.bicepparam")
	if shown := fmt.Sprint(runs()); strings.Contains(shown, "readEnvironmentVariable") {
		t.Errorf("the compiler may read the environment: %s", shown)
	}

	pods, _ = pipelinetest.Read(t, files.Load(t, formats, "prod.bicepparam"))
	testkit.Equal(t, "named", want, probesOf(pods)[1])

	in := files.Load(t, formats)
	in.VarFiles = []*source.File{pipelinetest.File("prod.bicepparam", files["prod.bicepparam"])}
	pods, coverage := pipelinetest.Read(t, in)
	testkit.Equal(t, "the apps with --var-file", 2, len(pods))
	testkit.Equal(t, "with --var-file", want, probesOf(pods)[1])
	testkit.Equal(t, "unread", 0, len(coverage.Unread))
}

func TestAChangeIsRefusedWithThePropertyToChange(t *testing.T) {
	install(t, replay)
	in := pipelinetest.Files{"union.bicep": union(t)}.Load(t, formats)
	changed, findings := pipelinetest.Edit(t, in, pipelinetest.Set(t, "liveness.timeoutSeconds=5", "readiness.from=liveness"))
	testkit.Equal(t, "the files that change", nil, changed)
	testkit.Contains(t, pipelinetest.Findings(findings),
		"error not-settable: probesmith cannot edit Bicep / in resource app, "+
			"change properties.template.containers[name=web].probes[type=Liveness] "+
			"at union.bicep:11: timeoutSeconds 1 -> 5",
		"added, with httpGet, port 80, path /live, timeoutSeconds 5")
}

func TestWithoutTheCompilerBicepIsUnread(t *testing.T) {
	withoutCompiler(t)
	files := filesIn(t, testdata("shop"))
	files["plain.bicep"] = "resource job 'Microsoft.App/jobs@2024-03-01' = {}"
	files["network.bicep"] = "param name string"
	_, coverage := pipelinetest.Read(t, files.Load(t, formats))
	testkit.Equal(t, "a walk", []string{"main.bicep:21 bicep: Bicep", "plain.bicep bicep: Bicep"}, pipelinetest.Unread(coverage.Unread))
	testkit.Equal(t, "what blocks", []bool{true, false}, []bool{coverage.Unread[0].Blocks(), coverage.Unread[1].Blocks()})
	testkit.Contains(t, coverage.Unread[0].Cause.Hint, "az bicep install")

	testkit.Equal(t, "named", []string{"plain.bicep bicep: Bicep (named)"}, unreadIn(t, files.Load(t, formats, "plain.bicep")))
	testkit.Equal(t, "with no app", nil, unreadIn(t, files.Load(t, formats, "network.bicep")))

	in := files.Load(t, formats, "network.bicep")
	in.VarFiles = []*source.File{pipelinetest.File("prod.bicepparam", files["prod.bicepparam"])}
	_, coverage = pipelinetest.Read(t, in)
	testkit.Equal(t, "--var-file", "[prod.bicepparam: the Bicep compiler is not installed]", fmt.Sprint(coverage.Unreadable))
}

func TestTheCompilerIsShownOnlyTheRepository(t *testing.T) {
	runs := install(t, replay)
	outside := testkit.Write(t, filepath.Join(t.TempDir(), "outside.bicep"), "hunter2")
	files := pipelinetest.Files{
		"inside.txt": "a text of the repository",
		"bicepconfig.json": `{ // a comment
  "cacheRootDirectory": "/hunter2", "cloud": {"currentProfile": "hunter2"}, "extensions": {"local": "./hunter2.tgz"},
  "analyzers": {"core": {"enabled": true}}, "moduleAliases": {"br": {"ours": {"registry": "example.com"}}}}`,
		"main.bicep": union(t) + `
var inside = loadTextContent('inside.txt')
var linked = '${sys.loadTextContent('link.bicep')}'
var absolute = loadFileAsBase64('` + outside + `')
var computed = loadYamlContent(inside)
var hidden = '''loadJsonContent('link.bicep')'''
module m 'link.bicep' = {}`,
	}
	files.Enter(t)
	if err := os.Symlink(outside, "link.bicep"); err != nil {
		t.Fatal(err)
	}
	unread := unreadIn(t, pipeline.Load(formats, []string{"main.bicep"}, nil, pipeline.Scope{}))
	testkit.Equal(t, "unread", []string{"main.bicep:23 module: module m"}, unread)
	shown := runs()[0]
	testkit.Contains(t, shown, "--no-restore", "a text of the repository", `"ours":{"registry":"example.com"}`, `"enabled":false`)
	for _, hidden := range []string{"hunter2", outside, "loadTextContent('link", "loadFile", "loadYaml", "loadJson", "m 'link"} {
		if strings.Contains(shown, hidden) {
			t.Errorf("the compiler is shown %q in %s", hidden, shown)
		}
	}
}

func TestAModuleThatIsNotRestoredIsLeftOutAndListed(t *testing.T) {
	runs := install(t, notRestored+replay)
	pods, coverage := pipelinetest.Read(t, pipelinetest.Files{"main.bicep": union(t) + `module plain 'br:example.com/a:1' = {
  name: 'plain'
}
var probes = [{ tcpSocket: { port: 80 } }]
module probed 'br:example.com/a:1' = [for i in range(0, 2): { params: { a: probes, b: plain.outputs.b } }]
output url string = probed[0].outputs.url`}.Load(t, formats))
	testkit.Equal(t, "apps", []string{"ContainerApp/web"}, pipelinetest.Workloads(pods))
	want := []string{"main.bicep:17 module: module plain", "main.bicep:21 module-settings: module probed"}
	testkit.Equal(t, "unread", want, pipelinetest.Unread(coverage.Unread))
	seesNoOutput := func(shown string) bool { return !strings.Contains(shown, ".outputs") }
	testkit.Equal(t, "the runs that see an output", 1, len(slices.DeleteFunc(runs(), seesNoOutput)))
}

func TestImportedTypesThatAreNotRestoredHaveSecureStandIns(t *testing.T) {
	files := pipelinetest.Files{"main.bicep": union(t) + "import { a, b as c } from 'br:example.com/a:1'"}
	t.Run("types", func(t *testing.T) {
		runs := install(t, notRestored+replay)
		testkit.Equal(t, "unread", nil, unreadIn(t, files.Load(t, formats)))
		testkit.Contains(t, fmt.Sprint(runs()), "@secure()\ntype a = object\n@secure()\ntype c = object")
	})
	t.Run("variables", func(t *testing.T) {
		install(t, notRestored+`echo "$2(1,1) : Error BCP288: a type is used as a value" >&2; exit 1`)
		testkit.Equal(t, "unread", []string{"main.bicep:17 bicep: BCP190: not restored"}, unreadIn(t, files.Load(t, formats)))
	})
}

func TestAFailureIsUnreadWithItsPlaceAndItsCause(t *testing.T) {
	const secretInMessage = `echo "$2(1,1) : Error BCP104: The module has errors." >&2
echo "$2(3,9) : Error BCP033: Expected int and got \"'hunter2'\". [https://aka.ms/bicep]" >&2; exit 1`
	for script, want := range map[string]string{
		secretInMessage: `main.bicep:3 bicep: BCP033: Expected int and got "'…'".`,
		"echo 'You must install .NET' >&2; exit 150": "bicep has failed: You must install .NET",
		"exit 0":        "the Bicep compiler did not write",
		"exec sleep 60": "the Bicep compiler did not finish within the limit of 2s",
	} {
		t.Run(want, func(t *testing.T) {
			install(t, script)
			limited := []format.Format{bicep.Format{TimeLimit: 2 * time.Second}}
			testkit.Contains(t, fmt.Sprint(unreadIn(t, pipelinetest.Files{"main.bicep": union(t)}.Load(t, limited))), want)
		})
	}
}

func TestWhatIsNotCompiledIsListedIfItHasProbes(t *testing.T) {
	runs := install(t, replay)
	testkit.Equal(t, "unread", []string{
		"arm.bicepparam:2 bicep: Bicep",
		"group.bicep:2 bicep: Bicep",
		`import.bicep:17 bicep: "absent.bicep" is not a file`,
	}, unreadIn(t, pipelinetest.Files{
		"arm.bicepparam": "using 'br:example.com/a:1'\nparam probes = [{ httpGet: { port: 80 } }]",
		"group.bicep":    "resource g 'Microsoft.ContainerInstance/containerGroups@2023-05-01' = {\n  livenessProbe: {}\n}",
		"import.bicep":   union(t) + "import { a } from 'absent.bicep'",
	}.Load(t, formats)))
	testkit.Equal(t, "runs", 0, len(runs()))
}

func TestACycleOfModulesIsLeftToTheCompiler(t *testing.T) {
	runs := install(t, "exit 1")
	in := pipelinetest.Files{"a.bicep": union(t) + "module b 'b.bicep' = {}", "b.bicep": "module a 'a.bicep' = {}"}.Load(t, formats)
	testkit.Equal(t, "unread", 1, len(unreadIn(t, in)))
	testkit.Equal(t, "runs", 1, len(runs()))
}

func TestATemplateThatIsCalledAsAModuleIsNotReadAgain(t *testing.T) {
	install(t, replay)
	files := pipelinetest.Files{
		"main.bicep": "module app 'app.json' = {}",
		"app.json":   testkit.Read(t, testdata("compiled", "union.json.txt")),
	}
	pods, _ := pipelinetest.Read(t, files.Load(t, formats))
	testkit.Equal(t, "apps", 1, len(pods))
	testkit.Equal(t, "the file", "main.bicep", pods[0].Position.File)
}

func TestATemplateThatWasBuiltFromBicepIsNotReadAgain(t *testing.T) {
	install(t, replay)
	built := testkit.Read(t, testdata("compiled", "union.json.txt"))
	for _, tt := range []struct {
		name, text string
		pods       int
	}{
		{"main.json", built, 1},
		{"azuredeploy.json", built, 1},
		{"other.json", built, 2},
		{"main.json", strings.Replace(built, "_generator", "author", 1), 2},
	} {
		pods, _ := pipelinetest.Read(t, pipelinetest.Files{"main.bicep": union(t), tt.name: tt.text}.Load(t, formats))
		testkit.Equal(t, tt.name, tt.pods, len(pods))
	}

	withoutCompiler(t)
	pods, _ := pipelinetest.Read(t, pipelinetest.Files{"main.bicep": union(t), "main.json": built}.Load(t, formats))
	testkit.Equal(t, "with no compiler", 1, len(pods))
}
