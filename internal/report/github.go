package report

import (
	"bufio"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/term"
	"github.com/probesmith/probesmith/probe/engine"
)

// A workflow command ends at a line break, which term.Safe has removed, and its properties at ":" and ",".
// The runner also obeys an older form of command, "##[name]", anywhere in a line.
var (
	githubMessage  = strings.NewReplacer("%", "%25", "##[", "## [")
	githubProperty = strings.NewReplacer("%", "%25", "##[", "## [", ":", "%3A", ",", "%2C")
)

// GitHub writes the findings as workflow commands, which GitHub Actions shows beside the code.
func (r *Findings) GitHub(w io.Writer) error {
	out := bufio.NewWriterSize(w, 1<<16)
	files := map[string]string{}
	write := func(f *model.Finding, title string) {
		level := string(f.Severity)
		if f.Severity == engine.SeverityInfo {
			level = "notice"
		}
		p := f.Position
		if files[p.File] == "" {
			files[p.File] = githubProperty.Replace(term.Safe(filepath.ToSlash(relative(p.File))))
		}
		out.WriteString("::" + level + " ")
		if p.Line > 0 {
			out.WriteString("file=" + files[p.File] + ",line=" + strconv.Itoa(p.Line) + ",col=" + strconv.Itoa(p.Column) +
				",endColumn=" + strconv.Itoa(p.Column+f.Excerpt.Columns) + ",")
		}
		message := sentence(f)
		if p.Line == 0 && p.File != "" {
			message = p.File + ": " + message
		}
		out.WriteString("title=" + title + "::" + githubMessage.Replace(term.Safe(message)) + "\n")
	}
	for _, err := range r.Unreadable {
		write(new(model.FindingFromError(err)), "unreadable")
	}
	// GitHub shows few annotations, so what only may yield probes gets one for each cause.
	var possible []model.Unread
	for i := range r.Unread {
		if u := &r.Unread[i]; u.Blocks() {
			write(r.Strictness.finding(u), "unread")
		} else {
			possible = append(possible, *u)
		}
	}
	for _, f := range r.Strictness.Summarize(possible) {
		write(&f, "unread")
	}
	for i := range r.List {
		write(&r.List[i], r.List[i].Rule)
	}
	return out.Flush()
}
