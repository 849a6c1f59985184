package cli_test

import (
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/xeipuuv/gojsonschema"
	"sigs.k8s.io/yaml"

	"github.com/probesmith/probesmith/internal/support/term"
	"github.com/probesmith/probesmith/internal/testkit"
)

var everyReport = [][]string{
	{"lint"}, {"lint", "-o", "json"}, {"lint", "-o", "sarif"}, {"lint", "-o", "github"},
	{"explain"}, {"explain", "-o", "html"}, {"explain", "-o", "json"}, {"explain", "-o", "table"},
}

func TestSecretsAreMaskedInEveryReport(t *testing.T) {
	manifest := `kind: Pod
x: {token: &t s3cret, containers: [{name: z, image: z, startupProbe: {grpc: {port: 0}}}]}
spec:
  containers:
    - name: a
      image: a
      env: [{name: PASSWORD, value: s3cret}]
      livenessProbe: {timeoutSeconds: 0, httpGet: {port: "80", httpHeaders: [{name: X-Custom, value: s3cret}, {name: Cookie, value: *t}]}}
      readinessProbe:
        httpGet:
          port: 80
          httpHeaders:
            - name: Authorization
              value: "Bearer s3cret\n"
            - name: "X-Key: s3cret"
      startupProbe:
        httpGet: {port: 0, headers: {Authorization: s3cret}, httpHeaders: [{X-Key: s3cret}, "A: s3cret", {name: A, value: 53c7e7}]}
    - name: b
      image: b
      livenessProbe:
        exec: {command: [curl, -H, "X-Key: s3cret", "http://me:s3cret@localhost"]}
      readinessProbe:
        exec: {command: [sh, -c, "curl -H 'Authorization: Bearer s3cret' localhost"]}
`
	oneLine, err := yaml.YAMLToJSON([]byte(strings.Replace(manifest, "token: &t s3cret", "httpHeaders: &t s3cret", 1)))
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{manifest, string(oneLine)} {
		for _, args := range everyReport {
			out := run(t, text, args...)
			isMeantToBeApplied := args[0] == "explain" && args[len(args)-1] == "json"
			shown := out.Stdout + out.Stderr
			if strings.Contains(shown, "s3cret") != isMeantToBeApplied || len(out.Stdout) < 400 {
				t.Errorf("%v:\n%s", args, shown)
			}
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	manifest := `kind: Pod
metadata: {name: "<script>alert(1)</script>\e[2J\n::error::forged ##[error]forged \u202e"}
spec:
  containers:
    - name: "\"><img src=x onerror=alert(1)>\u009b"
      image: a
      livenessProbe: {exec: {command: [sh, -c, "</table><b>\a", x]}, periodSeconds: 0, "\e]0;title": 1}
`
	for _, args := range everyReport {
		out := run(t, manifest, args...)
		format := args[len(args)-1]
		banned := []string{"\x1b", "\a", "\n::error::forged"}
		switch format {
		case "html":
			banned = append(banned, "<script>alert", "<img", "</table><b>", "\u202e")
		case "github":
			banned = append(banned, "##[")
		case "lint", "explain", "table":
			banned = append(banned, "\u009b", "\u202e")
		}
		for _, text := range banned {
			if strings.Contains(out.Stdout+out.Stderr, text) || !strings.Contains(out.Stdout, "forged") {
				t.Errorf("%v lets %q through:\n%s", args, text, out.Stdout)
			}
		}
	}
}

func TestSARIFIsValid(t *testing.T) {
	// The module holds the 2.1.0 schema in a string. Its own Validate checks what it writes, not what it read.
	folder := testkit.Run(t, "", "go", "list", "-f", "{{.Dir}}", "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif")
	schema := gojsonschema.NewStringLoader(strings.Split(testkit.Read(t, strings.TrimSpace(folder)+"/schema.go"), "`")[1])

	broken := testkit.Write(t, t.TempDir()+"/a b#.yaml", "a: [")
	for _, paths := range [][]string{{"-"}, {broken, "missing.yaml", testkit.Root("examples")}} {
		out := run(t, "kind: Pod", append([]string{"lint", "-o", "sarif"}, paths...)...).Stdout
		result, err := gojsonschema.Validate(schema, gojsonschema.NewStringLoader(out))
		if err != nil {
			t.Fatal(err)
		}
		if !result.Valid() {
			t.Errorf("%v: %v", paths, result.Errors())
		}
		log := testkit.Decode[sarif.Report](t, out).Runs[0]
		if failed := !*log.Invocations[0].ExecutionSuccessful; failed != (len(log.Results) > 0) {
			t.Errorf("%v: %d results, failed = %v", paths, len(log.Results), failed)
		}
	}
}

// checkWidth fails the test for each line of an explanation that is too wide. A command is never wrapped, so that it can be copied.
func checkWidth(t *testing.T, out testkit.Outcome, leastLines int) {
	for line := range strings.Lines(out.Stdout) {
		if term.Width(strings.TrimSuffix(line, "\n")) > 80 && !strings.HasPrefix(line, "      kubectl ") {
			t.Errorf("too wide: %s", line)
		}
	}
	if out.Code != 0 || strings.Count(out.Stdout, "\n") < leastLines {
		t.Errorf("exit code %d: %s", out.Code, out.Stderr)
	}
}

func TestExplainFitsLongValuesInEightyColumns(t *testing.T) {
	long := `kind: Pod
metadata: {name: ` + strings.Repeat("n", 250) + `}
spec:
  containers:
    - name: ` + strings.Repeat("界", 63) + `
      image: a
      livenessProbe:
        httpGet: {port: 1, path: ` + strings.Repeat("/é", 99) + `}
        periodSeconds: 2147483647
        failureThreshold: 2147483647
        terminationGracePeriodSeconds: 9
`
	checkWidth(t, run(t, long, "explain", "--set", "liveness.timeoutSeconds=5"), 10)
}

func TestExplainFitsRealManifestsInEightyColumns(t *testing.T) {
	checkWidth(t, run(t, "", "explain", "--set", "liveness.timeoutSeconds=5", testkit.Corpus(t, "data", "manifests")), 3000)
}
