package kubernetes_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
)

func formatted(text string) string { return string(hclwrite.Format([]byte(text))) }

// patch applies a policy's entry for every container to main.tf, and returns its new text and the findings.
func patch(t *testing.T, text, entry string) (patched, findings string) {
	t.Helper()
	const head = "apiVersion: probesmith.dev/v1alpha1\nkind: ProbePolicy\nmetadata: {name: p}\n"
	applier := pipelinetest.Policies(t, head+"spec: {containers: [{name: app, "+entry+"}]}")
	files, found := pipelinetest.Edit(t, pipelinetest.Files{"main.tf": formatted(text)}.Load(t, formats), applier)
	return files["main.tf"], pipelinetest.Findings(found)
}

func TestAnEditChangesOnlyWhatDiffers(t *testing.T) {
	const quoted = "tcp_socket {\nport = \"80\" # why\n}\n"
	const command = "exec {\ncommand = [\"a\", 1]\n}"
	const fromVariable = "http_get {\npath = \"/${local.a}\"\nport = 80\n}"
	const header = "http_header {\nname = \"A\"\nvalue = \"b\"\n}\n"
	const local = "locals {\na = \"x\"\n}\n"
	for _, tt := range []struct{ name, before, entry, after string }{
		{
			"a timing",
			deployment(liveness(quoted + "period_seconds = 5")),
			"livenessProbe: {periodSeconds: 7, timeoutSeconds: 2}",
			deployment(liveness(quoted + "period_seconds = 7\ntimeout_seconds = 2")),
		},
		{
			"a new HTTP handler gets a path",
			deployment(liveness("period_seconds = 5\n\n" + tcp[:len(tcp)-1])),
			"livenessProbe: {httpGet: {httpHeaders: [{name: A, value: b}]}}",
			deployment(liveness("period_seconds = 5\n\nhttp_get {\npath = \"/\"\nport = 80\n\n" + header + "}")),
		},
		{
			"a new handler stands where the old one did",
			deployment(liveness(tcp + "\nperiod_seconds = 5")),
			"livenessProbe: {grpc: {}}",
			deployment(liveness("grpc {\nport = 80\n}\n\nperiod_seconds = 5")),
		},
		{
			"a new probe with a command",
			deployment("image = \"a\""),
			"livenessProbe: {exec: {command: [cat, '${a}']}}",
			deployment("image = \"a\"\n\n" + liveness("exec {\ncommand = [\"cat\", \"$${a}\"]\n}")),
		},
		{
			"a longer command",
			deployment(liveness(command)),
			"livenessProbe: {exec: {command: [b, '1', c]}}",
			deployment(liveness("exec {\ncommand = [\"b\", 1, \"c\"]\n}")),
		},
		{
			"a removal",
			deployment("image = \"a\"\n\n" + liveness(command)),
			"livenessProbe: {strategy: Remove}",
			deployment("image = \"a\""),
		},
		{
			"a copy keeps the expression",
			local + deployment(liveness(fromVariable)),
			"startupProbe: {from: livenessProbe, failureThreshold: 30}",
			local + deployment(liveness(fromVariable)+"\n\nstartup_probe {\nfailure_threshold = 30\n\n"+fromVariable+"\n}"),
		},
		{
			"a manifest gets no delay of 0",
			manifest("livenessProbe = {\ntcpSocket = { port = \"80\" }\ninitialDelaySeconds = 5\n}"),
			"livenessProbe: {initialDelaySeconds: 0, terminationGracePeriodSeconds: 9}",
			manifest("livenessProbe = {\ntcpSocket = { port = \"80\" }\nterminationGracePeriodSeconds = 9\n}"),
		},
	} {
		patched, findings := patch(t, tt.before, tt.entry)
		testkit.Equal(t, tt.name+"\n"+findings, formatted(tt.after), patched)
	}
}

func TestWhatTheProviderWouldNotTakeIsRefused(t *testing.T) {
	const oldProvider = "terraform {\nrequired_providers {\nkubernetes = { version = \"< 2.17\" }\n}\n}\n"
	const ignoring = "{\nlifecycle {\nignore_changes = [spec[0].template[0].spec[0].container]\n}\n"
	withSocket := deployment(liveness(tcp))
	for _, tt := range []struct{ text, override, want string }{
		{withSocket, "terminationGracePeriodSeconds: 5", "does not support a probe's termination_grace_period_seconds"},
		{withSocket, "tcpSocket: {host: example.com}", "does not support a probe's tcp_socket.host"},
		{oldProvider + withSocket, "grpc: {}", "a grpc block needs version 2.17.0 of the provider"},
		{deployment(liveness(tcp + tcp)), "periodSeconds: 5", "more than one tcp_socket block"},
		{deployment(liveness(tcp + "period_seconds = other.a.b")), "periodSeconds: 5", "is set by the expression"},
		{strings.Replace(withSocket, "{\n", ignoring, 1), "periodSeconds: 5", "ignore_changes covers this change"},
	} {
		patched, findings := patch(t, tt.text, "livenessProbe: {"+tt.override+"}")
		testkit.Equal(t, "the text", "", patched)
		testkit.Contains(t, findings, "error not-settable", tt.want)
	}
	patched, _ := patch(t, strings.Replace(oldProvider, "< 2.17", "~> 2.11", 1)+withSocket, "livenessProbe: {grpc: {}}")
	testkit.Contains(t, patched, "grpc {")
}

func TestAChangeThatIsNeverSentIsWrittenWithAWarning(t *testing.T) {
	const timing = "livenessProbe: {periodSeconds: 5}"
	spec := container(liveness(tcp))
	toJob := strings.NewReplacer("apps/v1", "batch/v1", "Deployment", "Job")
	jobManifest := toJob.Replace(manifest(`livenessProbe = { grpc = { port = 1 } }`))
	job := resource("kubernetes_job", "spec.template.spec", spec)
	for _, tt := range []struct{ text, entry, want string }{
		{job, timing, "never sends it to a Job that exists / apply with -replace for kubernetes_job.shop"},
		{resource("kubernetes_pod_v1", "spec", spec), timing, "never sends it to a Pod"},
		{jobManifest, timing, "the API server refuses a changed probe on a Job"},
		{job, timing + ", readinessProbe: {from: livenessProbe}", ""},
		{resource("kubernetes_cron_job_v1", "spec.job_template.spec.template.spec", spec), timing, ""},
	} {
		patched, findings := patch(t, tt.text, tt.entry)
		testkit.Contains(t, patched, "= 5")
		testkit.Contains(t, findings, tt.want)
		testkit.Equal(t, "warned of "+tt.text, tt.want != "", strings.Contains(findings, "warning change-not-sent"))
	}
}
