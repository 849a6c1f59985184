package source_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

func TestWhatIsNotTextIsRefusedWithItsPlace(t *testing.T) {
	for raw, want := range map[string]string{
		"PK\x03\x04":             "f: not a text file: it is a zip archive",
		"a\né\x00":               "f:2:2: not a text file: it has a NUL byte",
		"\ufffd\xe9":             "f:1:2: not UTF-8 text: it has the byte 0xE9",
		"\xff\xfea\x00\x00\xd8":  "f:1:2: not valid in the encoding that its byte order mark names",
		"a <<<<<<<\n<<<<<<< b\n": "f:2:1: unresolved merge conflict marker",
		"a <<<<<<<\n":            "<nil>",
	} {
		_, err := source.New("f", []byte(raw))
		testkit.Equal(t, raw, want, fmt.Sprint(err))
	}
}

func TestAnEditIsWrittenInTheFilesEncoding(t *testing.T) {
	for raw, want := range map[string]string{
		"ab":                 "éb",
		"\ufeffab":           "\ufefféb",
		"\xff\xfea\x00b\x00": "\xff\xfe\xe9\x00b\x00",
		"\xfe\xff\x00a\x00b": "\xfe\xff\x00\xe9\x00b",
	} {
		file, err := source.New("f", []byte(raw))
		must(t, err)
		testkit.Equal(t, "text", "ab", string(file.Text))
		var out bytes.Buffer
		must(t, source.Edit{File: file, Splices: []source.Splice{{Start: 0, End: 1, Text: "é"}}}.Write(&out))
		testkit.Equal(t, raw, want, out.String())
	}
}

func TestADiffSuitsPatch(t *testing.T) {
	file, err := source.New("./my file", []byte("\ufeffa\nb"))
	must(t, err)
	testkit.Equal(t, "no change", "", source.Edit{File: file}.Diff())
	got := source.Edit{File: file, Splices: []source.Splice{{Start: 0, End: 1, Text: "c"}}}.Diff()
	want := "--- my file\t\n+++ my file\t\n@@ -1,2 +1,2 @@\n-\ufeffa\n+\ufeffc\n b\n\\ No newline at end of file\n"
	testkit.Equal(t, "diff", want, got)
}

func TestSortFindsOverlaps(t *testing.T) {
	splices := []source.Splice{{Start: 1, End: 2}, {Start: 1, End: 1, Text: "x"}, {Start: 1, End: 1, Text: "y"}}
	testkit.Equal(t, "apart", true, source.Sort(splices))
	testkit.Equal(t, "applied", "axyc", string(source.Apply(nil, []byte("abc"), 0, 3, splices)))
	testkit.Equal(t, "overlapping", false, source.Sort([]source.Splice{{Start: 1, End: 3}, {Start: 0, End: 2}}))
}

func TestLoadGoesOnAfterAFailure(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"in/a.YAML", "in/b.txt", "in/.hidden/c.yaml", "named.txt"} {
		testkit.Write(t, name, "text")
	}
	batch := source.Load([]string{"absent", "in", "-", "named.txt"}, strings.NewReader("piped"), ".yaml")
	var got []string
	for _, file := range batch.Files {
		got = append(got, fmt.Sprint(filepath.ToSlash(file.Name), " ", string(file.Text), " ", file.Walked))
	}
	testkit.Equal(t, "files", []string{"in/a.YAML text true", "<stdin> piped false", "named.txt text false"}, got)
	testkit.Equal(t, "errors", 1, len(batch.Errors))
	testkit.Contains(t, fmt.Sprint(batch.Errors), "absent: ")
}

func TestOpenRegularRefusesAFolder(t *testing.T) {
	folder := t.TempDir()
	_, err := source.OpenRegular(folder)
	testkit.Equal(t, "folder", folder+": not a regular file", fmt.Sprint(err))
	testkit.Equal(t, "IsRegular", false, source.IsRegular(folder))

	file, err := source.OpenRegular(testkit.Write(t, filepath.Join(folder, "a"), "text"))
	must(t, err)
	testkit.Equal(t, "file", "text", string(file.Text))
}

func TestCoversTakesWhatAWalkWouldReach(t *testing.T) {
	root := source.RealPath(t.TempDir())
	covers := source.Search{Exclude: []string{"/vendor/"}}.Covers([]string{filepath.Join(root, "app")})
	for path, want := range map[string]bool{"app/a": true, "app/sub/vendor/a": true, "app/vendor/a": false, "app2/a": false} {
		testkit.Equal(t, path, want, covers(filepath.Join(root, path)))
	}
}

func TestValidPattern(t *testing.T) {
	for pattern, want := range map[string]bool{"a/**": true, "{a": true, "[a": false, "": false, "# comment": false} {
		testkit.Equal(t, pattern, want, source.ValidPattern(pattern))
	}
}

func TestQuote(t *testing.T) {
	long := strings.Repeat("世", 100)
	for _, tt := range []struct{ name, text, marked, secret, want string }{
		{"one line of several", "a\r\nb: é c\r\nd", "é", "", "b: |é| c|1"},
		{"a mark of several lines", "a: one\n  two", "one\n  two", "", "a: |one||3"},
		{"a secret beside the mark", "a: b, c: hunter2", "b", "hunter2", "a: |b|, c: ***|1"},
		{"a secret across the mark", "hunter2", "nt", "hunter2", "***|***|***|2"},
		{"a long line", long + "x" + long, "x", "", "..." + long[:72] + "|x|" + long[:144] + "...|1"},
	} {
		rangeOf := func(part string) source.Range {
			start := strings.Index(tt.text, part)
			return source.Range{Start: start, End: start + len(part)}
		}
		e := source.Quote([]byte(tt.text), rangeOf(tt.marked), []source.Range{rangeOf(tt.secret)})
		testkit.Equal(t, tt.name, tt.want, fmt.Sprintf("%s|%s|%s|%d", e.Before, e.Marked, e.After, e.Columns))
	}
}
