package suggest_test

import (
	"testing"

	"github.com/probesmith/probesmith/internal/support/suggest"
	"github.com/probesmith/probesmith/internal/testkit"
)

var fields = []string{"path", "port", "timeoutSeconds"}

func TestNearestTakesTheFewestEdits(t *testing.T) {
	for _, tt := range []struct {
		word     string
		maxEdits int
		want     string
	}{
		{"pert", 3, "port"},
		{"TIMEOUT_seconds", 0, "timeoutSeconds"},
		{"prot", 1, ""},
		{"prot", 2, "port"},
		{"", 2, ""},
	} {
		got, found := suggest.Nearest(tt.word, fields, tt.maxEdits)
		testkit.Equal(t, tt.word, tt.want, got)
		testkit.Equal(t, tt.word+" is found", tt.want != "", found)
	}
}

func TestHint(t *testing.T) {
	for word, want := range map[string]string{
		"pth":        "did you mean path?",
		"timeout":    "did you mean timeoutSeconds?",
		"portNumber": "did you mean port?",
		"ti":         "known here: path, port, timeoutSeconds",
		"scheme":     "known here: path, port, timeoutSeconds",
	} {
		testkit.Equal(t, word, want, suggest.Hint(word, fields))
	}
}

func TestNearIsSilentWithoutANearName(t *testing.T) {
	testkit.Equal(t, "near", "did you mean port?", suggest.Near("prot", fields))
	testkit.Equal(t, "far", "", suggest.Near("timeout", fields))
}
