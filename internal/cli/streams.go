package cli

import (
	"fmt"
	"io"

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

// unusable reports errors, if there are any, and returns the exit code for them.
func (s Streams) unusable(errs ...error) error {
	var findings []model.Finding
	for _, err := range errs {
		if err != nil {
			findings = append(findings, model.FindingFromError(err))
		}
	}
	if findings == nil {
		return nil
	}
	_ = report.Text(s.Err, findings)
	return exitUnusable
}

// say writes one line that is not a result.
func (s Streams) say(format string, args ...any) {
	fmt.Fprintln(s.Err, term.Safe(fmt.Sprintf(format, args...)))
}

// withProgress runs work on the input, under a bar if it takes long.
func (s Streams) withProgress(label string, in *pipeline.Input, work func()) {
	progress := term.StartProgress(s.Err, label, in.Bytes())
	defer progress.Stop()
	in.Progress = progress.Add
	work()
}

// visit is [input.Map] under a progress bar.
func visit[Result any](s Streams, label string, in *pipeline.Input, each func(*model.Unit) Result) (results []Result, coverage *pipeline.Coverage) {
	s.withProgress(label, in, func() { results, coverage = pipeline.Map(in, each) })
	return results, coverage
}

// sayNotes says once each thing that had to be assumed.
func (s Streams) sayNotes(notes []string) {
	const most = 20
	said := map[string]bool{}
	for _, note := range notes {
		if !said[note] && len(said) < most {
			s.say("Note: %s.", note)
		}
		said[note] = true
	}
	if len(said) > most {
		s.say("... and %s; explain shows them all", words.Count(len(said)-most, "more note"))
	}
}

// sayCoverage reports what could not be read, and returns the exit code for that.
func (s Streams) sayCoverage(coverage *pipeline.Coverage, strictness report.Strictness) error {
	failure := s.unusable(coverage.Unreadable...)
	_ = report.UnreadText(s.Err, coverage.Unread, strictness)
	if strictness.Fails(coverage.Unread) {
		return exitUnusable
	}
	return failure
}
