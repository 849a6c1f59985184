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
			release: source("path: prod, kustomize: {patches: []}"),
			others:  overlay,
			timeout: "none",
			unread:  "kustomize options",
		},
		"a plugin":     {release: source("path: shop, plugin: {}"), timeout: "none", unread: "from a plugin"},
		"an OCI image": {release: source("repoURL: oci://example.com/other, path: ."), timeout: "none", unread: notInstalled},
		"some root":    {release: source("repoURL: https://example.com/other, path: ."), timeout: "none", unread: notInstalled},
		"another repository": {
			release: source("repoURL: https://example.com/other, path: shop"),
			others:  withRemote(files{}),
			timeout: "none",
			unread:  notInstalled,
		},
	})
}

func TestAnApplicationGivesItsChartCapabilities(t *testing.T) {
	const name = `{{ .Capabilities.KubeVersion.Minor }}-{{ .Capabilities.APIVersions.Has "example.com/v1" }}`
	withShop(files{
		"web.yaml":                withHelm("kubeVersion: 1.29.0, apiVersions: [example.com/v1]"),
		"shop/templates/pod.yaml": strings.Replace(testkit.Shop()["shop/templates/pod.yaml"], "{{ .Release.Name }}", name, 1),
	}).Enter(t)
	testkit.Equal(t, "the name", "29-true", clitest.Explain(t, ".").Probes[0].Workload.Name)
}
