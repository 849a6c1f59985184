// Package probetest fails an operator's tests when its CRD or its docs disagree with its declared defaults.
package probetest

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/probe/schema"
)

// UpdateVariable is the environment variable that, if set, makes the checks rewrite their files.
const UpdateVariable = "PROBESMITH_UPDATE"

// CheckCRD fails the test unless the CRD in a file has the declared defaults
// in its descriptions, and the declared bounds. Run it with [UpdateVariable]
// after each run of controller-gen.
func CheckCRD(t testing.TB, path string, bindings ...schema.Binding) {
	t.Helper()
	check(t, path, schema.AnnotateYAML, bindings)
}

// CheckPage fails the test unless a Markdown page has the declared defaults
// between [schema.TableStart] and [schema.TableEnd].
func CheckPage(t testing.TB, path string, bindings ...schema.Binding) {
	t.Helper()
	check(t, path, schema.UpdatePage, bindings)
}

func check(t testing.TB, path string, update func([]byte, ...schema.Binding) ([]byte, error), bindings []schema.Binding) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Error(err)
		return
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	// With no binding, update only puts the text in its own form, so that layout is no disagreement.
	have := text
	if !bytes.Contains(text, []byte(schema.TableStart)) {
		have, _ = update(text)
	}
	want, err := update(text, bindings...)
	switch {
	case err != nil:
		t.Errorf("%s: %v", path, err)
	case bytes.Equal(have, want):
	case os.Getenv(UpdateVariable) != "":
		if err := os.WriteFile(path, want, 0o644); err != nil {
			t.Error(err)
		}
	default:
		got, wanted := firstDifference(string(have), string(want))
		t.Errorf("%s disagrees with the declared defaults; run the test with %s=1\n has: %s\nwant: %s", path, UpdateVariable, got, wanted)
	}
}

// firstDifference returns a few lines of each text, from where they part.
func firstDifference(a, b string) (string, string) {
	x, y := strings.Split(a, "\n"), strings.Split(b, "\n")
	i := 0
	for i < min(len(x), len(y))-1 && x[i] == y[i] {
		i++
	}
	excerpt := func(lines []string) string {
		return strings.Join(strings.Fields(strings.Join(lines[i:min(i+3, len(lines))], " ")), " ")
	}
	return excerpt(x), excerpt(y)
}
