package kustomize_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
)

type files = pipelinetest.Files

// withBase adds a base that has the Deployment web.
func withBase(others files) files {
	all := files{"base/kustomization.yaml": "resources: [web.yaml]\n", "base/web.yaml": deployment}
	for path, text := range others {
		all[path] = text
	}
	return all
}

// outputs returns the manifests of each build.
func outputs(t *testing.T, in *pipeline.Input) string {
	t.Helper()
	texts, _, err := pipeline.Visit(in, "", func(unit *format.Unit) string {
		if unit.Output == nil {
			return ""
		}
		return string(unit.Output().Text())
	})
	testkit.Equal(t, "the error", nil, err)
	return strings.Join(texts, "")
}

func causesOf(unread []model.Unread) string {
	var text strings.Builder
	for i, line := range pipelinetest.Unread(unread) {
		fmt.Fprintf(&text, "%s / %s\n", line, unread[i].Cause.Summary)
	}
	return text.String()
}

func TestAWalkBuildsWhatNothingIncludes(t *testing.T) {
	repository := withBase(files{
		"dev/kustomization.yaml":  "resources: [../base]\nnamePrefix: dev-",
		"prod/kustomization.yaml": "bases: [../base]\nnamespace: prod\ncommonLabels: {tier: prod}",
		"alone.yaml":              strings.Replace(deployment, "name: web", "name: alone", 1),
	})
	pods, coverage := pipelinetest.Read(t, repository.Load(t, formats))
	testkit.Equal(t, "workloads", []string{"Deployment/alone", "Deployment/dev-web", "Deployment/prod/web"}, pipelinetest.Workloads(pods))
	testkit.Equal(t, "labels", map[string]string{"app": "web", "tier": "prod"}, pods[2].PodLabels)
	testkit.Equal(t, "files", 3, coverage.Checked().Files)
	testkit.Equal(t, "unread", "", causesOf(coverage.Unread))

	testkit.Equal(t, "a named file", "dev-web", pipelinetest.OnlyPod(t, repository.Load(t, formats, "dev/kustomization.yaml")).Name)
	testkit.Equal(t, "a named manifest", "web", pipelinetest.OnlyPod(t, repository.Load(t, formats, "base/web.yaml")).Name)
}

func TestWhatCannotBeBuiltIsUnreadWithItsCause(t *testing.T) {
	const aliases = "kind: A\nmetadata: {name: a}\nloop: &loop [*loop]\n"
	for line, want := range map[string]string{
		"components: [github.com/example/parts]": ":2 kustomization: a kustomization / a kustomization that uses a remote",
		"bases: [../elsewhere]":                  "lists a file that does not exist",
		"bases: [empty]":                         "lists a folder that has no kustomization",
		"bases: [../..]":                         "uses something outside the repository",
		"bases: [.]":                             "includes itself",
		"bases: [aliases.yaml]":                  "does not build",
		"bases: [empty/notes.txt]":               "prod/empty/notes.txt:1 kustomization: prod/kustomization.yaml",
		"bases: [../base/web.yaml]":              "is not in or below 'prod'",
		"helmCharts: [{name: db}]":               "has kustomize render a Helm chart",
		"generators: [chart.yaml]":               "has kustomize render a Helm chart",
		"generators: [plugin.yaml]":              "uses a plugin, which is never run",
		"transformers: [configured]":             "builds the configuration of its own transformers",
		"transformers: [empty/notes.txt]":        "a transformer or a generator that does not parse",
		"resorces: []":                           `unknown field "resorces"`,
		"openapi: {path: empty/notes.txt}\npatches: [{path: probe.yaml}]":    "does not build",
		"patches: [{patch: '{kind: Job, metadata: {name: absent}}'}]":        "no resource matches strategic merge patch",
		"patches: [{target: {name: web}, patch: '[{op: remove, path: /}]'}]": "unable to parse SM or JSON patch",
		"helmCharts: [{valuesInline: {livenessProbe: {timeoutSeconds: 5}}}]": "prod/kustomization.yaml:2 helm-values",
	} {
		repository := withBase(files{
			"prod/kustomization.yaml":            "resources: [../base]\n" + line,
			"prod/empty/notes.txt":               "- [",
			"prod/aliases.yaml":                  aliases,
			"prod/probe.yaml":                    "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}",
			"prod/plugin.yaml":                   "{apiVersion: example.com/v1, kind: Decrypt, metadata: {name: a}}",
			"prod/chart.yaml":                    "{apiVersion: builtin, kind: HelmChartInflationGenerator, metadata: {name: a}}",
			"prod/configured/kustomization.yaml": "namePrefix: a-",
		})
		pods, coverage := pipelinetest.Read(t, repository.Load(t, formats))
		testkit.Contains(t, causesOf(coverage.Unread), want)
		testkit.Equal(t, line+" leaves the base to be read by itself", true, len(pods) > 0 && !pods[0].Assembled)
	}
}

func TestAFaultIsListedOnceAndFailsOnlyWhatIsNamed(t *testing.T) {
	repository := files{
		"base/kustomization.yaml":      "resources: [absent.yaml]",
		"dev/kustomization.yaml":       "resources: [../base]",
		"prod/kustomization.yml":       "resources: [../base]",
		"component/kustomization.yaml": "kind: Component\npatches: [{path: a.yaml}]",
		"bad/Kustomization":            "resources: [",
	}
	for paths, want := range map[string][]string{
		"base dev prod":          {"base/kustomization.yaml:1 kustomization: prod/kustomization.yml (named)"},
		"prod/kustomization.yml": {"base/kustomization.yaml:1 kustomization: prod/kustomization.yml (named)"},
		"component":              {"component/kustomization.yaml kustomization: a component"},
		".": {
			"bad/Kustomization kustomization: a kustomization",
			"base/kustomization.yaml:1 kustomization: dev/kustomization.yaml",
			"component/kustomization.yaml kustomization: a component",
		},
	} {
		_, coverage := pipelinetest.Read(t, repository.Load(t, formats, strings.Fields(paths)...))
		testkit.Equal(t, paths, want, pipelinetest.Unread(coverage.Unread))
	}
	_, coverage := pipelinetest.Read(t, repository.Load(t, formats, "bad/Kustomization"))
	testkit.Contains(t, fmt.Sprint(coverage.Unreadable), "bad/Kustomization:1")
}

func TestNothingIsDownloaded(t *testing.T) {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	t.Setenv("PATH", "") // so that there is no git either
	plugin := func(fields string) string { return `["{apiVersion: builtin, metadata: {name: a}, ` + fields + `}"]` }
	for _, line := range []string{
		"resources: [URL]",
		"Bases: ['git::URL']",
		"components: [URL]",
		"crds: [URL]",
		"configurations: [URL]",
		"openapi: {path: URL}",
		"patches: [{path: URL}]",
		"patchesStrategicMerge: [URL]",
		"patchesJson6902: [{path: URL, target: {name: a}}]",
		"replacements: [{path: URL}]",
		"configMapGenerator: [{name: a, files: [key=URL]}]",
		"secretGenerator: [{name: a, env: URL}]",
		"generators: [URL]",
		"validators: [URL]",
		"transformers: " + plugin("kind: PatchTransformer, Path: URL"),
		"transformers: " + plugin("kind: PatchStrategicMergeTransformer, paths: [URL]"),
		"transformers: " + plugin("kind: ReplacementTransformer, replacements: [{path: URL}]"),
		"transformers: " + plugin("kind: ValueAddTransformer, targetFilePath: URL"),
		"generators: " + plugin("kind: ConfigMapGenerator, envs: [URL]"),
	} {
		repository := files{"kustomization.yaml": strings.ReplaceAll(line, "URL", server.URL+"/example/base")}
		_, coverage := pipelinetest.Read(t, repository.Load(t, formats))
		testkit.Equal(t, line+" is remote", true, strings.Contains(causesOf(coverage.Unread), "uses a remote"))
		testkit.Equal(t, line, 0, requests.Load())
	}
}

func TestALinkDoesNotLeadOutOfTheRepository(t *testing.T) {
	outside := t.TempDir()
	testkit.Write(t, filepath.Join(outside, "kustomization.yaml"), "resources: [web.yaml]")
	testkit.Write(t, filepath.Join(outside, "web.yaml"), deployment)
	for link, target := range map[string]string{"prod/base": outside, "prod/base/kustomization.yaml": outside + "/kustomization.yaml"} {
		files{"prod/kustomization.yaml": "resources: [base]"}.Enter(t)
		_ = os.MkdirAll(filepath.Dir(link), 0o755)
		if err := os.Symlink(target, link); err != nil {
			t.Skip(err)
		}
		pods, coverage := pipelinetest.Read(t, pipeline.Load(formats, []string{"prod"}, nil, pipeline.Scope{}))
		testkit.Equal(t, "pods", 0, len(pods))
		testkit.Contains(t, causesOf(coverage.Unread), "uses something outside the repository")
	}
}

func TestNoErrorQuotesASecret(t *testing.T) {
	for _, line := range []string{
		"secretGenerator: [{name: a, literals: [password=swordfish, broken]}]",
		"secretGenerator: [{name: a, literals: [password=swordfish]}]\npatches: [{patch: 'password: swordfish'}]",
		"resources: [secret.yaml]",
		"patchesStrategicMerge: ['{kind: Secret, stringData: {a: swordfish}}']",
	} {
		repository := files{"kustomization.yaml": line, "secret.yaml": "kind: Secret\nstringData:\n  a: swordfish\n"}
		_, coverage := pipelinetest.Read(t, repository.Load(t, formats))
		report := causesOf(coverage.Unread)
		testkit.Equal(t, line+" gives "+report, true, report != "" && !strings.Contains(report, "swordfish"))
	}
}

func TestIncludingWithoutEndIsRefused(t *testing.T) {
	repository := files{"level20/kustomization.yaml": "namespace: a"}
	for i := range 20 {
		repository[fmt.Sprintf("level%d/kustomization.yaml", i)] = fmt.Sprintf("resources: [../level%d, ../level%[1]d]", i+1)
	}
	_, coverage := pipelinetest.Read(t, repository.Load(t, formats))
	testkit.Contains(t, causesOf(coverage.Unread), "more than 5,000 times")
}

const idleObjects = `apiVersion: v1
kind: ServiceAccount
metadata: {name: web, annotations: {path: /alive}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: web}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.org}
spec:
  group: example.org
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: w}
`

func TestARunThatOnlyReadsLeavesOutWhatHoldsNoPod(t *testing.T) {
	in := withBase(files{
		"prod/idle.yaml": idleObjects,
		"prod/role.yaml": "apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata: {name: web, labels: {a: b}}\n",
		"prod/kustomization.yaml": `
resources: [../base, idle.yaml]
patches: [{path: role.yaml}]
replacements:
  - source: {kind: ServiceAccount, fieldPath: metadata.annotations.path}
    targets:
      - select: {kind: Deployment}
        fieldPaths: [spec.template.spec.containers.1.livenessProbe.httpGet.path]
        options: {create: true}`,
	}).Load(t, formats)
	whole := outputs(t, in)
	testkit.Contains(t, whole, "kind: Role", "gadgets", "path: /alive")
	testkit.Equal(t, "a stamp is left", false, strings.Contains(whole, "stamp"))

	in.OnlyReads = true
	in.Reread()
	slim := outputs(t, in)
	testkit.Contains(t, slim, "kind: Widget", "path: /alive")
	testkit.Equal(t, "an idle object is left", false, strings.Contains(slim, "kind: Role") || strings.Contains(slim, "gadgets"))
}

func TestAGeneratorGetsItsFilesAsTheyAre(t *testing.T) {
	repository := files{
		"kustomization.yaml": "resources: [web.yaml]\nconfigMapGenerator: [{name: a, files: [web.yaml, logo.bin, marked.txt]}]",
		"web.yaml":           deployment,
		"logo.bin":           "\x00\xff",
		"marked.txt":         "\ufeffa",
	}
	built := outputs(t, repository.Load(t, formats))
	testkit.Contains(t, built, "logo.bin: AP8=", `marked.txt: "\uFEFF`)
	testkit.Equal(t, "a stamp is left", false, strings.Contains(built, "stamp"))
}

func TestANamespaceInABuildHasItsLabels(t *testing.T) {
	repository := withBase(files{
		"prod/kustomization.yaml": "resources: [../base, namespace.yaml]\nnamespace: shop",
		"prod/namespace.yaml":     "{apiVersion: v1, kind: Namespace, metadata: {name: any, labels: {team: a}}}",
	})
	testkit.Equal(t, "the team", "a", pipelinetest.OnlyPod(t, repository.Load(t, formats)).NamespaceLabels["team"])
}

func TestASchemaOfOneBuildDoesNotBearOnAnother(t *testing.T) {
	const patch = `patches: [{patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: web},
  spec: {template: {spec: {containers: [{name: app, image: new}]}}}}'}]`
	repository := withBase(files{
		"a/kustomization.yaml": "resources: [../base]\nopenapi: {path: schema.json}\n" + patch,
		"a/schema.json":        `{"definitions": {}}`,
		"b/kustomization.yaml": "resources: [../base]\n" + patch,
	})
	for range 2 {
		pods, _ := pipelinetest.Read(t, repository.Load(t, formats))
		testkit.Equal(t, "the containers that the usual schema merges", 2, len(pods[len(pods)-1].Containers))
	}
}

func TestManyOverlaysAreBuiltSideBySide(t *testing.T) {
	repository := withBase(files{"slow/kustomization.yaml": "kind: Component\npatches: [{path: p.yaml}]", "slow/p.yaml": slowPatch})
	for i := range 20 {
		repository[fmt.Sprintf("team%d/kustomization.yaml", i)] = fmt.Sprintf("%scomponents: [../slow]\nnamespace: team%d", onBase, i)
	}
	testkit.Equal(t, "the files", "slow/p.yaml", namesOf(mustEdit(t, repository, ".", timeout5)))
}

func TestAFolderWithTwoKustomizationsDoesNotBuild(t *testing.T) {
	pods, coverage := pipelinetest.Read(t, withBase(files{"base/kustomization.yml": "resources: [web.yaml]"}).Load(t, formats))
	testkit.Equal(t, "workloads", []string{"Deployment/web"}, pipelinetest.Workloads(pods))
	testkit.Contains(t, causesOf(coverage.Unread), "also has a kustomization.yml")
}

func TestAContainerThatKustomizeDoesNotReplaceKeepsItsPlace(t *testing.T) {
	repository := withBase(files{
		"prod/kustomization.yaml": onBase + "patches: [{path: patch.yaml}]",
		"prod/patch.yaml":         patchOfApp("$patch: replace", "image: app", "livenessProbe: {tcpSocket: {port: 1}}"),
	})
	testkit.Equal(t, "the timeout", "base/web.yaml:17:13", placeOf(pipelinetest.OnlyPod(t, repository.Load(t, formats)), "timeoutSeconds"))
}
