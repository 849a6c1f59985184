package lint_test

import (
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/builtin"
	"github.com/probesmith/probesmith/internal/command/lint"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

func newLinter(t *testing.T, config lint.Config) *lint.Linter {
	t.Helper()
	linter, err := lint.New(platforms, config)
	if err != nil {
		t.Fatal(err)
	}
	return linter
}

func inputOf(files ...*source.File) *pipeline.Input {
	return pipeline.New(builtin.All().Formats(nil), files...)
}

// errorsIn returns the rule of each finding that is an error.
func errorsIn(t *testing.T, linter *lint.Linter, in *pipeline.Input) (rules []string) {
	t.Helper()
	result, err := linter.Run(in)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range result.List {
		if f.Severity == engine.SeverityError {
			rules = append(rules, f.Rule)
		}
	}
	return rules
}

// quotedPort has one fault, which has one right answer.
const quotedPort = `apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: app
      image: app
      readinessProbe:
        tcpSocket: {port: "8080"} # the server
`

func TestARuleThatDoesNotExistIsAnError(t *testing.T) {
	_, err := lint.New(platforms, lint.Config{Disable: []string{"no-handlers"}})
	f := model.FindingFromError(err)
	testkit.Equal(t, "the error", `there is no rule "no-handlers" / did you mean no-handler?`, f.Message+" / "+f.Hint)
}

func TestARuleThatIsOffNeitherFindsNorRepairs(t *testing.T) {
	ignored := strings.Replace(quotedPort, "{name: web}", "{name: web, annotations: {probesmith.dev/ignore: invalid-value}}", 1)
	for name, tt := range map[string]struct {
		config lint.Config
		text   string
		faults int
	}{
		"on":                   {text: quotedPort, faults: 1},
		"off in the config":    {text: quotedPort, config: lint.Config{Disable: []string{"invalid-value"}}},
		"off by an annotation": {text: ignored},
	} {
		linter, in := newLinter(t, tt.config), inputOf(pipelinetest.File("web.yaml", tt.text))
		testkit.Equal(t, name+": errors", tt.faults, len(errorsIn(t, linter, in)))
		repaired, err := linter.Repair(in)
		if err != nil {
			t.Fatal(err)
		}
		testkit.Equal(t, name+": repairs", tt.faults, repaired.Count)
	}
}

func TestARepairChangesNothingUntilItIsShown(t *testing.T) {
	file := pipelinetest.File("web.yaml", quotedPort)
	linter, in := newLinter(t, lint.Config{}), inputOf(file)
	repaired, err := linter.Repair(in)
	if err != nil {
		t.Fatal(err)
	}
	testkit.Equal(t, "errors before", []string{"invalid-value"}, errorsIn(t, linter, in))

	repaired.ShowIn(in)
	testkit.Equal(t, "the text", strings.Replace(quotedPort, `"8080"`, "8080", 1), string(file.Text))
	testkit.Equal(t, "errors after", nil, errorsIn(t, linter, in))
}

func TestAFileThatCannotBeReadWholeOrIsEncryptedIsNotRepaired(t *testing.T) {
	repaired, err := newLinter(t, lint.Config{}).Repair(inputOf(
		pipelinetest.File("broken.yaml", quotedPort+"---\nkind: ["),
		pipelinetest.File("encrypted.yaml", quotedPort+"sops: {mac: 'ENC[AES256_GCM,data:a]', version: 3.9.0}\n"),
		pipelinetest.File("web.yaml", quotedPort),
	))
	if err != nil {
		t.Fatal(err)
	}
	splices := map[string]int{}
	for _, edit := range repaired.Edits {
		splices[edit.File.Name] = len(edit.Splices)
	}
	testkit.Equal(t, "splices", map[string]int{"broken.yaml": 0, "encrypted.yaml": 0, "web.yaml": 1}, splices)
	testkit.Equal(t, "is whole", false, repaired.IsWhole)
}

func TestReplicasShareOneFinding(t *testing.T) {
	replica := strings.Replace(quotedPort, "{name: web}", "{name: a, ownerReferences: [{kind: Job, name: web, controller: true}]}", 1)
	in := inputOf(pipelinetest.File("pods.yaml", replica+"---\n"+strings.Replace(replica, "{name: a,", "{name: b,", 1)))
	testkit.Equal(t, "errors", []string{"invalid-value"}, errorsIn(t, newLinter(t, lint.Config{}), in))
}

func TestAPortNameOfAnotherContainerGetsItsNumberAsAHint(t *testing.T) {
	text := strings.Replace(quotedPort, `"8080"`, "admin", 1) +
		"    - {name: proxy, image: proxy, ports: [{name: admin, containerPort: 9901}]}\n"
	testkit.Contains(t, pipelinetest.Findings(check(t, pipelinetest.File("web.yaml", text))), "container proxy has that port", "write 9901")
}
