package containerapps_test

import (
	"fmt"
	"regexp"
	"slices"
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
	for _, row := range testkit.Decode[testkit.Explanation](t, must(t, text, append([]string{"explain", "-o", "json"}, args...)...)).Probes {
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
	for _, folder := range []string{testkit.Root("examples", "5-container-apps"), testkit.Corpus(t, "cases", "5-container-apps")} {
		patched := must(t, "", "patch", "-p", folder+"/policy.yaml", folder+"/main.tf")
		probes := effective(t, patched)
		testkit.Equal(t, "delays", [2]int32{1, 10}, [2]int32{probes["liveness"].InitialDelaySeconds, probes["readiness"].InitialDelaySeconds})
		testkit.Equal(t, "thresholds", [2]int32{3, 31}, [2]int32{probes["readiness"].SuccessThreshold, probes["startup"].FailureThreshold})
		testkit.Equal(t, "has a success threshold", false, strings.Contains(patched, "success_count_threshold"))
		testkit.Contains(t, strings.Join(strings.Fields(must(t, patched, "convert", "--to", "arm")), ""), `"successThreshold":1,"failureThreshold":31`)
	}
}

// recordedBlock rebuilds a case of azurerm-verdicts.tsv.
func recordedBlock(kind, name string) string {
	block := func(lines ...string) string { return kind + "_probe {\n" + strings.Join(lines, "\n") + "\n}\n" }
	header := func(name, value string) string { return fmt.Sprintf("header {\nname = %q\nvalue = %q\n}", name, value) }
	const http, tcp, port = `transport = "HTTP"`, `transport = "TCP"`, "port = 80"
	dynamic := func(over string) string {
		return fmt.Sprintf("dynamic \"%s_probe\" {\nfor_each = %s\ncontent {\n%s\n%s\ntimeout = %[1]s_probe.value\n}\n}\n", kind, over, http, port)
	}
	switch key, value, _ := strings.Cut(name, "="); key {
	case "transport":
		return block(fmt.Sprintf("transport = %q", value), port)
	case "port":
		return block(http, name)
	case "misc":
		return map[string]string{
			"dynamic_literal999": dynamic("[999]"), "dynamic_var999": dynamic("[var.big]"), "emptypath": block(http, port, `path = ""`), "frac": block(http, port, "timeout = 1.5"),
			"hdr_badname": block(http, port, header("a b", "c")), "hdr_dup": block(http, port, header("a", "b"), header("a", "c")),
			"hdr_emptyname": block(http, port, header("", "b")), "hdr_emptyval": block(http, port, header("a", "")),
			"local999": block(http, port, "timeout = local.big"), "var999": block(http, port, "timeout = var.big"), "noport": block(http), "notransport": block(port),
			"noslash": block(http, port, `path = "a"`), "null": block(http, port, "timeout = null"), "strnum": block(http, port, `timeout = "5"`),
			"tcp_header": block(tcp, port, header("a", "b")), "tcp_path": block(tcp, port, `path = "/"`),
			"timeout_gt_interval": block(http, port, "timeout = 20"), "twoblocks": block(http, port) + block(tcp, port),
		}[value]
	}
	return block(http, port, name)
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
		text := fmt.Sprintf("variable \"big\" {\ndefault = 999\n}\nlocals {\nbig = 999\n}\nresource %q \"a\" {\ntemplate {\ncontainer {\n%s}\n}\n}\n", fields[0], recordedBlock(fields[1], fields[2]))
		want, got := stricter[fields[2]], ""
		if fields[3] != "ok" {
			want = "rejected"
		}
		for _, f := range testkit.Decode[testkit.Findings](t, run(t, text, "lint", "-o", "json").Stdout).Findings {
			if f.Rejected {
				got = "rejected"
			} else if got == "" && f.Severity != "info" {
				got = f.Severity
			}
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", record, got, want)
		}
	}
}

func TestConvertingThereAndBackKeepsTheProbe(t *testing.T) {
	for i := range 200 {
		text := rapid.Custom(testkit.PortablePod).Example(i)
		want := effective(t, text)
		for _, to := range slices.Concat([][]string{{"arm", "azurerm"}, {"azurerm", "arm"}}[i%2], []string{"kubernetes"}) {
			text = must(t, text, "convert", "--to", to)
			testkit.Equal(t, text, want, effective(t, text))
		}
	}
}

// asAzapi turns a template into an azapi resource, in HCL's usual layout or on one line.
func asAzapi(template string, oneLine bool) string {
	body := template[strings.Index(template, `"template"`):strings.LastIndex(template, "\n    }")]
	body = regexp.MustCompile(`"\[(\[.*\])"`).ReplaceAllString(body, `"$1"`)
	body = strings.NewReplacer("${", "$${", "%{", "%%{").Replace(regexp.MustCompile(`(?m)^ *"(\w+)":`).ReplaceAllString(body, "$1 ="))
	if oneLine {
		body = strings.ReplaceAll(body, "\n", " ")
	}
	return string(hclwrite.Format([]byte("resource \"azapi_resource\" \"a\" {\ntype = \"Microsoft.App/containerApps@2025-01-01\"\nbody = jsonencode({\nproperties = {\n" + body + "\n})\n}\n")))
}

func TestAPatchedFileSaysWhatExplainForetold(t *testing.T) {
	changed := 0
	for i := range 150 {
		pod, policy := rapid.Custom(testkit.PortablePod).Example(i), testkit.Write(t, t.TempDir()+"/p.json", rapid.Custom(testkit.PortablePolicy).Example(i))
		if run(t, pod, "patch", "-p", policy, "--allow-unmatched").Code == 2 {
			continue // the policy overrides nothing
		}
		template, terraform := must(t, pod, "convert", "--to", "arm"), must(t, pod, "convert", "--to", "azurerm")
		commented := strings.ReplaceAll(template, "},\n", "}, // and\n")
		for _, text := range []string{template, commented, terraform, strings.ReplaceAll(terraform, "\n", "\r\n"), asAzapi(template, false), asAzapi(template, true)} {
			patched := must(t, text, "patch", "-p", policy, "--allow-unmatched")
			testkit.Equal(t, patched, effective(t, text, "-p", policy, "--allow-unmatched"), effective(t, patched))
			testkit.Equal(t, "a second run", patched, must(t, patched, "patch", "-p", policy, "--allow-unmatched"))
			if text[0] != '{' {
				testkit.Equal(t, "formatted", string(hclwrite.Format([]byte(patched))), patched)
				testkit.Equal(t, "line ends", strings.Contains(text, "\r"), strings.Count(patched, "\r\n") == strings.Count(patched, "\n"))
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
		">= 3.0": "4.66 and later", "~> 4.0": "4.66 and later", "~> 3.100": "before 4.7", "~> 4.7.0": "4.7 to 4.61", "= 4.63.9": "4.62 to 4.65",
		"< 4.62": "4.7 to 4.61", "> 4.65.0, < 4.66.0": "4.62 to 4.65", "<= 4.66.0": "4.66 and later", "<= 4.66.0, != 4.66.0": "4.62 to 4.65",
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

func TestGeneratedTable(t *testing.T) {
	const start, end = "<!-- Generated by make generate. -->\n\n", "\n<!-- End of the generated part. -->"
	table := "| Setting | azurerm's name | Probe | Kubernetes | ARM |"
	platforms := []*engine.Platform{engine.Kubernetes(), containerapps.ARMTable()}
	for _, release := range slices.Delete(slices.Clone(containerapps.Releases), 1, 2) {
		platforms, table = append(platforms, release.Table(false)), table+" azurerm "+strings.Replace(release.Name, "4.61", "4.65", 1)+" |"
	}
	table += "\n" + strings.Repeat("|---", 3+len(platforms)) + "|\n"
	for _, f := range engine.NumberFields() {
		for _, k := range engine.Kinds() {
			table += fmt.Sprintf("| `%s` | `%s` | %s |", f, containerapps.Attributes[f], k)
			for _, p := range platforms {
				switch s := p.Defaults.Setting(k, f); {
				case s.Unsupported:
					table += " none |"
				case f == engine.FieldGracePeriod:
					table += strings.Replace(fmt.Sprintf(" the pod's; %d to %d |", s.Min, s.Max), "to 0", "or more", 1)
				default:
					table += strings.NewReplacer("to 0", "or more", "1 to 1 ", "only 1 ").Replace(fmt.Sprintf(" %d; %d to %d |", s.Default, s.Min, s.Max))
				}
			}
			table += "\n"
		}
	}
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
