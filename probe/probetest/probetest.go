// Package probetest has checks for an operator's tests. [CheckCRD] and
// [CheckPage] fail when its CRD or its docs disagree with its declared defaults.
// [CompareStored] and [CheckStored] list the stored overrides whose meaning
// changes when the operator moves from its own merging to package probe.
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

// updater returns a file's text as it should be for some bindings.
type updater func(text []byte, bindings ...schema.Binding) ([]byte, error)

func check(t testing.TB, path string, update updater, bindings []schema.Binding) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Error(err)
		return
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	want, err := update(text, bindings...)
	if err != nil {
		t.Errorf("%s: %v", path, err)
		return
	}
	have := text
	isPage := bytes.Contains(text, []byte(schema.TableStart))
	if !isPage {
		// With no binding, update only lays the CRD out in its own way, so that layout is no disagreement.
		// It cannot fail, since it has just read the same text.
		have, _ = update(text)
	}
	if bytes.Equal(have, want) {
		return
	}

	if os.Getenv(UpdateVariable) != "" {
		err = os.WriteFile(path, want, 0o644)
		if err != nil {
			t.Error(err)
		}
		return
	}
	haveExcerpt, wantExcerpt := firstDifference(string(have), string(want))
	const format = "%s disagrees with the declared defaults; run the test with %s=1\n has: %s\nwant: %s"
	t.Errorf(format, path, UpdateVariable, haveExcerpt, wantExcerpt)
}

// firstDifference returns a few lines of each text, from the first line in which they differ.
func firstDifference(have, want string) (haveExcerpt, wantExcerpt string) {
	haveLines := strings.Split(have, "\n")
	wantLines := strings.Split(want, "\n")
	lastShared := min(len(haveLines), len(wantLines)) - 1
	first := 0
	for first < lastShared && haveLines[first] == wantLines[first] {
		first++
	}
	return excerpt(haveLines[first:]), excerpt(wantLines[first:])
}

// excerpt returns the first three lines as one, with single spaces.
func excerpt(lines []string) string {
	joined := strings.Join(lines[:min(3, len(lines))], " ")
	return strings.Join(strings.Fields(joined), " ")
}
