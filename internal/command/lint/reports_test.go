package lint_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

var explainedBy = regexp.MustCompile(`(?m)^# Explained by: (\S+)$`)

// Each file stands for a public report, and names the one rule that must warn of it, or "nothing".
func TestPublicReportsGetOneFindingForTheirCause(t *testing.T) {
	paths, _ := filepath.Glob("testdata/reports/*.yaml")
	testkit.Equal(t, "the reports", 20, len(paths))
	for _, path := range paths {
		text := testkit.Read(t, path)
		var want, got []string
		if rule := explainedBy.FindStringSubmatch(text)[1]; rule != "nothing" {
			want = []string{rule}
		}
		for _, f := range check(t, asFile(text)) {
			if f.Severity != engine.SeverityInfo {
				got = append(got, f.Rule)
			}
		}
		testkit.Equal(t, path, want, got)
	}
}
