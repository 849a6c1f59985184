package terraform_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

// inProbe returns the values of an app, or marks of the same shape, with some for its liveness probe.
func inProbe(members string) string {
	return `{"template": [{"container": [{"liveness_probe": [{` + members + `}]}]}]}`
}

// plan returns a plan of one app in a child module. Its resource and its change get some more members.
func plan(inResource, change string) *pipeline.Input { return paddedPlan(inResource, change, 0) }

// paddedPlan is plan with so many bytes more.
func paddedPlan(inResource, change string, padding int) *pipeline.Input {
	values := inProbe(`"transport": "HTTP", "port": 80, "path": "/hunter2", "timeout": 2, "termination_grace_period_seconds": 0`)
	return pipeline.New(formats, pipelinetest.File("plan.json", `{
"planned_values": {"root_module": {"child_modules": [{"resources": [
  {"address": "module.a.app", "type": "azurerm_container_app", `+inResource+` "values": `+values+`}
]}]}},
"resource_changes": [
  {"address": "module.a.app", "change": {`+change+`}},
  {"address": "module.a.app", "deposed": "old", "change": {"after_unknown": true}}
],
"configuration": {"provider_config": {"azurerm": {"name": "azurerm", "version_constraint": "~> 3.100"}}},
"variables": {"padding": {"value": "`+strings.Repeat("a", padding)+`"}}
}`))
}

func TestAPlanHidesWhatIsSensitiveOrUnknown(t *testing.T) {
	const (
		whole       = "httpGet port=80 scheme=HTTP path=/hunter2 timeoutSeconds=2"
		withoutPath = "httpGet port=80 scheme=HTTP timeoutSeconds=2 ?httpGet.path"
	)
	for name, tt := range map[string]struct{ inResource, change, want string }{
		"nothing is marked":         {want: whole},
		"marked false":              {change: `"after_sensitive": ` + inProbe(`"path": false`), want: whole},
		"sensitive in the resource": {inResource: `"sensitive_values": ` + inProbe(`"path": true`) + `,`, want: withoutPath},
		"sensitive in the change":   {change: `"after_sensitive": ` + inProbe(`"path": true`), want: withoutPath},
		"unknown, and so left out":  {change: `"after_unknown": ` + inProbe(`"interval_seconds": true`), want: whole + " ?periodSeconds"},
		"a whole block":             {change: `"after_sensitive": {"template": true}`, want: "?"},
		"the whole resource":        {inResource: `"sensitive_values": true,`, want: "?"},
	} {
		pod := pipelinetest.OnlyPod(t, plan(tt.inResource, tt.change))
		container := pod.Containers[0]
		testkit.Equal(t, name, tt.want, pipelinetest.Written(container.Probes[engine.Liveness]))
		_, excerpt := container.Quote(engine.Liveness, "timeoutSeconds", model.Value)
		testkit.Equal(t, name+": the line that is quoted", source.Excerpt{}, excerpt)

		fromParts := pipelinetest.OnlyPod(t, paddedPlan(tt.inResource, tt.change, 1<<20))
		testkit.Equal(t, name+" in a large plan", tt.want, pipelinetest.Written(fromParts.Containers[0].Probes[engine.Liveness]))
		testkit.Equal(t, name+": the place in a large plan", pod.Position, fromParts.Position)
		testkit.Equal(t, name+": the version in a large plan", pod.Assumed, fromParts.Assumed)
	}
}

func TestAPlanShowsTheProvidersVersion(t *testing.T) {
	pod := pipelinetest.OnlyPod(t, plan("", ""))
	testkit.Equal(t, "the workload", "ContainerApp/module.a.app", pod.String())
	testkit.Equal(t, "the version", "the limits are those of azurerm before 4.7, going by the version constraint", pod.Assumed)
}

func TestAPlanIsNeverEdited(t *testing.T) {
	changed, findings := pipelinetest.Edit(t, plan("", ""), pipelinetest.Set(t, "liveness.timeoutSeconds=5"))
	testkit.Equal(t, "files changed", 0, len(changed))
	testkit.Contains(t, pipelinetest.Findings(findings), "error not-settable", "the configuration of module.a.app (this is only its plan)")
}

func TestAStateIsReadAsAPlanIs(t *testing.T) {
	const body = `{"properties": {"template": {"containers": [{"probes": [{"type": "Startup", "tcpSocket": {"port": 80}}]}]}}}`
	state := fmt.Sprintf(`{"values": {"root_module": {"resources": [
  {"address": "data.app", "mode": "data", "type": "azurerm_container_app", "values": %s},
  {"address": "acme_pod.api", "type": "acme_pod", "values": {"liveness_probe": [{"timeout_seconds": 1}]}},
  {"address": "acme_pod.idle", "type": "acme_pod", "values": {"liveness_probe": []}},
  {"address": "azapi_resource.job", "type": "azapi_resource", "values": {"type": "Microsoft.App/jobs@2025-01-01", "body": %q}}
]}}}`, inProbe(""), body)

	pods, coverage := pipelinetest.Read(t, pipeline.New(formats, pipelinetest.File("state.json", state)))
	testkit.Equal(t, "workloads", []string{"ContainerAppJob/azapi_resource.job"}, pipelinetest.Workloads(pods))
	testkit.Equal(t, "the probe", "tcpSocket port=80", pipelinetest.Written(pods[0].Containers[0].Probes[engine.Startup]))
	testkit.Equal(t, "unread", []string{"state.json:3 unsupported-resource: acme_pod.api"}, pipelinetest.Unread(coverage.Unread))
}

func TestTheLogOfAPlanIsAnError(t *testing.T) {
	const log = `{"@module":"tofu.ui","type":"version","ui":"1.2"}` + "\n" + `{"@module":"tofu.ui","type":"change_summary"}` + "\n"
	_, coverage := pipelinetest.Read(t, pipeline.New(formats, pipelinetest.File("plan.json", log)))
	testkit.Contains(t, fmt.Sprint(coverage.Unreadable), "plan.json:1", "the log of a Terraform run")
}
