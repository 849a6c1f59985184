package kustomize_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
)

const (
	timeout5 = "liveness.timeoutSeconds=5"
	onBase   = "resources: [../base]\n"
)

// edit applies settings to the container app. It returns the files that change, or the refusal.
func edit(t *testing.T, repository files, paths string, settings ...string) (changed files, refusal string) {
	t.Helper()
	changed, findings := pipelinetest.Edit(t, repository.Load(t, formats, strings.Fields(paths)...), pipelinetest.Set(t, settings...))
	if changed == nil {
		return nil, pipelinetest.Findings(findings)
	}
	return changed, ""
}

func mustEdit(t *testing.T, repository files, paths string, settings ...string) files {
	t.Helper()
	changed, refusal := edit(t, repository, paths, settings...)
	if changed == nil {
		t.Fatal(refusal)
	}
	return changed
}

func namesOf(changed files) string { return strings.Join(slices.Sorted(maps.Keys(changed)), " ") }

func replaced(text, old, with string) string { return strings.Replace(text, old, with, 1) }

// addedPatch is what an overlay gets for the container app.
func addedPatch(lines ...string) string {
	patch := replaced(patchOfApp(lines...), "        - name: app", "        - name: proxy\n        - name: app")
	return "patches:\n  - target:\n      kind: Deployment\n      name: web\n    patch: |-\n" + indented("      ", patch)
}

func TestAChangeGoesIntoTheFileThatSetsTheField(t *testing.T) {
	inline := onBase + "patches:\n- patch: |  # slow here\n" + indented("    ", slowPatch) + "namespace: prod\n"
	operations := "- op: replace\n  path: " + timeoutPointer + "\n  value: 9 # measured\n"
	repository := withBase(files{
		"plain/kustomization.yaml":   onBase,
		"plainer/kustomization.yaml": onBase + "nameSuffix: -b\n",
		"file/kustomization.yaml":    onBase + "patches: [{path: p.yaml}]\n",
		"file/p.yaml":                slowPatch,
		"inline/kustomization.yaml":  inline,
		"crlf/kustomization.yaml":    strings.ReplaceAll(inline, "\n", "\r\n"),
		"item/kustomization.yaml":    onBase + "patchesStrategicMerge:\n- |-\n" + indented("  ", slowPatch),
		"json/kustomization.yaml":    onBase + "patches: [{path: p.yaml, target: {name: web}}]\n",
		"json/p.yaml":                operations,
	})
	want := files{"base/web.yaml": replaced(deployment, "Seconds: 1", "Seconds: 5"), "json/p.yaml": replaced(operations, "9", "5")}
	for _, path := range []string{"file/p.yaml", "inline/kustomization.yaml", "crlf/kustomization.yaml", "item/kustomization.yaml"} {
		want[path] = replaced(repository[path], "Seconds: 9", "Seconds: 5")
	}
	testkit.Equal(t, "the files", want, mustEdit(t, repository, ".", timeout5))
}

func TestANewHandlerTakesThePlaceOfTheOldInEveryLayer(t *testing.T) {
	repository := withBase(files{
		"dev/kustomization.yaml":  onBase,
		"prod/kustomization.yaml": onBase + "patches: [{path: p.yaml}]\n",
		"prod/p.yaml":             patchOfApp("livenessProbe:", "  httpGet: {path: /prod}", "  periodSeconds: 3"),
	})
	testkit.Equal(t, "the files", files{
		"base/web.yaml": replaced(deployment, "httpGet: {port: 8080}", "grpc: {port: 8080}"),
		"prod/p.yaml":   patchOfApp("livenessProbe:", "  periodSeconds: 3"),
	}, mustEdit(t, repository, ".", "liveness.grpc={}"))
}

func TestABaseStaysUnlessAllThatShareItWantTheChange(t *testing.T) {
	repository := withBase(files{"dev/kustomization.yaml": onBase + "namePrefix: dev-\n", "prod/kustomization.yaml": onBase})
	want := files{"prod/kustomization.yaml": onBase + addedPatch("livenessProbe:", "  timeoutSeconds: 5")}
	testkit.Equal(t, "a base outside the paths", want, mustEdit(t, repository, "prod", timeout5))
	testkit.Equal(t, "an overlay that is not named", want, mustEdit(t, repository, "base prod", timeout5))
	testkit.Equal(t, "the base alone", "base/web.yaml", namesOf(mustEdit(t, repository, "base", timeout5)))

	in := repository.Load(t, formats)
	in.Workloads = []string{"web"}
	changed, _ := pipelinetest.Edit(t, in, pipelinetest.Set(t, timeout5))
	testkit.Equal(t, "an overlay that is not chosen", want, changed)

	in = pipeline.Load(formats, []string{"."}, nil, pipeline.Scope{Exclude: []string{"base/"}, ForEditing: true})
	changed, _ = pipelinetest.Edit(t, in, pipelinetest.Set(t, timeout5))
	testkit.Equal(t, "an excluded base", "dev/kustomization.yaml prod/kustomization.yaml", namesOf(changed))

	repository["dev/kustomization.yaml"] = "resources: [../base, absent.yaml]"
	testkit.Equal(t, "an overlay that does not build", want, mustEdit(t, repository, ".", timeout5))
}

func TestASecondRunUpdatesThePatchOfTheFirst(t *testing.T) {
	repository := withBase(files{"prod/kustomization.yaml": onBase + "namePrefix: prod-\n"})
	for _, run := range []struct {
		settings string
		want     []string
	}{
		{timeout5, []string{"livenessProbe:", "  timeoutSeconds: 5"}},
		{"liveness.timeoutSeconds=6", []string{"livenessProbe:", "  timeoutSeconds: 6"}},
		{"liveness.grpc={}", []string{"livenessProbe:", "  timeoutSeconds: 6", "  grpc:", "    port: 8080", "  httpGet: null"}},
		{"liveness.tcpSocket={}", []string{"livenessProbe:", "  timeoutSeconds: 6", "  tcpSocket:", "    port: 8080", "  httpGet: null"}},
		{"liveness.strategy=Remove", []string{"livenessProbe: null"}},
	} {
		maps.Copy(repository, mustEdit(t, repository, "prod", run.settings))
		testkit.Equal(t, run.settings, onBase+"namePrefix: prod-\n"+addedPatch(run.want...), repository["prod/kustomization.yaml"])
	}
}

func TestAnOverlaysOwnProbePatchTakesTheChange(t *testing.T) {
	operations := "- op: replace\n  path: " + timeoutPointer + "\n  value: 9\n"
	for patch, want := range map[string]string{
		slowPatch:  slowPatch + "            periodSeconds: 3\n",
		operations: "  value: 3\n",
	} {
		repository := withBase(files{
			"prod/kustomization.yaml": onBase + "patches: [{path: p.yaml, target: {name: web}}]",
			"prod/p.yaml":             patch,
		})
		changed := mustEdit(t, repository, "prod", "liveness.periodSeconds=3")
		testkit.Equal(t, "the files", "prod/p.yaml", namesOf(changed))
		testkit.Contains(t, changed["prod/p.yaml"], want)
	}
}

func TestACustomWorkloadGetsAJSONPatch(t *testing.T) {
	rollout := replaced(deployment, "apps/v1\nkind: Deployment", "argoproj.io/v1alpha1\nkind: Rollout")
	repository := withBase(files{"base/web.yaml": rollout, "prod/kustomization.yaml": onBase})
	changed := mustEdit(t, repository, "prod", timeout5)
	testkit.Contains(t, changed["prod/kustomization.yaml"], "- op: test", "path: "+timeoutPointer+"\n        value: 5\n")

	maps.Copy(repository, changed)
	want := replaced(repository["prod/kustomization.yaml"], "value: 5", "value: 6")
	testkit.Equal(t, "a second run", files{"prod/kustomization.yaml": want}, mustEdit(t, repository, "prod", "liveness.timeoutSeconds=6"))
}

func TestNamesakesInTwoNamespacesGetAPatchEach(t *testing.T) {
	repository := withBase(files{
		"a/kustomization.yaml":   onBase + "namespace: a",
		"b/kustomization.yaml":   onBase + "namespace: b",
		"all/kustomization.yaml": "resources: [../a, ../b]\n",
	})
	testkit.Contains(t, mustEdit(t, repository, "all", timeout5)["all/kustomization.yaml"], "namespace: a", "namespace: b")
}

func TestAnEditThatFailsItsProofGivesWayToAPatch(t *testing.T) {
	// In the base, the change would break this test.
	guarded := "patches:\n  - target: {kind: Deployment}\n    patch: |\n      - {op: test, path: " + timeoutPointer + ", value: 1}\n"
	changed := mustEdit(t, withBase(files{"prod/kustomization.yaml": onBase + guarded}), ".", timeout5)
	testkit.Equal(t, "the files", "prod/kustomization.yaml", namesOf(changed))
	testkit.Contains(t, changed["prod/kustomization.yaml"], guarded+"  - target:\n")

	// A replacement in the base has run by the time that the overlay's patches do.
	copying := files{"base/kustomization.yaml": "resources: [web.yaml]\nreplacements:" + copiedTimeout, "prod/kustomization.yaml": onBase}
	testkit.Equal(t, "the files", "prod/kustomization.yaml", namesOf(mustEdit(t, withBase(copying), ".", timeout5)))
}

func TestWhatNoEditCanDoIsRefused(t *testing.T) {
	const copyToAnnotation = `replacements:
  - source: {kind: Deployment, fieldPath: spec.template.spec.containers.1.livenessProbe.timeoutSeconds}
    targets: [{select: {kind: Deployment}, fieldPaths: [metadata.annotations.timeout], options: {create: true}}]`
	for line, want := range map[string]string{
		"replacements:" + copiedTimeout: "error not-settable: timeoutSeconds is copied from another field",
		copyToAnnotation:                "the build of prod/kustomization.yaml would differ in metadata.annotations.timeout",
	} {
		repository := withBase(files{"dev/kustomization.yaml": onBase, "prod/kustomization.yaml": onBase + line})
		_, refusal := edit(t, repository, ".", timeout5)
		testkit.Contains(t, refusal, want)
	}
}

func TestChangesToTheOutputAloneEditNoFile(t *testing.T) {
	in := withBase(files{"prod/kustomization.yaml": onBase + "replacements:" + copiedTimeout}).Load(t, formats)
	in.Goal = format.EditOutput
	changed, _ := pipelinetest.Edit(t, in, pipelinetest.Set(t, timeout5))
	testkit.Equal(t, "the files", files{}, changed)
}

func TestAnOverlayThatIsNotNamedMustStillBuild(t *testing.T) {
	const port = "/spec/template/spec/containers/1/livenessProbe/httpGet/port"
	repository := withBase(files{
		"prod/kustomization.yaml": onBase + "patches: [{path: p.yaml, target: {name: web}}]",
		"prod/p.yaml":             "- {op: replace, path: " + port + ", value: 80}",
		"odd/kustomization.yaml":  onBase + "patches: [{patch: '{kind: Job, metadata: {name: absent}}'}]",
	})
	testkit.Equal(t, "a timing", "base/web.yaml", namesOf(mustEdit(t, repository, "base", timeout5)))
	_, refusal := edit(t, repository, "base", "liveness.grpc={}")
	testkit.Contains(t, refusal, "prod/kustomization.yaml would become a kustomization that does not build")
}

func TestANamedOverlayIsBuiltThoughAnotherBuildsOnIt(t *testing.T) {
	repository := withBase(files{"prod/kustomization.yaml": onBase, "eu/kustomization.yaml": "resources: [../prod]\nnameSuffix: -eu\n"})
	pods, _ := pipelinetest.Read(t, repository.Load(t, formats, "base", "prod", "eu"))
	testkit.Equal(t, "workloads", []string{"Deployment/web-eu", "Deployment/web"}, pipelinetest.Workloads(pods))
	testkit.Equal(t, "files", "eu/kustomization.yaml prod/kustomization.yaml", namesOf(mustEdit(t, repository, "prod eu", timeout5)))
}

func TestAnObjectThatIsRenamedAfterThePatchesCanBeEdited(t *testing.T) {
	const prefixer = "{apiVersion: builtin, kind: PrefixSuffixTransformer, metadata: {name: a}, " +
		"prefix: a-, fieldSpecs: [{path: metadata/name}]}"
	const overlay = onBase + "transformers: [prefixer.yaml]\n"
	repository := withBase(files{"prod/kustomization.yaml": overlay, "prod/prefixer.yaml": prefixer})
	want := files{"prod/kustomization.yaml": overlay + addedPatch("livenessProbe:", "  timeoutSeconds: 5")}
	testkit.Equal(t, "files", want, mustEdit(t, repository, "prod", timeout5))
}

func TestABaseThatIsARepositoryOfItsOwnIsNotEditedForOneOverlay(t *testing.T) {
	repository := withBase(files{"prod/kustomization.yaml": onBase, "dev/kustomization.yaml": onBase})
	repository.Enter(t)
	if err := os.Rename(".git", "base/.git"); err != nil {
		t.Fatal(err)
	}
	for range 2 { // and then with no repository at all
		in := pipeline.Load(formats, []string{"base", "prod"}, nil, pipeline.Scope{})
		changed, _ := pipelinetest.Edit(t, in, pipelinetest.Set(t, timeout5))
		testkit.Equal(t, "files", "prod/kustomization.yaml", namesOf(changed))
		_ = os.RemoveAll("base/.git")
	}
}

func TestAnUnbuiltOverlayKeepsAComponentThatAnotherBuildHasTaken(t *testing.T) {
	repository := withBase(files{
		"slow/kustomization.yaml": "kind: Component\npatches: [{path: slow.yaml, target: {name: api}}]",
		"slow/slow.yaml":          jsonPatch,
		"dev/kustomization.yaml":  onBase + "components: [../slow]",
		"prod/kustomization.yaml": "resources: [api.yaml]\ncomponents: [../slow]\nhelmCharts: [{name: db}]",
		"prod/api.yaml":           replaced(deployment, "name: web", "name: api"),
	})
	_, refusal := edit(t, repository, ".", timeout5)
	testkit.Contains(t, refusal, "slow/kustomization.yaml applies here changes the same probe")
}

func TestChoosingAWorkloadDoesNotPassOverAPatchWithAnotherName(t *testing.T) {
	repository := withBase(files{
		"prod/kustomization.yaml": onBase + "helmCharts: [{name: db}]\npatches: [{path: slow.yaml, target: {kind: Deployment}}]",
		"prod/slow.yaml":          replaced(slowPatch, "name: web", "name: any"),
	})
	testkit.Equal(t, "files, for all workloads", "base/web.yaml prod/slow.yaml", namesOf(mustEdit(t, repository, ".", timeout5)))
	in := repository.Load(t, formats)
	in.Workloads = []string{"web"}
	_, findings := pipelinetest.Edit(t, in, pipelinetest.Set(t, timeout5))
	testkit.Contains(t, pipelinetest.Findings(findings), "changes the same probe")
}
