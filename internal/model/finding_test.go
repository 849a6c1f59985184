package model_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

func TestAnErrorKeepsItsPlaceAndHintAsAFinding(t *testing.T) {
	at := source.Position{File: "web.yaml", Line: 3, Column: 5}
	located := model.FindingFromError(fmt.Errorf("wrapped: %w", &source.Error{Position: at, Message: "bad", Hint: "mend it"}))
	testkit.Equal(t, "located", model.Finding{Severity: engine.SeverityError, Position: at, Message: "bad", Hint: "mend it"}, located)

	plain := model.FindingFromError(errors.New("no such file"))
	testkit.Equal(t, "plain", model.Finding{Severity: engine.SeverityError, Message: "no such file"}, plain)
}

func TestARefusalBecomesAFindingWithNoSecret(t *testing.T) {
	obstacle := model.Obstacle{Reason: "the path is http://me:hunter2@localhost/ready", Hint: "change it there"}
	refusal := obstacle.Refusal("app", engine.Readiness, engine.Source{})
	f := model.FindingFromDiagnostic(&refusal, web, source.Position{File: "web.yaml"})

	testkit.Equal(t, "the finding",
		[]string{"not-settable", "error", "app", "readiness", "change it there"},
		[]string{f.Rule, string(f.Severity), f.Container, f.Probe, f.Hint})
	testkit.Contains(t, f.Message, "the path is http://")
	testkit.Equal(t, "shows the password", false, strings.Contains(f.Message, "hunter2"))
}

func TestAnEmptyListOfErrorsIsNoError(t *testing.T) {
	testkit.Equal(t, "is nil", true, model.Errors{}.OrNil() == nil)
	testkit.Equal(t, "two errors", "a\nb", model.Errors{errors.New("a"), errors.New("b")}.OrNil().Error())
}

func TestAQuantityIsANumberWordsOrNothing(t *testing.T) {
	for quantity, want := range map[model.Quantity][2]string{
		model.Number(0):  {"0", "0"},
		model.Words("5"): {"5", `"5"`},
		{}:               {"absent", "null"},
	} {
		encoded, err := json.Marshal(quantity)
		if err != nil {
			t.Fatal(err)
		}
		testkit.Equal(t, "as text and as JSON", want, [2]string{quantity.String(), string(encoded)})
	}
}

func TestFindingsAreCountedBySeverity(t *testing.T) {
	counts := model.Tally([]model.Finding{
		{Severity: engine.SeverityError},
		{Severity: engine.SeverityWarning},
		{Severity: engine.SeverityWarning},
		{Severity: engine.SeverityInfo},
	})
	testkit.Equal(t, "the counts", "1 error, 2 warnings, 1 info", counts.String())
	testkit.Equal(t, "twice those", "2 errors, 4 warnings, 2 info", counts.Plus(counts).String())
}

func TestCheckedSaysHowMuchWasLookedAt(t *testing.T) {
	for want, checked := range map[string]model.Checked{
		"0 probes of 0 workloads in 0 files":                          {},
		"3 probes of 2 workloads":                                     {Probes: 3, Workloads: 2},
		"1 probe of 1 workload and 1 policy in 1 file":                {Probes: 1, Workloads: 1, Policies: 1, Files: 1},
		"0 probes of 0 workloads and 2 policies in 2 files":           {Policies: 2, Files: 2},
		"1 probe of 1 workload in 1 file (1 input could not be read)": {Probes: 1, Workloads: 1, Files: 1, Unreadable: 1},
	} {
		testkit.Equal(t, "the text", want, checked.String())
	}

	var part, sum model.Checked
	part.AddPod([]engine.Resolution{{After: [3]*engine.Resolved{{}, {}}}, {}})
	sum.Add(part)
	sum.Add(part)
	testkit.Equal(t, "two pods with two probes each", model.Checked{Workloads: 2, Probes: 4}, sum)
}

func TestEachOfSeveralErrorsIsAFindingAndARefusalKeepsItsOwn(t *testing.T) {
	refusal := &model.Refusal{Finding: model.Finding{Rule: "not-settable", Message: "no value sets it"}}
	failure := errors.New("no such file")
	testkit.Equal(t, "the findings",
		[]model.Finding{refusal.Finding, {Severity: engine.SeverityError, Message: "no such file"}},
		model.FindingsFromErrors(nil, model.Errors{refusal, failure}))

	testkit.Equal(t, "only refusals", true, model.IsRefusal(model.Errors{refusal, refusal}))
	testkit.Equal(t, "a refusal and a failure", false, model.IsRefusal(model.Errors{refusal, failure}))
	testkit.Equal(t, "no error", false, model.IsRefusal(nil))
}
