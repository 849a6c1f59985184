package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/probesmith/probesmith/internal/source"
	"github.com/probesmith/probesmith/internal/term"
	"github.com/probesmith/probesmith/probe"
)

// Unread is something that a run saw and could not read.
type Unread struct {
	Position source.Position
	// What names it, as in "HelmRelease/db".
	What  string
	Cause *Cause
	// Named says that the user gave its path, and so expects it to be read.
	Named bool
}

// Cause is one reason for leaving things unread.
type Cause struct {
	// Code never changes, since programs test it.
	Code string
	// Summary completes "not read: ", and Hint says what to do about it.
	Summary, Hint string
	// HasSettings says that such a thing is sure to hold probe settings. Any other only may yield probes.
	HasSettings bool
}

// Blocks reports whether a check cannot pass for clean while this is unread.
func (u *Unread) Blocks() bool { return u.Cause.HasSettings || u.Named }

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
func (s Strictness) Severity(u *Unread) probe.Severity {
	switch {
	case (s == FailBlocking && u.Blocks()) || (s == FailNamed && u.Named):
		return probe.SeverityError
	case u.Blocks():
		return probe.SeverityWarning
	}
	return probe.SeverityInfo
}

// Fails reports whether any of the things fails the run.
func (s Strictness) Fails(unread []Unread) bool {
	for i := range unread {
		if s.Severity(&unread[i]) == probe.SeverityError {
			return true
		}
	}
	return false
}

// mostUnreadListed keeps a cause to one line that can be read.
const mostUnreadListed = 3

// Summarize returns one finding for each cause, in the order in which they first come.
func (s Strictness) Summarize(unread []Unread) []Finding {
	type group struct {
		cause    *Cause
		severity probe.Severity
	}
	var order []group
	members := map[group][]*Unread{}
	for i := range unread {
		g := group{unread[i].Cause, s.Severity(&unread[i])}
		if members[g] == nil {
			order = append(order, g)
		}
		members[g] = append(members[g], &unread[i])
	}
	var findings []Finding
	for _, g := range order {
		f := Finding{Severity: g.severity, Message: "not read: " + g.cause.Summary + ": " + listPlaces(members[g]), Hint: g.cause.Hint}
		if g.severity == probe.SeverityError && s == FailBlocking {
			f.Hint += "; --allow-unread or --exclude lets the run pass"
		}
		findings = append(findings, f)
	}
	return findings
}

func listPlaces(unread []*Unread) string {
	var places []string
	for _, u := range unread[:min(len(unread), mostUnreadListed)] {
		places = append(places, source.Position{File: u.Position.File, Line: u.Position.Line}.String())
	}
	switch more := len(unread) - mostUnreadListed; {
	case len(unread) == 1 && !strings.Contains(unread[0].Cause.Summary, unread[0].What):
		return places[0] + " (" + unread[0].What + ")"
	case more > 0:
		return fmt.Sprintf("%s and %d more", strings.Join(places, ", "), more)
	}
	return strings.Join(places, ", ")
}

// UnreadText writes one line for each cause.
func UnreadText(w io.Writer, unread []Unread, strictness Strictness) error {
	out, palette := bufio.NewWriter(w), term.PaletteFor(w)
	for _, f := range strictness.Summarize(unread) {
		out.WriteString(palette.Paint(severityStyles[f.Severity], string(f.Severity)+":") + " " + term.Safe(f.sentence()) + "\n")
	}
	return out.Flush()
}

// finding presents one unread thing, for a format that points at each.
func (s Strictness) finding(u *Unread) *Finding {
	return &Finding{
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
func writeUnread(j *jsonWriter, unread []Unread) {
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
