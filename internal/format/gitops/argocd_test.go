package gitops_test

import (
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/internal/testkit/clitest"
)

// withHelm returns an Application of the chart shop. Its options are in line 5.
func withHelm(options string) string {
	return application + "  source: {path: shop, helm: {" + options + "}}\n"
}

const (
	byDefault     = "2 shop/values.yaml:3"
	ignoreMissing = "ignoreMissingValueFiles: true"
)

func TestValueFilesAreFoundAsArgoCDDoes(t *testing.T) {
	envs := files{"envs/a.yaml": timeout(3), "envs/web.yaml": timeout(4)}
	lent := func(url, file string) string {
		return application + "  sources:\n  - {path: shop, helm: {valueFiles: [" + file + "], " + ignoreMissing + "}}\n" +
			"  - {ref: values, repoURL: " + url + "}\n"
	}
	const elsewhere = "from a URL or from another repository"
	checkReleases(t, map[string]releaseCase{
		"a pattern":           {release: withHelm("valueFiles: [../envs/*.yaml]"), others: envs, timeout: "4 envs/web.yaml:1"},
		"a name wins over it": {release: withHelm("valueFiles: [/envs/web.yaml, /envs/*]"), others: envs, timeout: "3 envs/a.yaml:1"},
		"a repeated name": {
			release: withHelm("valueFiles: [/envs/a.yaml, /envs/web.yaml, /envs/a.yaml]"),
			others:  envs,
			timeout: "4 envs/web.yaml:1",
		},
		"a variable": {
			release: withHelm("valueFiles: [/envs/a.yaml, /envs/$ARGOCD_APP_NAME.yaml]"),
			others:  envs,
			timeout: "4 envs/web.yaml:1",
		},
		"a missing file":  {release: withHelm("valueFiles: [absent.yaml]"), timeout: "none", unread: "absent.yaml is missing"},
		"an ignored file": {release: withHelm("valueFiles: [absent.yaml], " + ignoreMissing), timeout: byDefault},
		"a URL is not missing": {
			release: withHelm("valueFiles: ['https://example.com/a'], " + ignoreMissing),
			timeout: "none",
			unread:  elsewhere,
		},
		"a missing file of a $ref": {
			release: lent("https://example.com/fleet", "$values/no/a.yaml"),
			others:  withRemote(files{}),
			timeout: byDefault,
		},
		"a broken file is not missing": {
			release: withHelm("valueFiles: [/list.yaml], " + ignoreMissing),
			others:  files{"list.yaml": "- a\n"},
			timeout: "none",
			unread:  "Helm cannot read this file as values",
		},
		"a $ref to another repository": {
			release: lent("https://example.com/other", "$values/envs/a.yaml"),
			others:  withRemote(files{"envs/a.yaml": timeout(3)}),
			timeout: "none",
			unread:  elsewhere,
		},
	})
}

func TestParametersAreSetAsArgoCDDoes(t *testing.T) {
	// The chart takes its timeout from the first item of a list, and needs the item's other key.
	fromList := files{"shop/templates/pod.yaml": strings.Replace(testkit.Shop()["shop/templates/pod.yaml"], "{{ toJson .Values.check }}",
		`{{ with index .Values.list 0 }}{grpc: {port: {{ required "a port" .port }}}, timeoutSeconds: {{ .seconds }}}{{ end }}`, 1)}
	const five = `{name: check.timeoutSeconds, value: "5"}`
	checkReleases(t, map[string]releaseCase{
		"an item of a list": {
			release: withHelm(`valuesObject: {list: [{port: 1}]}, parameters: [{name: "list[0].seconds", value: "5"}]`),
			others:  fromList,
			timeout: "5 web.yaml:5",
		},
		"forceString wins": {
			release: withHelm(`parameters: [{name: "list[0].seconds", value: "6", forceString: true}, ` +
				`{name: "list[0].seconds", value: "5"}, {name: "list[0].port", value: "1"}]`),
			others:  fromList,
			timeout: "6 web.yaml:5",
		},
		"a variable that is not set": {
			release: withHelm(`parameters: [{name: check.timeoutSeconds, value: "5$UNSET"}]`),
			timeout: "5 web.yaml:5",
		},
		"a file": {
			release: withHelm(`valuesObject: {list: [{port: 1}]}, fileParameters: [{name: "list[0].seconds", path: seconds.txt}]`),
			others:  files{"shop/templates/pod.yaml": fromList["shop/templates/pod.yaml"], "shop/seconds.txt": "8"},
			timeout: "8 web.yaml:5",
		},
		"an override file": {
			release: withHelm("parameters: [" + five + "]"),
			others:  files{"shop/.argocd-source-web.yaml": `helm: {parameters: [{name: image.tag, value: v2}]}`},
			timeout: byDefault,
		},
		"an override file with the namespace": {
			release: strings.Replace(withHelm(""), "{name: web}", "{name: web, namespace: team}", 1),
			others:  files{"shop/.argocd-source-team_web.yaml": "helm: {parameters: [" + five + "]}"},
			timeout: "5 shop/.argocd-source-team_web.yaml:1",
		},
		"an override of something else": {
			release: withHelm(""),
			others:  files{"shop/.argocd-source.yaml": "helm: {valueFiles: [a.yaml]}"},
			timeout: "none",
			unread:  ".argocd-source file",
		},
	})
}

func TestTheToolIsChosenAsArgoCDDoes(t *testing.T) {
	source := func(fields string) string { return application + "  source: {" + fields + "}\n" }
	overlay := files{"prod/kustomization.yaml": "namePrefix: a-\n"}
	const notInstalled = "web.yaml:1"
	checkReleases(t, map[string]releaseCase{
		"a hydrator": {release: application + "  sourceHydrator: {drySource: {path: shop}}\n", timeout: byDefault},
		"a kustomization wins": {
			release: source("path: shop"),
			others:  files{"shop/kustomization.yaml": "namePrefix: a-\n"},
			timeout: "none",
		},
		"kustomize images": {release: source("path: prod, kustomize: {images: [a=b]}"), others: overlay, timeout: "none"},
		"kustomize patches": {
			release: source("path: prod, kustomize: {patches: [{patch: '[]'}]}"),
			others:  overlay,
			timeout: "none",
			unread:  "kustomize options",
		},
		"a kustomize prefix": {
			release: source("path: prod, kustomize: {namePrefix: b-}"),
			others:  overlay,
			timeout: "none",
			unread:  "kustomize options",
		},
		"options that say nothing": {release: source("path: shop, directory: {recurse: false}, kustomize: {}"), timeout: byDefault},
		"a directory":              {release: source("path: shop, directory: {recurse: true}"), timeout: "none"},
		"a plugin":                 {release: source("path: shop, plugin: {}"), timeout: "none", unread: "from a plugin"},
		"an OCI image":             {release: source("repoURL: oci://example.com/other, path: ."), timeout: "none", unread: notInstalled},
		"some root":                {release: source("repoURL: https://example.com/other, path: ."), timeout: "none", unread: notInstalled},
		"another repository": {
			release: source("repoURL: https://example.com/other, path: shop"),
			others:  withRemote(files{}),
			timeout: "none",
			unread:  notInstalled,
		},
	})
}

func TestAnApplicationGivesItsChartCapabilities(t *testing.T) {
	const name = `{{ semverCompare ">=1.29" .Capabilities.KubeVersion.Version }}-{{ .Capabilities.KubeVersion.Minor }}-` +
		`{{ .Capabilities.APIVersions.Has "example.com/v1" }}`
	withShop(files{
		"web.yaml":                withHelm("kubeVersion: v1.29.4-eks-1, apiVersions: [example.com/v1]"),
		"shop/templates/pod.yaml": strings.Replace(testkit.Shop()["shop/templates/pod.yaml"], "{{ .Release.Name }}", name, 1),
	}).Enter(t)
	testkit.Equal(t, "the name", "true-29-true", clitest.Explain(t, ".").Probes[0].Workload.Name)
}

func TestAValuesFileIsEditedOnlyForItsOneUser(t *testing.T) {
	web := withHelm("valueFiles: [/apps/values/web.yaml]")
	other := strings.Replace(web, "{name: web}", "{name: other}", 1)
	set := func(name string) string {
		return "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: all}\n" +
			"spec: {template: {spec: {source: {path: shop, helm: {valueFiles: ['" + name + "']}}}}}\n"
	}
	const inOverlay, secondOverlay = "resources: [web.yaml]\n", "resources: [../one]\nnameSuffix: -b\n"
	for name, tt := range map[string]struct {
		others  files
		isAlone bool
	}{
		"no other":            {files{}, true},
		"one build":           {files{"apps/one/kustomization.yaml": inOverlay}, true},
		"another Application": {files{"apps/other.yaml": other}, false},
		"one in a list":       {files{"apps/other.yaml": "kind: List\nitems:\n- " + strings.ReplaceAll(other, "\n", "\n  ")}, false},
		"one outside":         {files{"elsewhere/other.yaml": other}, false},
		"two builds": {files{
			"apps/one/kustomization.yaml": inOverlay,
			"apps/a/kustomization.yaml":   "resources: [../one]\n",
			"apps/b/kustomization.yaml":   secondOverlay,
		}, false},
		"a build outside": {files{
			"apps/one/kustomization.yaml": inOverlay,
			"apps/a/kustomization.yaml":   "resources: [../one]\n",
			"dev/kustomization.yaml":      "resources: [../apps/one]\n",
		}, false},
		"a set with two unknown parts": {files{"apps/set.yaml": set("../{{ .a }}/../apps/values/{{ .b }}.yaml")}, false},
		"a set that leaves its folder": {files{"apps/set.yaml": set("{{ .a }}/../../apps/values/{{ .b }}.yaml")}, false},
		"a set":                        {files{"apps/set.yaml": set("../apps/values/web.yaml")}, false},
		"a set's pattern":              {files{"apps/set.yaml": set("$values/apps/values/{{ .name }}.yaml")}, false},
		"a set of other files":         {files{"apps/set.yaml": set("/clusters/{{ .name }}/all.yaml")}, true},
	} {
		t.Run(name, func(t *testing.T) {
			repository := withShop(withRemote(tt.others))
			repository["apps/one/web.yaml"] = web
			repository["apps/values/web.yaml"] = timeout(3)
			repository.Enter(t)
			patched := clitest.Run(t, "patch", "apps", "-w", "--workload=web", "--set=liveness.timeoutSeconds=9")
			testkit.Contains(t, patched.Stderr, "3 -> 9")
			testkit.Equal(t, "the values file is edited", tt.isAlone, testkit.Read(t, "apps/values/web.yaml") == timeout(9))
		})
	}
}

func TestANullIsNeverWrittenIntoAValuesObject(t *testing.T) {
	swap := []string{"patch", ".", "-w", "--set=liveness.grpc.port=9"}
	withShop(files{"web.yaml": application + "  source:\n    path: shop\n"}).Enter(t)
	testkit.Equal(t, "the exit code", 0, clitest.Run(t, swap...).Code)
	testkit.Contains(t, testkit.Read(t, "web.yaml"), "values: |", "tcpSocket: null")

	withShop(files{"web.yaml": withHelm("valuesObject: {check: {timeoutSeconds: 3}}")}).Enter(t)
	testkit.Contains(t, clitest.Run(t, swap...).Stderr, "kubectl apply drops", "[not-settable]")
}

func TestTheHintForAnApplicationSetOffersNoChart(t *testing.T) {
	withShop(files{"set.yaml": strings.Replace(application, "Application", "ApplicationSet", 1) + "  generators: []\n"}).Enter(t)
	report := clitest.Run(t, "lint", ".").Stderr
	testkit.Contains(t, report, "set.yaml:1", "--live")
	testkit.Equal(t, "it offers --chart", false, strings.Contains(report, "--chart"))
}
