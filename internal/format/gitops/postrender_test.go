package gitops_test

import (
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/internal/testkit/clitest"
)

// fixedPod is a template whose probe no value sets.
func fixedPod(metadata string) string {
	return "apiVersion: v1\nkind: Pod\nmetadata: {" + metadata + "}\n" +
		"spec: {containers: [{name: app, image: app, livenessProbe: {tcpSocket: {port: 1}}}]}\n"
}

func setTimeout(t *testing.T, seconds string, more ...string) testkit.Outcome {
	t.Helper()
	return clitest.Run(t, append([]string{"patch", ".", "-w", "--set=liveness.timeoutSeconds=" + seconds}, more...)...)
}

func TestAPatchStaysForAnObjectThatThisRenderLacks(t *testing.T) {
	withShop(files{
		"web.yaml":                   fromGit,
		"shop/templates/pod.yaml":    fixedPod("name: web"),
		"shop/templates/worker.yaml": `{{ if .Capabilities.APIVersions.Has "a/v1" }}` + fixedPod("name: worker") + "{{ end }}",
	}).Enter(t)
	setTimeout(t, "9", "--api-versions=a/v1")
	setTimeout(t, "3")
	release := testkit.Read(t, "web.yaml")
	testkit.Contains(t, release, "name: worker", "timeoutSeconds: 3")
	testkit.Equal(t, "patches with 9 s, of which only the worker's is left", 1, strings.Count(release, "timeoutSeconds: 9"))
}

func TestAPatchThatOverridesASecretIsNeverTakenOut(t *testing.T) {
	withShop(files{"web.yaml": withValuesFrom("{kind: Secret, name: a, " + toTimeout + "}")}).Enter(t)
	for _, seconds := range []string{"7", "2"} { // the chart has 2
		setTimeout(t, seconds)
		testkit.Contains(t, timeoutOfWeb(t), seconds+" web.yaml")
	}
}

func TestNoPatchIsWrittenForARandomName(t *testing.T) {
	withShop(files{"web.yaml": fromGit, "shop/templates/pod.yaml": fixedPod(`name: "web-{{ randAlpha 20 | lower }}"`)}).Enter(t)
	testkit.Contains(t, setTimeout(t, "5").Stderr, "[not-settable]")
	testkit.Equal(t, "the release", fromGit, testkit.Read(t, "web.yaml"))
}

func TestHooksMayBePostRenderedApart(t *testing.T) {
	const hook = "annotations: {helm.sh/hook: pre-install}"
	addsTimeout := strings.Replace(slowPostRenderer, "replace", "add", 1)
	account := func(more string) string {
		return "{apiVersion: v1, kind: ServiceAccount, metadata: {name: web, " + more + "}}\n"
	}
	withShop(files{
		"web.yaml":                    fromGit + "  postRenderStrategy: separate\n" + addsTimeout,
		"shop/templates/hook.yaml":    fixedPod("name: hook, "+hook) + "---\n" + account(hook),
		"shop/templates/account.yaml": account("labels: {}"),
	}).Enter(t)
	probes := clitest.Explain(t, ".").Probes
	testkit.Equal(t, "probes", 2, len(probes))
	for _, p := range probes {
		testkit.Equal(t, "the timeout of "+p.Workload.Name, 9.0, p.Effective["timeoutSeconds"])
	}
}

func TestArgoCDAppliesNoTestHookAndMaySkipTheSchema(t *testing.T) {
	withShop(files{
		"web.yaml":                 withHelm("skipSchemaValidation: true"),
		"shop/templates/test.yaml": fixedPod("name: test, annotations: {helm.sh/hook: test}"),
		"shop/values.schema.json":  `{"properties": {"check": {"properties": {"timeoutSeconds": {"maximum": 4}}}}}`,
	}).Enter(t)
	testkit.Contains(t, setTimeout(t, "5").Stderr, "Changed 1 probe in 1 file.")
}
