package apply_test

import (
	"slices"
	"testing"

	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
)

// patchOfWeb returns a part of the Deployment, with some metadata for its pods and some fields for its container.
func patchOfWeb(podMetadata, fields string) string {
	return `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    metadata: {` + podMetadata + `}
    spec:
      containers: [{name: app, ` + fields + `}]
`
}

const byLabel = "target: {selector: {matchLabels: {app: web}}}, " + longerTimeout

func TestAPartTakesOnlyAPlainTimingInAStanzaThatIsThere(t *testing.T) {
	patch := patchOfWeb("", "livenessProbe: {timeoutSeconds: 2}")
	changed, _ := pipelinetest.Edit(t, stream(patch), pipelinetest.Set(t, "liveness.timeoutSeconds=5"))
	testkit.Equal(t, "a plain timing", patchOfWeb("", "livenessProbe: {timeoutSeconds: 5}"), changed["web.yaml"])

	bound := refusalOf(t, stream(patch), pipelinetest.Set(t, "liveness.atLeast.periodSeconds=5"))
	testkit.Contains(t, bound, "error unresolvable: ", "only a part of the workload, because")

	noStanza := refusalOf(t, stream(patch), pipelinetest.Set(t, "readiness.timeoutSeconds=5"))
	testkit.Contains(t, noStanza, "error unresolvable: the readiness override finds no such probe in Deployment/web (web.yaml:")
}

func TestAPartWithNoSayLeavesTheChangeToItsBase(t *testing.T) {
	patch := patchOfWeb("", "args: [--verbose]")
	changed, findings := pipelinetest.Edit(t, stream(web, patch), pipelinetest.Set(t, "liveness.atLeast.timeoutSeconds=5"))
	testkit.Equal(t, "the file", webWith("timeoutSeconds: 1", "timeoutSeconds: 5")+"---\n"+patch, changed["web.yaml"])
	testkit.Equal(t, "findings", "", pipelinetest.Findings(findings))
}

func TestPartsWithNoBaseAreNamedInAWarning(t *testing.T) {
	docs := append(slices.Repeat([]string{patchOfWeb("", "args: [--verbose]")}, 5), webWith("name: web", "name: api"))
	changed, findings := pipelinetest.Edit(t, stream(docs...), pipelinetest.Set(t, "liveness.atLeast.timeoutSeconds=5"))
	testkit.Equal(t, "files changed", 1, len(changed))
	testkit.Contains(t, pipelinetest.Findings(findings), "warning passed-over: the liveness override needs the whole", "and 2 more")
}

func TestALockOrALabelInAPatchBearsOnItsBase(t *testing.T) {
	for _, tt := range []struct{ podMetadata, spec, want string }{
		{"annotations: {probesmith.dev/lock: all}", longerTimeout, "error locked: this patch is merged with Deployment/web"},
		{"labels: {app: other}", byLabel, "error unresolvable: policy slow selects by labels"},
	} {
		in := stream(web, patchOfWeb(tt.podMetadata, "args: []"))
		testkit.Contains(t, refusalOf(t, in, pipelinetest.Policies(t, slowPolicy(tt.spec))), tt.want)
	}
}

func TestALockOnHandlersInAPatchLetsATimingChange(t *testing.T) {
	patch := patchOfWeb("annotations: {probesmith.dev/lock: handlers}", "args: []")
	changed, _ := pipelinetest.Edit(t, stream(web, patch), pipelinetest.Set(t, "liveness.timeoutSeconds=5"))
	testkit.Contains(t, changed["web.yaml"], "timeoutSeconds: 5")
	testkit.Contains(t, refusalOf(t, stream(web, patch), pipelinetest.Set(t, "liveness.grpc={}")), "error locked: ")
}

func TestAChangeThatAnUnbuiltKustomizationWouldNotKeepIsRefused(t *testing.T) {
	patching := func(path string) string {
		return "patches: [{target: {name: web}, patch: '[{op: remove, path: " + path + "}]'}]"
	}
	for line, want := range map[string]string{
		"namePrefix: prod-":                                         "",
		"commonAnnotations: {probesmith.dev/lock: all}":             "the build of kustomization.yaml locks its probes",
		"commonLabels: {app: other}":                                "gives this workload another namespace or other labels",
		patching("/spec/template/spec/containers/0/livenessProbe"):  "changes the same probe",
		patching("/spec/template/spec/containers/0/readinessProbe"): "",
		patching("/metadata/annotations/probesmith.dev~1lock"):      "has a lock",
		patching("/spec/template/metadata/labels/app"):              "may change them",
	} {
		files := pipelinetest.Files{"web.yaml": web, "kustomization.yaml": "resources: [web.yaml, absent.yaml]\n" + line}
		changed, findings := pipelinetest.Edit(t, files.Load(t, formats), pipelinetest.Policies(t, slowPolicy(byLabel)))
		testkit.Equal(t, line+" is refused", want != "", changed == nil)
		testkit.Contains(t, pipelinetest.Findings(findings), want)
	}
}
