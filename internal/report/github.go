package report

import (
	"bufio"
	"io"
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/term"
	"github.com/probesmith/probesmith/internal/syntax/source"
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
	g := githubWriter{out: bufio.NewWriterSize(w, 1<<16), paths: r.Paths, files: map[string]string{}}
	for _, err := range r.Unreadable {
		g.annotate(new(model.FindingFromError(err)), "unreadable")
	}
	// GitHub shows few annotations, so the things that only may yield probes share one annotation for each cause.
	var possible []model.Unread
	for i := range r.Unread {
		if u := &r.Unread[i]; u.Blocks() {
			g.annotate(r.Strictness.finding(u), "unread")
		} else {
			possible = append(possible, *u)
		}
	}
	for _, f := range r.Strictness.Summarize(possible) {
		g.annotate(&f, "unread")
	}
	for i := range r.List {
		g.annotate(&r.List[i], r.List[i].Rule)
	}
	return g.out.Flush()
}

type githubWriter struct {
	out   *bufio.Writer
	paths *source.RepositoryPaths
	// files caches each file's name as a property has it.
	files map[string]string
}

// annotate writes one workflow command. A file with no line to point at is named in the message.
func (g *githubWriter) annotate(f *model.Finding, title string) {
	level := string(f.Severity)
	if f.Severity == engine.SeverityInfo {
		level = "notice"
	}
	g.out.WriteString("::" + level + " ")
	message := sentence(f)
	at := inRepository(f)
	if at.Line > 0 {
		g.out.WriteString("file=" + g.fileProperty(at.File) + ",line=" + strconv.Itoa(at.Line))
		g.out.WriteString(",col=" + strconv.Itoa(at.Column) + ",endColumn=" + strconv.Itoa(at.Column+f.Excerpt.Columns) + ",")
	} else if at.File != "" {
		message = at.File + ": " + message
	}
	g.out.WriteString("title=" + title + "::" + githubMessage.Replace(term.Safe(message)) + "\n")
}

func (g *githubWriter) fileProperty(file string) string {
	if g.files[file] == "" {
		g.files[file] = githubProperty.Replace(term.Safe(g.paths.Of(file)))
	}
	return g.files[file]
}
