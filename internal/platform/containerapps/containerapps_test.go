package containerapps_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclwrite"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"pgregory.net/rapid"

	"github.com/probesmith/probesmith/internal/cli"
	"github.com/probesmith/probesmith/internal/platform/containerapps"
	"github.com/probesmith/probesmith/internal/syntax/tfconfig"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

func run(t *testing.T, stdin string, args ...string) testkit.Outcome {
	var out, errs strings.Builder
	code := cli.Main(t.Context(), append(args, "--no-profiles"), cli.Streams{In: strings.NewReader(stdin), Out: &out, Err: &errs})
	return testkit.Outcome{Stdout: out.String(), Stderr: errs.String(), Code: code}
}

func must(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	out := run(t, stdin, args...)
	if out.Code != 0 {
		t.Fatalf("%q: %s%s\n%s", args, out.Stdout, out.Stderr, stdin)
	}
	return out.Stdout
}

// effective returns each probe, with its port as a number.
func effective(t *testing.T, text string, args ...string) map[string]corev1.Probe {
	t.Helper()
	probes := map[string]corev1.Probe{}
	explained := must(t, text, append([]string{"explain", "-o", "json"}, args...)...)
	for _, row := range testkit.Decode[testkit.Explanation](t, explained).Probes {
		var port *intstr.IntOrString
		if get := row.Effective.HTTPGet; get != nil {
			port = &get.Port
		} else {
			port = &row.Effective.TCPSocket.Port
		}
		if number, named := (&engine.Container{Ports: testkit.Ports}).PortNumber(port.StrVal); named {
			*port = intstr.FromInt32(number)
		}
		probes[row.Probe] = row.Effective
	}
	return probes
}

func TestCase5ContainerApps(t *testing.T) {
	t.Run("the example", func(t *testing.T) { checkCase5(t, testkit.Root("examples", "5-container-apps")) })
	t.Run("the report", func(t *testing.T) { checkCase5(t, testkit.Corpus(t, "cases", "5-container-apps")) })
}

func checkCase5(t *testing.T, folder string) {
	patched := must(t, "", "patch", "-p", folder+"/policy.yaml", folder+"/main.tf")
	probes := effective(t, patched)
	testkit.Equal(t, "the liveness delay", 1, probes["liveness"].InitialDelaySeconds)
	testkit.Equal(t, "the readiness delay", 10, probes["readiness"].InitialDelaySeconds)
	testkit.Equal(t, "the readiness successes", 3, probes["readiness"].SuccessThreshold)
	testkit.Equal(t, "the startup failures", 31, probes["startup"].FailureThreshold)
	testkit.Equal(t, "has a success threshold", false, strings.Contains(patched, "success_count_threshold"))

	template := must(t, patched, "convert", "--to", "arm")
	testkit.Contains(t, strings.Join(strings.Fields(template), ""), `"successThreshold":1,"failureThreshold":31`)
}

// recordedBlock rebuilds a case of azurerm-verdicts.tsv, whose name is an attribute with its value, or "misc=" and a word.
func recordedBlock(kind, name string) string {
	const http, tcp, port = `transport = "HTTP"`, `transport = "TCP"`, "port = 80"
	block := func(lines ...string) string { return kind + "_probe {\n" + strings.Join(lines, "\n") + "\n}\n" }
	header := func(name, value string) string { return fmt.Sprintf("header {\nname = %q\nvalue = %q\n}", name, value) }
	dynamic := func(timeouts string) string {
		return fmt.Sprintf(`dynamic "%[1]s_probe" {
  for_each = %[2]s
  content {
    transport = "HTTP"
    port      = 80
    timeout   = %[1]s_probe.value
  }
}
`, kind, timeouts)
	}

	key, value, _ := strings.Cut(name, "=")
	switch key {
	case "transport":
		return block(fmt.Sprintf("transport = %q", value), port)
	case "port":
		return block(http, name)
	case "misc":
		return map[string]string{
			"dynamic_literal999":  dynamic("[999]"),
			"dynamic_var999":      dynamic("[var.big]"),
			"emptypath":           block(http, port, `path = ""`),
			"frac":                block(http, port, "timeout = 1.5"),
			"hdr_badname":         block(http, port, header("a b", "c")),
			"hdr_dup":             block(http, port, header("a", "b"), header("a", "c")),
			"hdr_emptyname":       block(http, port, header("", "b")),
			"hdr_emptyval":        block(http, port, header("a", "")),
			"local999":            block(http, port, "timeout = local.big"),
			"var999":              block(http, port, "timeout = var.big"),
			"noport":              block(http),
			"notransport":         block(port),
			"noslash":             block(http, port, `path = "a"`),
			"null":                block(http, port, "timeout = null"),
			"strnum":              block(http, port, `timeout = "5"`),
			"tcp_header":          block(tcp, port, header("a", "b")),
			"tcp_path":            block(tcp, port, `path = "/"`),
			"timeout_gt_interval": block(http, port, "timeout = 20"),
			"twoblocks":           block(http, port) + block(tcp, port),
		}[value]
	}
	return block(http, port, name)
}

// configuration returns Terraform with a resource of some type, whose container has some lines.
func configuration(resourceType, inContainer string) string {
	return fmt.Sprintf(`variable "big" { default = 999 }
locals { big = 999 }
resource %q "a" {
  template {
    container {
%s
    }
  }
}
`, resourceType, inContainer)
}

func lintFindings(t *testing.T, text string) []testkit.Finding {
	return testkit.Decode[testkit.Findings](t, run(t, text, "lint", "-o", "json").Stdout).Findings
}

// lintVerdict returns "rejected" if lint says so of anything, else its first severity above info, else "".
func lintVerdict(t *testing.T, text string) (verdict string) {
	for _, f := range lintFindings(t, text) {
		if f.Rejected {
			return "rejected"
		}
		if verdict == "" && f.Severity != "info" {
			verdict = f.Severity
		}
	}
	return verdict
}

func TestTheRecordedVerdictsAgree(t *testing.T) {
	// Where validate passes and lint does not, with the verdict of lint.
	stricter := map[string]string{
		"misc=var999":         "rejected", // validate does not look at a variable's default; plan does
		"misc=dynamic_var999": "rejected",
		"misc=twoblocks":      "error",   // the provider sends neither
		"misc=hdr_badname":    "error",   // no such request can be sent
		"misc=tcp_path":       "warning", // the provider drops these
		"misc=tcp_header":     "warning",
	}
	records := strings.Split(strings.TrimSpace(testkit.Read(t, "testdata/azurerm-verdicts.tsv")), "\n")[1:]
	testkit.Equal(t, "records", 714, len(records))
	for _, record := range records {
		fields := strings.Split(record, "\t")
		resourceType, kind, name, ofValidate := fields[0], fields[1], fields[2], fields[3]
		want := stricter[name]
		if ofValidate != "ok" {
			want = "rejected"
		}
		testkit.Equal(t, record, want, lintVerdict(t, configuration(resourceType, recordedBlock(kind, name))))
	}
}

func TestConvertingThereAndBackKeepsTheProbe(t *testing.T) {
	for i := range 200 {
		text := rapid.Custom(testkit.PortablePod).Example(i)
		want := effective(t, text)
		route := []string{"arm", "azurerm", "kubernetes"}
		if i%2 == 1 {
			route = []string{"azurerm", "arm", "kubernetes"}
		}
		for _, to := range route {
			text = must(t, text, "convert", "--to", to)
			testkit.Equal(t, text, want, effective(t, text))
		}
	}
}

var (
	escapedForARM = regexp.MustCompile(`"\[(\[.*\])"`)
	keyInJSON     = regexp.MustCompile(`(?m)^ *"(\w+)":`)
	escapeForHCL  = strings.NewReplacer("${", "$${", "%{", "%%{")
)

// asAzapi turns a template into an azapi resource, in HCL's usual layout or on one line.
func asAzapi(template string, oneLine bool) string {
	// This runs from the key "template" to the brace that closes the resource's properties.
	properties := template[strings.Index(template, `"template"`):strings.LastIndex(template, "\n    }")]
	properties = escapedForARM.ReplaceAllString(properties, `"$1"`)
	properties = keyInJSON.ReplaceAllString(properties, "$1 =")
	properties = escapeForHCL.Replace(properties)
	if oneLine {
		properties = strings.ReplaceAll(properties, "\n", " ")
	}
	return string(hclwrite.Format([]byte(`resource "azapi_resource" "a" {
type = "Microsoft.App/containerApps@2025-01-01"
body = jsonencode({
properties = {
` + properties + `
})
}
`)))
}

// everyWayToWrite returns a pod's probes in each form that can be edited.
func everyWayToWrite(t *testing.T, pod string) []string {
	template := must(t, pod, "convert", "--to", "arm")
	terraform := must(t, pod, "convert", "--to", "azurerm")
	return []string{
		template,
		strings.ReplaceAll(template, "},\n", "}, // and\n"),
		terraform,
		strings.ReplaceAll(terraform, "\n", "\r\n"),
		asAzapi(template, false),
		asAzapi(template, true),
	}
}

func TestAPatchedFileSaysWhatExplainForetold(t *testing.T) {
	changed := 0
	for i := range 150 {
		pod := rapid.Custom(testkit.PortablePod).Example(i)
		policy := testkit.Write(t, t.TempDir()+"/p.json", rapid.Custom(testkit.PortablePolicy).Example(i))
		if run(t, pod, "patch", "-p", policy, "--allow-unmatched").Code == 2 {
			continue // the policy overrides nothing
		}
		for _, text := range everyWayToWrite(t, pod) {
			patched := must(t, text, "patch", "-p", policy, "--allow-unmatched")
			testkit.Equal(t, patched, effective(t, text, "-p", policy, "--allow-unmatched"), effective(t, patched))
			testkit.Equal(t, "a second run", patched, must(t, patched, "patch", "-p", policy, "--allow-unmatched"))
			if isHCL := !strings.HasPrefix(text, "{"); isHCL {
				testkit.Equal(t, "formatted", string(hclwrite.Format([]byte(patched))), patched)
				everyLineEndsInCRLF := strings.Count(patched, "\r\n") == strings.Count(patched, "\n")
				testkit.Equal(t, "has CRLF", strings.Contains(text, "\r"), everyLineEndsInCRLF)
			}
			if patched != text {
				changed++
			}
		}
		if t.Failed() {
			return
		}
	}
	if changed < 600 {
		t.Errorf("only %d files were changed", changed)
	}
}

func TestTheNewestProviderThatAConstraintAllows(t *testing.T) {
	for constraint, release := range map[string]string{
		">= 3.0":               "4.66 and later",
		"~> 4.0":               "4.66 and later",
		"~> 3.100":             "before 4.7",
		"~> 4.7.0":             "4.7 to 4.61",
		"= 4.63.9":             "4.62 to 4.65",
		"< 4.62":               "4.7 to 4.61",
		"> 4.65.0, < 4.66.0":   "4.62 to 4.65",
		"<= 4.66.0":            "4.66 and later",
		"<= 4.66.0, != 4.66.0": "4.62 to 4.65",
	} {
		chosen, evidence := containerapps.ReleaseFor(tfconfig.Versions{Constraints: []string{constraint}})
		testkit.Equal(t, constraint, release, chosen.Name)
		testkit.Equal(t, constraint, "the limits are those of azurerm "+release+", going by the version constraint", evidence)
	}
}

func TestRealFiles(t *testing.T) {
	folder := testkit.Corpus(t, "data", "azure")
	testkit.Contains(t, run(t, "", "lint", folder).Stderr, "12 probes of 5 workloads in 5 files: 0 errors, 0 warnings")
}

// tableCell gives a setting's default, and then its range.
func tableCell(f engine.Field, s engine.Setting) string {
	if s.Unsupported {
		return "none"
	}
	byDefault := fmt.Sprint(s.Default)
	if f == engine.FieldGracePeriod {
		byDefault = "the pod's"
	}
	switch s.Max {
	case 0:
		return fmt.Sprintf("%s; %d or more", byDefault, s.Min)
	case s.Min:
		return fmt.Sprintf("%s; only %d", byDefault, s.Min)
	}
	return fmt.Sprintf("%s; %d to %d", byDefault, s.Min, s.Max)
}

func TestGeneratedTable(t *testing.T) {
	releases := containerapps.Releases
	columns := []struct {
		title string
		table *engine.Platform
	}{
		{"Kubernetes", engine.Kubernetes()},
		{"ARM", containerapps.ARMTable()},
		{"azurerm " + releases[0].Name, releases[0].Table(false)},
		{"azurerm 4.7 to 4.65", releases[2].Table(false)}, // the two releases in that range differ only for jobs
		{"azurerm " + releases[3].Name, releases[3].Table(false)},
	}
	table := "| Setting | azurerm's name | Probe |"
	for _, column := range columns {
		table += " " + column.title + " |"
	}
	table += "\n" + strings.Repeat("|---", 3+len(columns)) + "|\n"
	for _, f := range engine.NumberFields() {
		for _, k := range engine.Kinds() {
			table += fmt.Sprintf("| `%s` | `%s` | %s |", f, containerapps.Attributes[f], k)
			for _, column := range columns {
				table += " " + tableCell(f, column.table.Defaults.Setting(k, f)) + " |"
			}
			table += "\n"
		}
	}

	const start, end = "<!-- Generated by make generate. -->\n\n", "\n<!-- End of the generated part. -->"
	path := testkit.Root("docs", "container-apps.md")
	above, rest, _ := strings.Cut(testkit.Read(t, path), start)
	_, below, _ := strings.Cut(rest, end)
	testkit.Generated(t, path, above+start+table+end+below)
}

func TestALargeFileReadsAsItsPartsDo(t *testing.T) {
	example := testkit.Read(t, testkit.Root("examples", "5-container-apps", "main.tf"))
	_, app, _ := strings.Cut(example, "resource ")
	many := strings.Repeat("resource "+app, 40)
	for _, text := range []string{many, "/*\n" + many + "*/\n" + many, "locals {\n  a = <<E\n" + many + "E\n}\n" + many} {
		rows := testkit.Decode[testkit.Explanation](t, must(t, text, "explain", "-o", "json")).Probes
		testkit.Equal(t, "probes", 80, len(rows))
		testkit.Equal(t, "the last line", strings.Count(text, "\n")-5, rows[79].Sources["handler"].Line)
		patched := must(t, text, "patch", "--set", "readiness.tcpSocket.port=8081")
		testkit.Equal(t, "patched", text[:len(text)-len(many)]+strings.ReplaceAll(many, "8080 #", "8081 #"), patched)
	}
}

func TestAnEndlessExpressionIsRefused(t *testing.T) {
	for _, link := range []string{"-", "!", "1+", "1==\n", "a ? b : ", "("} {
		out := run(t, "locals {\n  a = ("+strings.Repeat(link, 200_000)+"1)\n}\n", "lint")
		testkit.Equal(t, link, 2, out.Code)
		testkit.Contains(t, out.Stderr, " than the limit of 1")
	}
}

func TestALockedVersionBeatsTheConstraintsAndWithNeitherTheNewestIsAssumed(t *testing.T) {
	release, evidence := containerapps.ReleaseFor(tfconfig.Versions{Locked: "4.10.0", Constraints: []string{">= 4.0"}})
	testkit.Equal(t, "the locked release", "4.7 to 4.61", release.Name)
	testkit.Contains(t, evidence, "going by the lock file")

	for _, constraints := range [][]string{nil, {"latest"}, {"> 5.0", "< 4.0"}} {
		_, evidence = containerapps.ReleaseFor(tfconfig.Versions{Constraints: constraints})
		testkit.Equal(t, fmt.Sprint(constraints), "assumed azurerm 4.66 and later, since nothing shows the version", evidence)
	}
}

func TestWhatIsWrittenInThePlaceOfAProbeIsRejectedWithAHint(t *testing.T) {
	azurerm := func(lines string) string { return configuration("azurerm_container_app", lines) }
	azFile := func(fields string) string {
		return "properties: {template: {containers: [{name: web, " + fields + "}]}}"
	}
	for text, want := range map[string]string{
		azurerm("livenes_probe {}"):                                               "did you mean liveness_probe?",
		azurerm("liveness_probe = {}"):                                            "remove the =",
		azurerm(recordedBlock("liveness", "period_seconds=5")):                    "did you mean interval_seconds?",
		azurerm(recordedBlock("liveness", "timout=5")):                            "did you mean timeout?",
		azFile("livenessProbe: {}"):                                               `a container has no field "livenessProbe"`,
		azFile("probes: {type: Liveness}"):                                        "and must be a list",
		azFile("probes: [{type: Live}]"):                                          `a probe's type is "Live"`,
		azFile("probes: [{type: Liveness, grpc: {port: 80}}]"):                    "use httpGet or tcpSocket",
		azFile("probes: [{type: Startup, httpGet: {port: 80, protocol: HTTP2}}]"): "unknown-field: Container Apps have no httpGet.protocol",
	} {
		rejected := ""
		for _, f := range (testkit.Findings{Findings: lintFindings(t, text)}).Rejected() {
			rejected += fmt.Sprintf("%s: %s; %s\n", f.Rule, f.Message, f.Hint)
		}
		testkit.Contains(t, rejected, want)
	}
}
