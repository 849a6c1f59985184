package lint_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/builtin"
	"github.com/probesmith/probesmith/internal/command/lint"
	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

func check(t *testing.T, files ...*source.File) []model.Finding {
	t.Helper()
	linter, err := lint.New(platforms, lint.Config{Enable: lint.Names(platforms)})
	if err != nil {
		t.Fatal(err)
	}
	profiles, _ := profile.NewCatalog(true, nil)
	in := pipeline.New(builtin.All().Formats(profiles), files...)
	in.Services = true
	result, err := linter.Run(in)
	if err != nil || result.Coverage.Unreadable != nil {
		t.Fatal(err, result)
	}
	return result.List
}

var platforms = builtin.All().Platforms

var startsWholeObjects = regexp.MustCompile(`^(#|kind:|apiVersion:|properties:|resource )`)

// asFile returns whole objects as they are, and puts the fields of a container into a Deployment.
func asFile(example string) *source.File {
	const head = `kind: Deployment
spec:
  selector: {}
  template:
    spec:
      containers:
        - name: app
          image: app`
	if !startsWholeObjects.MatchString(example) {
		example = head + strings.ReplaceAll("\n"+example, "\n", "\n          ")
	}
	return &source.File{Name: source.StdinName, Text: []byte(example)}
}

// verdict returns the severities that a rule gives an example, with "rejected" for what the platform refuses. It is empty for silence.
func verdict(t *testing.T, rule, example string) string {
	t.Helper()
	var found []string
	for _, f := range check(t, asFile(example)) {
		if f.Rule != rule {
			continue
		}
		if f.Message == "" || f.Hint == "" || f.Position.Line == 0 || (f.Excerpt.Marked == "" && rule != "invalid-policy") {
			t.Errorf("%s: incomplete finding %#v", rule, f)
		}
		if f.Rejected {
			found = append(found, "rejected")
		} else {
			found = append(found, string(f.Severity))
		}
	}
	return strings.Join(slices.Compact(found), " ")
}

func TestEachRuleHasANameOfItsOwn(t *testing.T) {
	names := slices.Sorted(slices.Values(lint.Names(platforms)))
	testkit.Equal(t, "the names without repeats", names, slices.Compact(slices.Clone(names)))
	if len(names) < 36 {
		t.Errorf("the rules are only %v", names)
	}
}

func TestEachRuleFiresOnItsBadExampleAndNotOnItsGoodOne(t *testing.T) {
	for _, rule := range lint.Rules(platforms) {
		bad, good := verdict(t, rule.Name, rule.Bad), verdict(t, rule.Name, rule.Good)
		if bad == "" || good != "" {
			t.Errorf("%s: bad gives %q, good gives %q", rule.Name, bad, good)
		}
	}
}

func TestRealManifestsHaveNoErrors(t *testing.T) {
	findings := check(t, source.Load([]string{testkit.Corpus(t, "data", "manifests")}, nil, ".yaml", ".json").Files...)
	counts := model.Tally(findings)
	someAreRejected := slices.ContainsFunc(findings, func(f model.Finding) bool { return f.Rejected })
	if counts.Errors > 0 || counts.Warnings == 0 || someAreRejected {
		t.Errorf("got %v", counts)
	}
}

const rulesPageHead = `# Rules

<!-- Generated from internal/command/lint by make generate. -->

These are the rules of [lint](lint.md). An example shows a container's fields, or else whole objects, cut short.
Two more, policy-not-met and unused-ignore, come with [a team's policies and config](teams.md).

| Rule | Severity | Finds |
|---|---|---|
`

func fenced(example string) string {
	language := "yaml"
	if strings.HasPrefix(example, "resource ") {
		language = "hcl"
	}
	return "```" + language + "\n" + example + "\n```"
}

func TestGeneratedRulesPage(t *testing.T) {
	var page strings.Builder
	page.WriteString(rulesPageHead)
	for _, rule := range lint.Rules(platforms) {
		level := string(rule.Severity)
		if rule.OptIn {
			level += ", off by default"
		}
		fmt.Fprintf(&page, "| [%s](#%[1]s) | %s | %s |\n", rule.Name, level, rule.Summary)
	}
	for _, rule := range lint.Rules(platforms) {
		fmt.Fprintf(&page, "\n## %s\n\n%s. %s\n\n", rule.Name, rule.Summary, rule.Reason)
		fmt.Fprintf(&page, "Bad:\n\n%s\n\nGood:\n\n%s\n\nHint: %s.\n", fenced(rule.Bad), fenced(rule.Good), rule.Hint)
	}
	testkit.Generated(t, testkit.Root("docs", "rules.md"), page.String())
}
