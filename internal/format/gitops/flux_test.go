package gitops_test

import (
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/internal/testkit/clitest"
)

const (
	// fromGit has five lines.
	fromGit = helmRelease + "  chart: {spec: {chart: ./shop, sourceRef: {kind: GitRepository, name: vendor}}}\n"
	tuning  = `---
apiVersion: v1
kind: ConfigMap
metadata: {name: tuning}
data:
  values.yaml: "check: {timeoutSeconds: 3}"
  four: "4"
  pair: "5,check.timeoutSeconds=6"
`
	slowPostRenderer = `  postRenderers:
    - kustomize:
        patches:
          - target: {kind: Pod}
            patch: |
              - op: replace
                path: /spec/containers/0/livenessProbe/timeoutSeconds
                value: 9
`
	toTimeout = "targetPath: check.timeoutSeconds"
)

func withValuesFrom(refs string, lines ...string) string {
	return fromGit + "  valuesFrom: [" + refs + "]\n" + strings.Join(lines, "") + tuning
}

func withChartFields(release, fields string) string {
	return strings.Replace(release, "sourceRef:", fields+", sourceRef:", 1)
}

func TestValuesAreMergedAsFluxDoes(t *testing.T) {
	const configMap, secret = "{kind: ConfigMap, name: tuning", "{kind: Secret, name: keys"
	const hidden = "Helm values in a Secret"
	checkReleases(t, map[string]releaseCase{
		"a ConfigMap":        {release: withValuesFrom(configMap + "}"), timeout: "3 web.yaml:12"},
		"a Secret before it": {release: withValuesFrom(secret + "}, " + configMap + "}"), timeout: "3 web.yaml:12", unread: hidden},
		"a Secret after it":  {release: withValuesFrom(configMap + "}, " + secret + "}"), timeout: "unknown", unread: hidden},
		"an optional key": {
			release: withValuesFrom(configMap + ", valuesKey: no-such, optional: true}"),
			timeout: "2 shop/values.yaml:3",
		},
		"a missing key":      {release: withValuesFrom(configMap + ", valuesKey: no-such}"), timeout: "unknown", unread: hidden},
		"a targetPath":       {release: withValuesFrom(configMap + ", valuesKey: four, " + toTimeout + "}"), timeout: "4 web.yaml:13"},
		"a comma is no text": {release: withValuesFrom(configMap + ", valuesKey: pair, targetPath: other}"), timeout: "6 web.yaml:14"},
		"unless it is literal": {
			release: withValuesFrom(configMap + ", valuesKey: pair, targetPath: a, literal: true}"),
			timeout: "2 shop/values.yaml:3",
		},
		"a Secret for other keys": {release: withValuesFrom(secret + ", targetPath: password}"), timeout: "2 shop/values.yaml:3"},
		"a targetPath and values": {
			release: withValuesFrom(configMap+", valuesKey: four, "+toTimeout+"}", "  values:\n    "+timeout(5)),
			timeout: "unknown",
		},
		"preserveValues": {release: fromGit + "  upgrade: {preserveValues: true}\n", timeout: "unknown"},
	})
}

func TestValuesFilesReplaceTheChartsValues(t *testing.T) {
	others := files{"envs/a.yaml": "check: {grpc: {port: 1}}\n"}
	checkReleases(t, map[string]releaseCase{
		"with values.yaml": {
			release: withChartFields(fromGit, "valuesFiles: [shop/values.yaml, ./envs/b.yaml]"),
			others:  files{"envs/b.yaml": timeout(5)},
			timeout: "5 envs/b.yaml:1",
		},
		"without it": {release: withChartFields(fromGit, "valuesFiles: [envs/a.yaml]"), others: others, timeout: "1 web.yaml:4"},
		"a missing file": {
			release: withChartFields(fromGit, "valuesFiles: [envs/absent.yaml]"),
			timeout: "none",
			unread:  "the file envs/absent.yaml is missing",
		},
		"an ignored file": {
			release: withChartFields(fromGit, "valuesFiles: [shop/values.yaml, absent.yaml], ignoreMissingValuesFiles: true"),
			timeout: "2 shop/values.yaml:3",
		},
	})

	files{"web.yaml": withChartFields(helmRelease+fromRepository, "valuesFiles: [values.yaml, ./slow.yaml]")}.Enter(t)
	archive := testkit.Write(t, "shop.tgz", string(testkit.Archive(t, withShop(files{"shop/slow.yaml": timeout(8)}))))
	testkit.Contains(t, timeoutOfWeb(t, "--chart", "shop="+archive), "8 web.yaml")
}

func TestAChartOfAnotherRepositoryIsNotTakenFromThisOne(t *testing.T) {
	inNamespace := func(text, name string) string {
		return strings.ReplaceAll(text, "metadata: {", "metadata: {namespace: "+name+", ")
	}
	from := func(url string) string {
		return fromGit + fluxSource + "kind: GitRepository\nspec: {url: " + url + "}\n"
	}
	checkReleases(t, map[string]releaseCase{
		"this one": {release: from("https://example.com/fork/fleet"), others: withRemote(files{}), timeout: "2 shop/values.yaml:3"},
		"another":  {release: from("https://example.com/team/charts"), others: withRemote(files{}), timeout: "none", unread: "--chart"},
		"a namesake of this one": {
			release: inNamespace(from("https://example.com/team/charts"), "shop") +
				inNamespace(fluxSource, "team") + "kind: GitRepository\nspec: {url: https://example.com/team/fleet}\n",
			others:  withRemote(files{}),
			timeout: "none",
			unread:  "--chart",
		},
		"a namesake of another": {
			release: inNamespace(from("https://example.com/team/fleet"), "shop") +
				inNamespace(fluxSource, "team") + "kind: GitRepository\nspec: {url: https://example.com/team/charts}\n",
			others:  withRemote(files{}),
			timeout: "2 shop/values.yaml:3",
		},
		"no remote": {release: from("https://example.com/team/charts"), timeout: "2 shop/values.yaml:3"},
	})
}

func TestPostRenderersAreAppliedAsFluxDoes(t *testing.T) {
	const service = "{apiVersion: v1, kind: Service, metadata: {name: web}}"
	asHook := strings.Replace(testkit.Shop()["shop/templates/pod.yaml"], `"}`, `", annotations: {helm.sh/hook: pre-install}}`, 1)
	checkReleases(t, map[string]releaseCase{
		"a patch of the probe": {release: fromGit + slowPostRenderer, timeout: "9 web.yaml:12"},
		"a patch of an object with no pod": {
			release: fromGit + "  postRenderers: [{kustomize: {patches: [{patch: '" + service + "'}]}}]\n",
			others:  files{"shop/templates/service.yaml": service},
			timeout: "2 shop/values.yaml:3",
		},
		"a hook that is left out": {
			release: fromGit + slowPostRenderer + "  postRenderStrategy: nohooks\n",
			others:  files{"shop/templates/pod.yaml": asHook, "shop/templates/service.yaml": service},
			timeout: "2 shop/values.yaml:3",
		},
		"a list of the beta API": {
			release: fromGit + "  postRenderers: [{kustomize: {patchesJson6902: [{patch: []}]}}]\n",
			timeout: "none",
			unread:  "patchesStrategicMerge or patchesJson6902",
		},
		"a patch that fails": {
			release: fromGit + "  postRenderers: [{kustomize: {patches: [{patch: '" + service + "'}]}}]\n",
			timeout: "none",
			unread:  "kustomize cannot apply this post-renderer: no resource matches",
		},
	})
}

func TestALongReleaseNameIsShortened(t *testing.T) {
	// The names and the hash are from helm-controller's documentation.
	const name, namespace = "with-a-nice-object-name", "a-very-lengthy-target-namespace"
	withShop(files{"web.yaml": strings.Replace(fromGit, "web", name, 1) + "  targetNamespace: " + namespace + "\n"}).Enter(t)
	testkit.Equal(t, "the name", "a-very-lengthy-target-namespace-with-a-n-97af5d7f41f3", clitest.Explain(t, ".").Probes[0].Workload.Name)
}

func TestAChangeToAHiddenValueWinsOverIt(t *testing.T) {
	for name, tt := range map[string]struct{ ref, seconds, want string }{
		"the chart's own number": {"{kind: Secret, name: a}", "2", "timeoutSeconds: 2"},
		"a targetPath":           {"{kind: Secret, name: a, " + toTimeout + "}", "7", "postRenderers:"},
	} {
		t.Run(name, func(t *testing.T) {
			withShop(files{"web.yaml": withValuesFrom(tt.ref)}).Enter(t)
			clitest.Run(t, "patch", ".", "-w", "--set=liveness.timeoutSeconds="+tt.seconds)
			testkit.Contains(t, testkit.Read(t, "web.yaml"), tt.want)
			testkit.Contains(t, timeoutOfWeb(t), tt.seconds+" web.yaml")
		})
	}

	withShop(files{"web.yaml": withValuesFrom("{kind: Secret, name: a, " + toTimeout + "}")}).Enter(t)
	refused := clitest.Run(t, "patch", ".", "-w", "--set=liveness.timeoutSeconds=2")
	testkit.Contains(t, refused.Stderr, "Secret/a may set check.timeoutSeconds", "[not-settable]")
}

func TestAPostRendererThatAnOverlayAddsIsWrittenAsABlock(t *testing.T) {
	withShop(files{
		"base/kustomization.yaml": "resources: [web.yaml]\n",
		"base/web.yaml":           withValuesFrom("{kind: Secret, name: a, " + toTimeout + "}"),
		"prod/kustomization.yaml": "resources: [../base]\n",
	}).Enter(t)
	testkit.Equal(t, "the exit code", 0, clitest.Run(t, "patch", "prod", "-w", "--set=liveness.timeoutSeconds=7").Code)
	testkit.Contains(t, testkit.Read(t, "prod/kustomization.yaml"), "postRenderers", " timeoutSeconds: 7\n")
}

func TestAnArchiveInTheRepositoryIsAChart(t *testing.T) {
	files{
		"web.yaml":              strings.Replace(fromGit, "./shop", "./charts/shop-1.0.0.tgz", 1) + "  values:\n    " + timeout(5),
		"charts/shop-1.0.0.tgz": string(testkit.Archive(t, testkit.Shop())),
	}.Enter(t)
	testkit.Equal(t, "the timeout", "5 web.yaml:7", timeoutOfWeb(t))
}

func TestAConfigMapIsTakenAsItIsApplied(t *testing.T) {
	release := fromGit + "  valuesFrom: [{kind: ConfigMap, name: tuning}]\n"
	const onBase, hidden = "resources: [../base]\n", "Helm values in a Secret"
	const emptiesIt = `patches: [{patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: tuning}, data: {values.yaml: ""}}'}]`
	with := func(prod string) files {
		return files{"base/tuning.yaml": tuning, "base/kustomization.yaml": "resources: [tuning.yaml]\n", "prod/kustomization.yaml": prod}
	}
	checkReleases(t, map[string]releaseCase{
		"as it is written": {release: release, others: with(onBase), timeout: "3 base/tuning.yaml:6"},
		"patched": {
			release: release,
			others:  with(onBase + emptiesIt),
			timeout: "unknown",
			unread:  hidden,
		},
		"generated too": {
			release: release,
			others:  with("configMapGenerator: [{name: tuning, literals: ['values.yaml={}'], options: {disableNameSuffixHash: true}}]"),
			timeout: "unknown",
			unread:  hidden,
		},
	})
}

func TestAFieldThatDependsOnAHiddenKeyIsUnknown(t *testing.T) {
	pod := strings.Replace(testkit.Shop()["shop/templates/pod.yaml"], "{{ toJson .Values.check }}",
		"{grpc: {port: 1}, timeoutSeconds: {{ mul .Values.check.timeoutSeconds 3 }}}", 1)
	withShop(files{"web.yaml": withValuesFrom("{kind: Secret, name: a, " + toTimeout + "}"), "shop/templates/pod.yaml": pod}).Enter(t)
	testkit.Equal(t, "the timeout", "unknown", timeoutOfWeb(t))
	refused := clitest.Run(t, "patch", ".", "-w", "--set=liveness.timeoutSeconds=6")
	testkit.Contains(t, refused.Stderr, "a value that cannot be read", "[not-settable]")
	refused = clitest.Run(t, "patch", ".", "-w", "--set=liveness.atLeast.timeoutSeconds=9")
	testkit.Contains(t, refused.Stderr, "comes from Secret/a", "set the field to a fixed value")
}

func TestAHandlerThatIsTakenOutDoesNotComeBackFromHiddenValues(t *testing.T) {
	const values = "  values:\n    check:\n      tcpSocket: {port: 80}\n"
	for hidden, want := range map[string]string{
		"  valuesFrom: [{kind: Secret, name: a}]\n": "      tcpSocket: null\n",
		"  upgrade: {preserveValues: true}\n":       "  postRenderers:\n",
	} {
		withShop(files{"web.yaml": fromGit + hidden + values, "shop/values.yaml": timeout(2)}).Enter(t)
		testkit.Equal(t, "the exit code", 0, clitest.Run(t, "patch", ".", "-w", "--set=liveness.grpc.port=9").Code)
		testkit.Contains(t, testkit.Read(t, "web.yaml"), want, "tcpSocket: null")
	}
}
