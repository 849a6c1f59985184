package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/term"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// Strictness says which unread things fail a run.
type Strictness uint8

// The levels.
const (
	// FailNone is for --allow-unread.
	FailNone Strictness = iota
	// FailNamed is for a command that does not check.
	FailNamed
	// FailBlocking is for a command whose exit code 0 means "clean".
	FailBlocking
)

// Severity is an error for what fails the run.
func (s Strictness) Severity(u *model.Unread) engine.Severity {
	switch {
	case (s == FailBlocking && u.Blocks()) || (s == FailNamed && u.Named):
		return engine.SeverityError
	case u.Blocks():
		return engine.SeverityWarning
	}
	return engine.SeverityInfo
}

// Fails reports whether any of the things fails the run.
func (s Strictness) Fails(unread []model.Unread) bool {
	for i := range unread {
		if s.Severity(&unread[i]) == engine.SeverityError {
			return true
		}
	}
	return false
}

// mostUnreadListed keeps a cause to one line that can be read.
const mostUnreadListed = 3

// Summarize returns one finding for each cause, in the order in which they first come.
func (s Strictness) Summarize(unread []model.Unread) []model.Finding {
	type group struct {
		cause    *model.UnreadCause
		severity engine.Severity
	}
	var order []group
	members := map[group][]*model.Unread{}
	for i := range unread {
		g := group{unread[i].Cause, s.Severity(&unread[i])}
		if members[g] == nil {
			order = append(order, g)
		}
		members[g] = append(members[g], &unread[i])
	}
	var findings []model.Finding
	for _, g := range order {
		f := model.Finding{
			Severity: g.severity,
			Message:  "not read: " + g.cause.Summary + ": " + listPlaces(members[g]),
			Hint:     g.cause.Hint,
		}
		if g.severity == engine.SeverityError && s == FailBlocking {
			f.Hint += "; --allow-unread or --exclude lets the run pass"
		}
		findings = append(findings, f)
	}
	return findings
}

// listPlaces names a line once, even if a template's loop makes several things there.
func listPlaces(unread []*model.Unread) string {
	var places []string
	for _, u := range unread {
		places = append(places, source.Position{File: u.Position.File, Line: u.Position.Line}.String())
	}
	if len(unread) == 1 {
		return places[0] + aside(unread[0].What, unread[0].Cause.Summary)
	}
	places = slices.Compact(places)
	if more := len(places) - mostUnreadListed; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(places[:mostUnreadListed], ", "), more)
	}
	return strings.Join(places, ", ")
}

// aside returns " (words)", or "" if the sentence has those words already.
func aside(words, sentence string) string {
	if strings.Contains(sentence, words) {
		return ""
	}
	return " (" + words + ")"
}

// UnreadText writes one line for each cause.
func UnreadText(w io.Writer, unread []model.Unread, strictness Strictness) error {
	out := bufio.NewWriter(w)
	palette := term.PaletteFor(w)
	for _, f := range strictness.Summarize(unread) {
		label := palette.Paint(severityStyles[f.Severity], string(f.Severity)+":")
		out.WriteString(label + " " + term.Safe(sentence(&f)) + "\n")
	}
	return out.Flush()
}

// finding presents one unread thing, for a format that points at each.
func (s Strictness) finding(u *model.Unread) *model.Finding {
	return &model.Finding{
		Severity: s.Severity(u),
		Position: u.Position,
		Message:  u.What + " was not read: " + u.Cause.Summary,
		Hint:     u.Cause.Hint,
	}
}

type jsonUnread struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	What     string `json:"what"`
	Hint     string `json:"hint"`
	Cause    string `json:"cause"`
	Blocking bool   `json:"blocking"`
}

// writeUnread writes the key "unread" and its list.
func writeUnread(j *jsonWriter, unread []model.Unread) {
	j.raw(`"unread": [`)
	for i := range unread {
		u := &unread[i]
		writeItem(j, &jsonUnread{
			File:     u.Position.File,
			Line:     u.Position.Line,
			What:     u.What,
			Hint:     u.Cause.Hint,
			Cause:    u.Cause.Code,
			Blocking: u.Blocks(),
		})
	}
	j.raw("]")
}
