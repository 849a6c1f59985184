package source_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestTheSizeLimit(t *testing.T) {
	path := testkit.Write(t, filepath.Join(t.TempDir(), "big.yaml"), "")
	must(t, os.Truncate(path, source.MaxBytes+1))
	_, fileErr := source.Open(path)
	_, streamErr := source.Read("pipe", endless{})
	for _, err := range []error{fileErr, streamErr} {
		if err == nil || !strings.Contains(err.Error(), "limit of 256 MiB") {
			t.Errorf("got %v", err)
		}
	}
}

func edits(t *testing.T, names ...string) []source.Edit {
	t.Helper()
	var all []source.Edit
	for _, name := range names {
		file, err := source.Open(name)
		must(t, err)
		all = append(all, source.Edit{File: file, Splices: []source.Splice{{Start: 0, End: 3, Text: "new"}}})
	}
	return all
}

func TestReplaceKeepsModesAndLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Chmod(testkit.Write(t, "real/a", "old a"), 0o640))
	must(t, os.Symlink("real/a", "link"))
	untouched, err := os.Stat(testkit.Write(t, "b", "old b"))
	must(t, err)
	all := edits(t, "link", "b")
	all[1].Splices = nil

	must(t, source.Replace(t.Context(), all))
	target, err := os.Stat("real/a")
	must(t, err)
	if got := testkit.Read(t, "real/a"); got != "new a" || target.Mode().Perm() != 0o640 {
		t.Errorf("got %q with mode %v", got, target.Mode())
	}
	if _, err := os.Readlink("link"); err != nil {
		t.Errorf("the link is gone: %v", err)
	}
	if now, err := os.Stat("b"); err != nil || !os.SameFile(now, untouched) || !now.ModTime().Equal(untouched.ModTime()) {
		t.Errorf("an unchanged file was touched (%v)", err)
	}
}

func TestReplaceChangesAllFilesOrNone(t *testing.T) {
	for _, failure := range []string{"changed since it was read", "canceled"} {
		t.Chdir(t.TempDir())
		all := edits(t, testkit.Write(t, "a", "old a"), testkit.Write(t, "b", "old b"))
		ctx, cancel := context.WithCancel(t.Context())
		if failure == "canceled" {
			cancel()
		} else {
			testkit.Write(t, "b", "someone else's")
		}
		err := source.Replace(ctx, all)
		cancel()
		left, _ := os.ReadDir(".")
		if err == nil || !strings.Contains(err.Error(), failure) || testkit.Read(t, "a") != "old a" || len(left) != 2 {
			t.Errorf("%s: error %v, and the folder has %v", failure, err, left)
		}
	}
}

func TestADiffLeadsToTheEditedText(t *testing.T) {
	letters := rapid.StringOf(rapid.SampledFrom([]rune("ab\n\n")))
	testkit.Check(t, func(t *rapid.T) {
		filler := strings.Repeat("c\n", rapid.IntRange(0, 20).Draw(t, "lines"))
		before := letters.Draw(t, "text") + filler + letters.Draw(t, "text")
		edit := source.Edit{File: &source.File{Name: "f", Text: []byte(before)}}
		for at, size := 0, len(edit.File.Text); len(edit.Splices) < 4; {
			start := rapid.IntRange(at, size).Draw(t, "start")
			at = rapid.IntRange(start, min(start+3, size)).Draw(t, "end")
			edit.Splices = append(edit.Splices, source.Splice{Start: start, End: at, Text: letters.Draw(t, "new")})
		}
		diff := edit.Diff()
		if got := applyDiff(t, string(edit.File.Text), diff); got != string(edit.Text()) {
			t.Fatalf("the diff gives %q, want %q:\n%s", got, edit.Text(), diff)
		}
	})
}

// applyDiff does what patch(1) does, and is as strict about line numbers and context.
func applyDiff(t *rapid.T, before, diff string) string {
	old := strings.SplitAfter(before, "\n")
	used := 0
	after := ""
	var oldLeft, newLeft int
	for _, line := range strings.SplitAfter(strings.ReplaceAll(diff, "\n\\ No newline at end of file\n", "\x00\n"), "\n") {
		if line == "" || strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ") {
			continue
		}
		text := strings.TrimSuffix(line[1:], "\x00\n")
		if oldLeft == 0 && newLeft == 0 {
			var start, newStart int
			_, err := fmt.Sscanf(line, "@@ -%d,%d +%d,%d @@", &start, &oldLeft, &newStart, &newLeft)
			for ; used < start-1; used++ {
				after += old[used]
			}
			if err != nil || used != start-1 || strings.Count(after, "\n") != newStart-1 {
				t.Fatalf("wrong header %q:\n%s", line, diff)
			}
			continue
		}
		if line[0] != '+' {
			if old[used] != text {
				t.Fatalf("line %d is %q, not %q:\n%s", used+1, old[used], text, diff)
			}
			used++
			oldLeft--
		}
		if line[0] != '-' {
			after += text
			newLeft--
		}
	}
	if oldLeft != 0 || newLeft != 0 {
		t.Fatalf("the last hunk is not as long as it says:\n%s", diff)
	}
	return after + strings.Join(old[used:], "")
}
