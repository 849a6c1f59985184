package kustomize_test

import (
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

// fluxObject returns a Flux Kustomization with some more lines in its spec, from line 8 on.
func fluxObject(name, path string, lines ...string) string {
	text := "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata:\n  name: " + name + "\nspec:\n" +
		"  sourceRef: {kind: GitRepository, name: flux-system}\n  path: " + path + "\n"
	if lines == nil {
		return text
	}
	return text + indented("  ", strings.Join(lines, "\n"))
}

var slowInFlux = "patches:\n  - patch: |\n" + indented("      ", slowPatch)

func TestAFluxKustomizationIsBuiltAsItsControllerWould(t *testing.T) {
	repository := withBase(files{
		"base/kustomization.yaml": "resources: [web.yaml]\nnamespace: base\nimages: [{name: app, newName: shop}]",
		"slow/kustomization.yaml": "kind: Component\npatches: [{path: ../slow.yaml}]",
		"slow.yaml":               patchOfApp("livenessProbe: {periodSeconds: 30}"),
		"cluster/web.yaml": fluxObject("web", "./base", slowInFlux, "targetNamespace: prod", "namePrefix: a-", "nameSuffix: -z",
			"components: [../slow, ../absent]", "ignoreMissingComponents: true",
			"images: [{name: app, newTag: v2}, {name: envoy, newTag: v3}]"),
	})
	for _, path := range []string{".", "cluster/web.yaml"} {
		pods, coverage := pipelinetest.Read(t, repository.Load(t, formats, path))
		testkit.Equal(t, "workloads", []string{"Deployment/prod/a-web-z"}, pipelinetest.Workloads(pods))
		testkit.Equal(t, "unread", "", causesOf(coverage.Unread))
		testkit.Equal(t, "the image", "shop:v2", appIn(pods[0]).Image)
		testkit.Equal(t, "the timeout", "cluster/web.yaml:20:21", placeOf(pods[0], "timeoutSeconds"))
		testkit.Equal(t, "the period", "slow.yaml:10:27", placeOf(pods[0], "periodSeconds"))
	}
}

func TestABootstrappedClusterIsFollowedFromItsRoot(t *testing.T) {
	repository := withBase(files{
		"cluster/flux-system/kustomization.yaml": "resources: [sync.yaml]",
		"cluster/flux-system/sync.yaml":          fluxObject("flux-system", "./cluster"),
		"cluster/deep/apps.yaml":                 fluxObject("web", "base") + "---\n" + fluxObject("api", "../api"),
		"cluster/.sops.yaml":                     "creation_rules: []",
		"cluster/.hidden/notes.yaml":             "a: b",
		"api/deep/api.yml":                       replaced(deployment, "name: web", "name: api"),
	})
	pods, coverage := pipelinetest.Read(t, repository.Load(t, formats))
	testkit.Equal(t, "workloads", []string{"Deployment/web", "Deployment/api"}, pipelinetest.Workloads(pods))
	testkit.Equal(t, "builds", 3, coverage.Assemblies)
	testkit.Equal(t, "unread", "", causesOf(coverage.Unread))

	_ = os.Remove(".git")
	pods, _ = pipelinetest.Read(t, pipeline.Load(formats, []string{"."}, nil, pipeline.Scope{}))
	testkit.Equal(t, "with no git root", 2, len(pods))
}

func TestAFluxKustomizationOfAnotherRepositoryIsNotFollowed(t *testing.T) {
	source := func(name, url string) string {
		const head = "---\napiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\n"
		return head + "metadata: {name: " + name + "}\nspec: {url: " + url + "}\n"
	}
	fromOther := func(path string) string { return replaced(fluxObject("web", path), "flux-system", "other") }
	own := source("flux-system", "ssh://example.com/team/fleet.git")
	const notFollowed = "ks.yaml:1 release: Kustomization/web"
	for text, want := range map[string]string{
		fluxObject("web", "./absent"): notFollowed,
		fromOther("./"):               notFollowed,
		fromOther("./base"):           "",
		fromOther("./base") + own + source("other", "https://example.com/podinfo"):    notFollowed,
		fromOther("./base") + own + source("other", "https://example.com/team/fleet"): "",
		fluxObject("web", "./base", "patchesJson6902: [{}]"):                          "ks.yaml:1 kustomization: Kustomization/web",
		fluxObject("web", "./base", "components: [absent]"):                           "ks.yaml:1 kustomization: Kustomization/web",
	} {
		_, coverage := pipelinetest.Read(t, withBase(files{"ks.yaml": text}).Load(t, formats))
		testkit.Equal(t, text, want, strings.Join(pipelinetest.Unread(coverage.Unread), "\n"))
	}
}

func TestVariablesAreFilledInAsFarAsTheyAreKnown(t *testing.T) {
	const given, fromSecret = `substitute: {T: "7", EMPTY: ""}`, "substituteFrom: [{kind: Secret, name: a}]"
	for _, tt := range []struct{ postBuild, written, want, at string }{
		{given, "${T}", "timeoutSeconds=7", "ks.yaml:8:28"},
		{given + ", " + fromSecret, "${T:=3}", "timeoutSeconds=7", "ks.yaml:8:28"},
		{given, "1${T}", "timeoutSeconds=17", "base/web.yaml:17:13"},
		{given, "${OTHER:=3}", "timeoutSeconds=3", "base/web.yaml:17:13"},
		{given, "${EMPTY:-3}", "timeoutSeconds=3", "base/web.yaml:17:13"},
		{given, "${OTHER}", "?timeoutSeconds", "base/web.yaml:17:13"},
		{given, "$${T}", "?timeoutSeconds", "base/web.yaml:17:13"},
		{fromSecret, "${T:=3}", "?timeoutSeconds", "base/web.yaml:17:13"},
		{"substituteStrategy: Always", "${T:=3}", "timeoutSeconds=3", "base/web.yaml:17:13"},
		{"", "${T:=3}", "?timeoutSeconds", "base/web.yaml:17:13"},
	} {
		repository := withBase(files{
			"base/web.yaml": replaced(deployment, "Seconds: 1", "Seconds: "+tt.written),
			"ks.yaml":       fluxObject("web", "./base", "postBuild: {"+tt.postBuild+"}"),
		})
		pod := pipelinetest.OnlyPod(t, repository.Load(t, formats))
		testkit.Equal(t, tt.written, "httpGet port=8080 "+tt.want, pipelinetest.Written(appIn(pod).Probes[engine.Liveness]))
		testkit.Equal(t, tt.written, tt.at, placeOf(pod, "timeoutSeconds"))
		_, refusal := edit(t, repository, ".", timeout5)
		testkit.Contains(t, refusal, "error not-settable", "does not overwrite it")
	}
}

func TestSubstituteFromIsReadFromTheParentOrTheFolder(t *testing.T) {
	const sources = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {T: '7', S: '8'}\n---\n" +
		"apiVersion: v1\nkind: Secret\nmetadata: {name: keys}\nstringData: {S: '9'}\n"
	const settings, keys, absent = "{kind: ConfigMap, name: settings}", "{kind: Secret, name: keys}", "{kind: Secret, name: absent}"
	for _, tt := range []struct{ from, written, want, at string }{
		{settings + ", " + keys, "${T}", "timeoutSeconds=7", "prod/settings.yaml:4:8"},
		{settings + ", " + keys, "${S:=3}", "?timeoutSeconds", "base/web.yaml:17:13"},
		{settings + ", " + keys, "${OTHER:=3}", "timeoutSeconds=3", "base/web.yaml:17:13"},
		{keys + ", " + settings, "${S}", "timeoutSeconds=8", "prod/settings.yaml:4:16"},
		{absent + ", " + settings, "${T}", "timeoutSeconds=7", "prod/settings.yaml:4:8"},
		{settings + ", " + absent, "${T}", "?timeoutSeconds", "base/web.yaml:17:13"},
	} {
		for _, parent := range []files{{}, {"prod/kustomization.yaml": "resources: [ks.yaml, settings.yaml]"}} {
			repository := withBase(files{
				"base/web.yaml":      replaced(deployment, "Seconds: 1", "Seconds: "+tt.written),
				"prod/ks.yaml":       fluxObject("web", "./base", "postBuild: {substituteFrom: ["+tt.from+"]}"),
				"prod/settings.yaml": sources,
			})
			maps.Copy(repository, parent)
			pod := pipelinetest.OnlyPod(t, repository.Load(t, formats))
			what := tt.written + " from " + tt.from
			testkit.Equal(t, what, "httpGet port=8080 "+tt.want, pipelinetest.Written(appIn(pod).Probes[engine.Liveness]))
			testkit.Equal(t, what, tt.at, placeOf(pod, "timeoutSeconds"))
			testkit.Equal(t, what, "base/web.yaml", namesOf(mustEdit(t, repository, ".", "liveness.periodSeconds=30")))
		}
	}
}

func TestTwoDollarsBecomeOne(t *testing.T) {
	repository := withBase(files{
		"base/web.yaml": replaced(deployment, "httpGet: {port: 8080}", "exec: {command: [check, $$PORT]}"),
		"ks.yaml":       fluxObject("web", "./base", "postBuild: {substitute: {A: b}}"),
	})
	pod := pipelinetest.OnlyPod(t, repository.Load(t, formats))
	testkit.Equal(t, "the probe", "exec check $PORT timeoutSeconds=1", pipelinetest.Written(appIn(pod).Probes[engine.Liveness]))
}

func TestWhatSourceignoreListsIsNotBuilt(t *testing.T) {
	repository := files{
		".sourceignore":           "notes.yaml\n",
		"ks.yaml":                 fluxObject("web", "./apps", "namePrefix: a-"),
		"apps/web.yaml":           deployment,
		"apps/notes.yaml":         "a: b",
		"apps/cloudbuild.yaml":    "a: b",
		"apps/deep/.sourceignore": "/old/\r\n",
		"apps/deep/old/a.yaml":    "a: b",
	}
	testkit.Equal(t, "the workload", "a-web", pipelinetest.OnlyPod(t, repository.Load(t, formats)).Name)
}

func TestAnArtifactThatCopiesFoldersIsFollowed(t *testing.T) {
	const generator = `apiVersion: source.extensions.fluxcd.io/v1beta1
kind: ArtifactGenerator
metadata: {name: all}
spec:
  sources: [{alias: repo, kind: GitRepository, name: flux-system}]
  artifacts:
    - name: apps
      copy:
        - {from: "@repo/apps/base/**", to: "@artifact/base/"}
        - `
	flux := replaced(fluxObject("web", "./prod", "namePrefix: a-"), "GitRepository, name: flux-system", "ExternalArtifact, name: apps")
	for operation, want := range map[string]string{
		`{from: "@repo/apps/prod/**", to: "@artifact/prod/"}`:               "a-web",
		`{from: "@repo/apps/dev/**", to: "@artifact/prod/"}`:                "web",
		`{from: "@repo/apps/prod/**", to: "@artifact/prod/", exclude: [a]}`: "web",
		`{from: "@repo/apps/dev/**", to: "@artifact/dev/"}`:                 "web",
	} {
		repository := files{
			"generator.yaml":               generator + operation,
			"ks.yaml":                      flux,
			"apps/prod/kustomization.yaml": onBase,
			"apps/base/kustomization.yaml": "resources: [web.yaml]",
			"apps/base/web.yaml":           deployment,
		}
		testkit.Equal(t, operation, want, pipelinetest.OnlyPod(t, repository.Load(t, formats)).Name)
	}
}

func TestAnObjectThatIsNamedByAVariableCanBeEdited(t *testing.T) {
	named := strings.NewReplacer("{name: web}", "{name: '${APP}'}", "name: proxy", "name: ${APP}-proxy").Replace(deployment)
	repository := withBase(files{"base/web.yaml": named, "ks.yaml": fluxObject("web", "./base", "postBuild: {substitute: {APP: shop}}")})
	want := files{"base/web.yaml": replaced(named, "Seconds: 1", "Seconds: 5")}
	testkit.Equal(t, "in place", want, mustEdit(t, repository, ".", timeout5))
	testkit.Equal(t, "in a patch", "ks.yaml", namesOf(mustEdit(t, repository, "ks.yaml", timeout5)))
}

func TestANewTextComesOutOfFluxAsItIsMeant(t *testing.T) {
	const substitutes = "postBuild: {substitute: {HOST: db}}"
	copyLiveness := []string{"startup.strategy=AddIfMissing", "startup.from=liveness"}
	setCommand := func(command string) []string { return []string{`liveness.exec.command=[sh, -c, "` + command + `"]`} }
	for name, tt := range map[string]struct {
		command, postBuild string
		settings           []string
		// want is how the new command is written, and count how often the file then has that.
		want  string
		count int
	}{
		"a new command":             {"check", substitutes, setCommand("check ${USER}"), "check $${USER}", 1},
		"the name of a variable":    {"check", substitutes, setCommand("check ${HOST:-a}"), "check $${HOST:-a}", 1},
		"two dollars":               {"check", substitutes, setCommand("kill -0 $$ $PID $${A}"), "kill -0 $$$$ $PID $$$${A}", 1},
		"in the place of an escape": {"check $${USER}", substitutes, setCommand("test ${NAME}"), "test $${NAME}", 1},
		"a copy of an escape":       {"check ${HOST} $${USER}", substitutes, copyLiveness, "check ${HOST} $${USER}", 2},
		"a copy of a variable":      {"check ${SECRET}", substitutes, copyLiveness, "check ${SECRET}", 2},
		"no substitution":           {"check", "prune: true", setCommand("check ${USER}"), "check ${USER}", 1},
	} {
		repository := withBase(files{
			"base/web.yaml": replaced(deployment, "httpGet: {port: 8080}", `exec: {command: [sh, -c, "`+tt.command+`"]}`),
			"ks.yaml":       fluxObject("web", "./base", tt.postBuild),
		})
		changed := mustEdit(t, repository, ".", tt.settings...)
		testkit.Equal(t, name, tt.count, strings.Count(changed["base/web.yaml"], tt.want))
	}
}

func TestATextThatMayBeMeantAsAVariableIsRefused(t *testing.T) {
	repository := withBase(files{
		"base/web.yaml": replaced(deployment, "image: app", "image: app:${TAG}"),
		"ks.yaml":       fluxObject("web", "./base", "postBuild: {substituteFrom: [{kind: Secret, name: keys}]}"),
	})
	_, refusal := edit(t, repository, ".", `liveness.exec.command=[sh, -c, "check ${TAG}"]`)
	testkit.Contains(t, refusal, "error not-settable", "may or may not be meant as a variable")
}

func TestAPatchThatAParentWouldSubstituteInAgainIsRefused(t *testing.T) {
	const substitutes = "postBuild: {substitute: {HOST: db}}"
	repository := withBase(files{
		"prod/root.yaml":     fluxObject("root", "./prod/apps", substitutes),
		"prod/apps/web.yaml": fluxObject("web", "./base", substitutes),
	})
	_, refusal := edit(t, repository, "prod", `liveness.exec.command=[sh, -c, "check ${USER}"]`)
	testkit.Contains(t, refusal, "Kustomization/web would take a ${...} in the new text for a variable")
}

func TestAChangeForOneClusterGoesIntoItsFluxKustomization(t *testing.T) {
	for name, parent := range map[string]files{
		"as it is written": {},
		"out of a build":   {"prod/kustomization.yaml": "resources: [web.yaml]"},
	} {
		repository := withBase(files{
			"prod/web.yaml": fluxObject("web", "./base"),
			"dev/web.yaml":  fluxObject("web", "./base", "namePrefix: a-"),
		})
		maps.Copy(repository, parent)
		testkit.Equal(t, name+", for both", "base/web.yaml", namesOf(mustEdit(t, repository, ".", timeout5)))
		for _, seconds := range []string{"5", "6"} {
			changed := mustEdit(t, repository, "prod base", "liveness.timeoutSeconds="+seconds)
			want := fluxObject("web", "./base", addedPatch("livenessProbe:", "  timeoutSeconds: "+seconds))
			testkit.Equal(t, name, files{"prod/web.yaml": want}, changed)
			maps.Copy(repository, changed)
		}
	}
}

func TestAParentsPatchOfItsChildrenIsFollowed(t *testing.T) {
	ofChildren := "patches:\n  - target: {kind: Kustomization}\n    patch: |\n" +
		indented("      ", "kind: Kustomization\nmetadata: {name: any}\nspec:\n"+indented("  ", slowInFlux))
	repository := withBase(files{
		"root.yaml":     fluxObject("root", "./apps", ofChildren),
		"apps/web.yaml": fluxObject("web", "./base"),
	})
	pod := pipelinetest.OnlyPod(t, repository.Load(t, formats))
	testkit.Equal(t, "the timeout", "root.yaml:26:29", placeOf(pod, "timeoutSeconds"))
	want := files{"root.yaml": replaced(repository["root.yaml"], "Seconds: 9", "Seconds: 5")}
	testkit.Equal(t, "the files", want, mustEdit(t, repository, ".", timeout5))

	_, refusal := edit(t, repository, "root.yaml", "liveness.strategy=Remove")
	testkit.Equal(t, "the refusal", "", refusal)
}

func TestTheValuesOfAReleaseAreEditedWhereTheyAreSet(t *testing.T) {
	const release = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web}
spec:
  values:
    livenessProbe:
      timeoutSeconds: 1
`
	repository := withBase(files{"base/web.yaml": release, "prod/kustomization.yaml": onBase})
	testkit.Equal(t, "in place", files{"base/web.yaml": replaced(release, ": 1", ": 5")}, mustEdit(t, repository, ".", timeout5))
	testkit.Contains(t, mustEdit(t, repository, "prod", timeout5)["prod/kustomization.yaml"], "values:\n          livenessProbe:\n")
}

func TestAPatchThatAnUnnamedParentWouldReplaceIsRefused(t *testing.T) {
	const replacing = `patches: [{target: {name: web}, patch: '[{"op": "add", "path": "/spec/patches", "value": []}]'}]`
	repository := withBase(files{"root.yaml": fluxObject("root", "./apps"), "apps/web.yaml": fluxObject("web", "./base")})
	testkit.Equal(t, "the files", "apps/web.yaml", namesOf(mustEdit(t, repository, "apps", timeout5)))

	repository["root.yaml"] = fluxObject("root", "./apps", replacing)
	_, refusal := edit(t, repository, "apps", timeout5)
	testkit.Contains(t, refusal, "the build of Kustomization/root replaces the patches of Kustomization/web")
}

func TestTwoClustersWithTheSameFluxKustomizationBothGetThePatch(t *testing.T) {
	repository := withBase(files{"clusters/a/web.yaml": fluxObject("web", "./base"), "clusters/b/web.yaml": fluxObject("web", "./base")})
	testkit.Equal(t, "the files", "clusters/a/web.yaml clusters/b/web.yaml", namesOf(mustEdit(t, repository, "clusters", timeout5)))
}

func TestAPatchKeepsTheNullsInValues(t *testing.T) {
	const release = `apiVersion: example.com/v1
kind: Release
metadata: {name: web}
spec:
  values:
    resources:
    livenessProbe: {timeoutSeconds: 1}
`
	changed := mustEdit(t, withBase(files{"base/web.yaml": release, "prod/kustomization.yaml": onBase}), "prod", timeout5)
	testkit.Contains(t, changed["prod/kustomization.yaml"], "op: add")
}

// withSchema has an overlay with a schema of its own, which says nothing of Deployments, and a patch of the image.
func withSchema(others files) files {
	others["prod/kustomization.yaml"] = onBase + "openapi: {path: schema.json}\npatches: [{path: image.yaml}]\n"
	others["prod/schema.json"] = `{"definitions": {}}`
	others["prod/image.yaml"] = patchOfApp("image: app:2")
	return withBase(others)
}

func TestFluxKeepsTheBuiltInSchemaBesideAnOverlaysOwn(t *testing.T) {
	byCommand := pipelinetest.OnlyPod(t, withSchema(files{}).Load(t, formats))
	testkit.Equal(t, "the command keeps the probe", false, appIn(byCommand).Probes[engine.Liveness] != nil)
	byFlux := pipelinetest.OnlyPod(t, withSchema(files{"ks.yaml": fluxObject("web", "./prod")}).Load(t, formats))
	testkit.Equal(t, "Flux keeps the probe", true, appIn(byFlux).Probes[engine.Liveness] != nil)
}

func TestFluxTakesNoLinkFromAFolder(t *testing.T) {
	files{"shared/web.yaml": deployment, "apps/.keep": "", "ks.yaml": fluxObject("web", "./apps", "namePrefix: a-")}.Enter(t)
	if err := os.Symlink("../shared/web.yaml", "apps/web.yaml"); err != nil {
		t.Fatal(err)
	}
	pods, _ := pipelinetest.Read(t, pipeline.Load(formats, []string{"ks.yaml"}, nil, pipeline.Scope{}))
	testkit.Equal(t, "workloads", nil, pipelinetest.Workloads(pods))
}
