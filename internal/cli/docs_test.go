package cli_test

import (
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```$")
	link      = regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`)
)

// TestDocsAreTrue runs each "console" block of the docs, where a line "..."
// stands for any lines. It also reads each policy there, and follows each link.
func TestDocsAreTrue(t *testing.T) {
	transcripts := 0
	err := filepath.WalkDir(testkit.Root(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if err != nil || filepath.Ext(path) != ".md" {
			return err
		}
		page := testkit.Read(t, path)
		for _, block := range codeBlock.FindAllStringSubmatch(page, -1) {
			language, text := block[1], block[2]
			if language == "console" {
				transcripts++
				checkTranscript(t, path, text)
			} else {
				checkPolicy(t, path, text)
			}
		}
		for _, target := range link.FindAllStringSubmatch(page, -1) {
			if found, _ := filepath.Glob(filepath.Join(filepath.Dir(path), target[1])); found == nil {
				t.Errorf("%s links to %s, which is not there", path, target[1])
			}
		}
		return nil
	})
	if err != nil || transcripts == 0 {
		t.Fatalf("%d transcripts: %v", transcripts, err)
	}
}

// checkPolicy reads a block that is a policy. The page of the rules shows a bad one on purpose.
func checkPolicy(t *testing.T, page, block string) {
	if !strings.HasPrefix(block, "apiVersion: probesmith.dev/v1alpha1\nkind: ProbePolicy") || filepath.Base(page) == "rules.md" {
		return
	}
	_, errs := policy.Read(&source.File{Name: page, Text: []byte(block)})
	if errs != nil {
		t.Error(errs)
	}
}

// checkTranscript runs an example's README in its own folder, and any other page at the root.
func checkTranscript(t *testing.T, page, transcript string) {
	var script, pattern strings.Builder
	for line := range strings.Lines(transcript) {
		if command, ok := strings.CutPrefix(line, "$ "); ok {
			script.WriteString(command)
		} else if line == "...\n" {
			pattern.WriteString(`(?:.*\n)*?`)
		} else {
			pattern.WriteString(regexp.QuoteMeta(line))
		}
	}
	shell := exec.CommandContext(t.Context(), "sh", "-c", script.String())
	shell.Dir = filepath.Dir(page)
	if filepath.Base(shell.Dir) == "docs" {
		shell.Dir = testkit.Root()
	}
	output, _ := shell.CombinedOutput()
	if !regexp.MustCompile(`^` + pattern.String() + `$`).Match(output) {
		t.Errorf("%s shows:\n%s\nbut the output is:\n%s", page, transcript, output)
	}
}
