package terraform_test

import (
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

func loadCase(paths ...string) *pipeline.Input {
	return pipeline.Load(formats, paths, strings.NewReader(""), pipeline.Scope{})
}

func TestTheProbeThatIsReadIsTheOneThatTerraformWouldSend(t *testing.T) {
	t.Chdir("testdata")
	t.Setenv("TF_VAR_t", "999")
	const http = "httpGet port=8080 scheme=HTTP timeoutSeconds="
	for path, want := range map[string][]string{
		"override-file":             {"a: " + http + "999"},
		"override-file/main.tf":     {"a: " + http + "999"},
		"override-file/override.tf": {"a: " + http + "999"},
		"tofu-file":                 {"b: " + http + "999", "a: " + http + "5"},
		"tf-var":                    {"a: " + http + "999"},
		"module-call":               {"app: tcpSocket port=8080 timeoutSeconds=500"},
		"module-call/main.tf":       {"app: tcpSocket port=8080 timeoutSeconds=500"},
		"two-modules":               {"a: tcpSocket port=80 periodSeconds=999 timeoutSeconds=5"},
		"empty-for-each":            nil,
	} {
		pods, coverage := pipelinetest.Read(t, loadCase(path))
		var got []string
		for _, pod := range pods {
			got = append(got, pod.Name+": "+pipelinetest.Written(pod.Containers[0].Probes[engine.Liveness]))
		}
		testkit.Equal(t, path, want, got)
		testkit.Equal(t, path+": what is not read", 0, len(coverage.Unread)+len(coverage.Unreadable))
	}
}

func TestTheContentOfASwitchIsEdited(t *testing.T) {
	t.Chdir("testdata/dynamic-switch")
	changed, _ := pipelinetest.Edit(t, loadCase("."), pipelinetest.Set(t, "liveness.timeoutSeconds=5"))
	want := strings.Replace(testkit.Read(t, "main.tf"), "= 80\n", "= 80\n          timeout   = 5\n", 1)
	testkit.Equal(t, "the files", pipelinetest.Files{"main.tf": want}, changed)

	_, findings := pipelinetest.Edit(t, loadCase("."), pipelinetest.Set(t, "liveness.strategy=Remove"))
	testkit.Contains(t, pipelinetest.Findings(findings), "the probe is set by the dynamic block at main.tf:9, over var.probe_on")
}

func TestAnIgnoredChangeIsMadeOnlyIfSomethingAppliesIt(t *testing.T) {
	text := testkit.Read(t, "testdata/patch-action/main.tf")
	notes := pipelinetest.OnlyPod(t, pipelinetest.Files{"main.tf": text}.Load(t, formats)).Notes
	testkit.Equal(t, "notes",
		[]string{"the resource has ignore_changes, and a changed probe is applied by azapi_resource_action.update"}, notes)

	const method = `  method      = "PATCH"`
	const triggered = "replace_triggered_by = [terraform_data.keeper]\n"
	keeper := func(input string) string { return "resource \"terraform_data\" \"keeper\" { input = " + input + " }\n" }
	ignoringAll := strings.Replace(text, method, "lifecycle {\nignore_changes = all\n"+triggered+"}", 1)
	withoutAction, _, _ := strings.Cut(text, `resource "azapi_resource_action"`)
	replaced := strings.Replace(withoutAction, "lifecycle {\n", "lifecycle {\n"+triggered, 1)
	for name, tt := range map[string]struct {
		text      string
		isApplied bool
	}{
		"an action":                        {text, true},
		"no action":                        {withoutAction, false},
		"an action on something else":      {strings.Replace(text, "azapi_resource.web.id", "var.other", 1), false},
		"an action that is switched off":   {strings.Replace(text, method, "count = 0", 1), false},
		"an action that the change reruns": {ignoringAll + keeper("local.template"), true},
		"an action that ran once":          {ignoringAll + keeper("1"), false},
		"the change replaces the resource": {replaced + keeper("local.template"), true},
	} {
		in := pipelinetest.Files{"main.tf": tt.text}.Load(t, formats)
		changed, findings := pipelinetest.Edit(t, in, pipelinetest.Set(t, "liveness.timeoutSeconds=5"))
		testkit.Equal(t, name+": edited", tt.isApplied, strings.Contains(changed["main.tf"], "{ port = 80 }, timeoutSeconds = 5 }"))
		testkit.Equal(t, name+": refused", !tt.isApplied, strings.Contains(pipelinetest.Findings(findings), "ignore_changes covers"))
	}
}

func TestIgnoreChangesRefusesOnlyWhatItCovers(t *testing.T) {
	for ignored, isRefused := range map[string]bool{
		"all":                          true,
		"[template]":                   true,
		`["template[0].container[0]"]`: true,
		"[template[0].container[0].liveness_probe[0].timeout]": true,
		"[template[0].container[0].liveness_probe[0].port]":    false,
		"[template[0].container[1]]":                           false,
		"[template[0].container[0].image, tags]":               false,
	} {
		files := pipelinetest.Files{"main.tf": shopWith("lifecycle { ignore_changes = " + ignored + " }")}
		changed, findings := pipelinetest.Edit(t, files.Load(t, formats), pipelinetest.Set(t, "liveness.timeoutSeconds=5"))
		testkit.Equal(t, ignored+": edited", !isRefused, len(changed) == 1)
		testkit.Equal(t, ignored+": refused", isRefused, strings.Contains(pipelinetest.Findings(findings), "not-settable"))
	}
}
