package cli

import (
	"fmt"
	"io"

	"github.com/probesmith/probesmith/internal/builtin"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/support/term"
	"github.com/probesmith/probesmith/internal/support/words"
)

// Streams are where a command reads and writes. Results go to Out, and all else to Err.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
	// Program is the name that it was started under, without a folder. It may be empty.
	Program string
}

// env is what every command has.
type env struct {
	Streams
	builtin.Set
}

// unusable reports errors, if there are any, and returns the exit code for them.
func (e *env) unusable(errs ...error) error {
	findings := model.FindingsFromErrors(errs...)
	if findings == nil {
		return nil
	}
	_ = report.Text(e.Err, findings)
	return exitUnusable
}

// say writes one line that is not a result.
func (e *env) say(format string, args ...any) {
	fmt.Fprintln(e.Err, term.Safe(fmt.Sprintf(format, args...)))
}

// sayFindings writes refusals and warnings, which are not a result.
func (e *env) sayFindings(findings []model.Finding) { _ = report.Text(e.Err, findings) }

func (e *env) startProgress(label string, bytes int) pipeline.Progress {
	return term.StartProgress(e.Err, label, bytes)
}

// sayNotes says once each thing that had to be assumed.
func (e *env) sayNotes(notes []string) {
	const most = 20
	said := map[string]bool{}
	for _, note := range notes {
		if !said[note] && len(said) < most {
			e.say("Note: %s.", note)
		}
		said[note] = true
	}
	if len(said) > most {
		e.say("... and %s; explain shows them all", words.Count(len(said)-most, "more note"))
	}
}

// sayCoverage reports what could not be read, and returns the exit code for that.
func (e *env) sayCoverage(coverage *pipeline.Coverage, strictness report.Strictness) error {
	failure := e.unusable(coverage.Unreadable...)
	_ = report.UnreadText(e.Err, coverage.Unread, strictness)
	if strictness.Fails(coverage.Unread) {
		return exitUnusable
	}
	return failure
}
