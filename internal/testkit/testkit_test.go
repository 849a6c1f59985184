package testkit_test

import (
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

// recorder notes how a helper ends a test, and does not end it.
type recorder struct {
	testing.TB
	verdict string
}

func (r *recorder) note(verdict string) {
	if r.verdict == "" {
		r.verdict = verdict
	}
}

func (r *recorder) Skip(...any)           { r.note("skipped") }
func (r *recorder) Fatal(...any)          { r.note("failed") }
func (r *recorder) Fatalf(string, ...any) { r.note("failed") }
func (r *recorder) Errorf(string, ...any) { r.note("failed") }

func verdictOf(t *testing.T, test func(testing.TB)) string {
	r := &recorder{TB: t}
	test(r)
	return r.verdict
}

func TestAbsentDataFailsATestOnlyWhereSkipsAreForbidden(t *testing.T) {
	t.Setenv("CI", "true")
	t.Setenv("PROBESMITH_SHARED", t.TempDir())
	for noSkip, want := range map[string]string{"": "skipped", "1": "failed"} {
		t.Setenv("PROBESMITH_NO_SKIP", noSkip)
		testkit.Equal(t, "PROBESMITH_NO_SKIP="+noSkip, want, verdictOf(t, func(t testing.TB) { testkit.Corpus(t, "absent") }))
	}
}

func TestEachCheckCanFail(t *testing.T) {
	t.Setenv("UPDATE", "")
	file := testkit.Write(t, t.TempDir()+"/file", "old")
	for name, test := range map[string]func(testing.TB){
		"Equal":     func(t testing.TB) { testkit.Equal(t, "", 1, 2) },
		"Contains":  func(t testing.TB) { testkit.Contains(t, "ab", "a", "c") },
		"Decode":    func(t testing.TB) { testkit.Decode[int](t, "{") },
		"Generated": func(t testing.TB) { testkit.Generated(t, file, "new") },
		"Read":      func(t testing.TB) { testkit.Read(t, file+"-absent") },
		"Write":     func(t testing.TB) { testkit.Write(t, file+"/below", "") },
		"Run":       func(t testing.TB) { testkit.Run(t, "", "go", "no-such-command") },
	} {
		if verdictOf(t, test) != "failed" {
			t.Errorf("%s did not fail the test", name)
		}
	}
}
