package rollout

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/term"
	"github.com/probesmith/probesmith/internal/support/words"
)

// Counts is how many pods a plan has of each fate.
type Counts struct {
	// Moving counts those that the plan replaces, and Replaced those of them that have been.
	Moving, Replaced, Blocked, LeftAlone int
	// Aside counts those that another run has set aside.
	Aside int
}

// shown returns the members that have something to tell.
func (p Plan) shown() (members []*Member) {
	for _, t := range p {
		for _, m := range t.Members {
			if len(m.Fates) > 0 || m.planned.aside() != nil {
				members = append(members, m)
			}
		}
	}
	return members
}

// Count counts the pods.
func (p Plan) Count() (c Counts) {
	for _, m := range p.shown() {
		c.Aside += len(m.planned.aside())
		for _, f := range m.Fates {
			switch {
			case f.Way == Blocked:
				c.Blocked++
			case f.Way == LeftAlone:
				c.LeftAlone++
			case f.Gone:
				c.Moving++
				c.Replaced++
			default:
				c.Moving++
			}
		}
	}
	return c
}

// IsComplete reports whether a run has done all that there was to do.
func (p Plan) IsComplete() bool {
	return !slices.ContainsFunc(p.shown(), func(m *Member) bool { return m.Outcome != Replaced && m.Outcome != Untouched })
}

// Text writes the plan for a person.
func (p Plan) Text(w io.Writer) error {
	var text strings.Builder
	for _, m := range p.shown() {
		stale := len(slices.DeleteFunc(slices.Clone(m.Fates), func(f *Fate) bool { return f.Stale == nil }))
		fmt.Fprintf(&text, "%s: %s\n", term.PaletteFor(w).Paint(term.Bold, term.Safe(m.String())), words.Count(stale, "stale pod"))
		for _, line := range m.lines() {
			text.WriteString("  " + term.Safe(line) + "\n")
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func (m *Member) lines() []string {
	lines := slices.Clone(m.Changes)
	add := func(label string, texts ...string) {
		for _, text := range texts {
			lines = append(lines, label+text)
		}
	}
	add("warning: ", m.Warnings...)
	add("side effect: ", m.SideEffects...)
	for rest := m.Fates; len(rest) > 0; {
		alike := 1
		for alike < len(rest) && rest[alike].Way == rest[0].Way && rest[alike].Why == rest[0].Why {
			alike++
		}
		add("", m.describeFates(rest[:alike])...)
		rest = rest[alike:]
	}
	if m.Waits != "" {
		add("waits first: ", m.Waits)
	}
	if soak := m.Soak.Delay + m.Soak.Window; soak > 0 && m.Changes != nil && slices.ContainsFunc(m.Fates, (*Fate).moves) {
		add("soak: ", fmt.Sprintf("one new pod must stay healthy for up to %v", soak))
	}
	return append(lines, m.notes()...)
}

func (m *Member) notes() []string {
	switch {
	case m.hasTrial:
		return append(slices.Clip(m.Notes), m.Fates[0].Name+" is replaced first as a trial, and restarts again with the others")
	case m.lacksTrial:
		const note = "the profile names no primary, so no pod is tried first, and the operator does not wait for the soak"
		return append(slices.Clip(m.Notes), note)
	}
	return m.Notes
}

// describeFates takes pods that go the same way.
func (m *Member) describeFates(fates []*Fate) []string {
	var pods []string
	for _, f := range fates {
		name := f.Name
		if f.Primary {
			name += " (primary)"
		}
		if f.Stale == nil {
			name += " (not stale)"
		}
		pods = append(pods, name)
	}
	list := strings.Join(pods, ", ")
	switch fates[0].Way {
	case Blocked:
		return []string{"blocked: " + list, "  " + fates[0].Why}
	case LeftAlone:
		return []string{"left alone: " + list, "  " + fates[0].Why}
	}
	return []string{"restart: " + list, "  " + m.how(fates[0].Way)}
}

func (m *Member) how(way Way) string {
	switch {
	case way == BySurge && m.planned.Unavailable > 0 && m.planned.Desired > 1:
		return "surge: remove each pod once its replacement is available; if no extra pod fits, evict one pod at a time"
	case way == BySurge:
		return "surge: remove each pod once its replacement is available"
	case way == ByEviction:
		return "evict one pod at a time, within disruption budgets"
	case way == ByRescue && m.isStateful():
		return "broken by a probe, so replaced first, one at a time, even if a disruption budget forbids it"
	case way == ByRescue:
		return "broken by a probe, so replaced first, together, even if a disruption budget forbids it"
	case way == ByAsking:
		return "set " + m.Restart.Annotation + " on one pod at a time"
	}
	return "set " + m.annotationPlace()
}

func (m *Member) annotationPlace() string {
	if m.Restart.Method == profile.RestartAnnotateTemplate {
		return m.Restart.Annotation + " on the pod template of " + m.annotated()
	}
	return m.Restart.Annotation + " on " + m.annotated()
}

type jsonWorkload struct {
	Workload    model.Workload `json:"workload"`
	Outcome     Outcome        `json:"outcome"`
	Reason      string         `json:"reason,omitempty"`
	Changes     []string       `json:"changes"`
	Warnings    []string       `json:"warnings"`
	SideEffects []string       `json:"sideEffects"`
	Notes       []string       `json:"notes"`
	Waits       string         `json:"waits,omitempty"`
	SoakSeconds int64          `json:"soakSeconds"`
	Pods        []jsonPod      `json:"pods"`
}

type jsonPod struct {
	Name     string `json:"name"`
	Action   Way    `json:"action"`
	Reason   string `json:"reason,omitempty"`
	Stale    bool   `json:"stale"`
	Replaced bool   `json:"replaced"`
}

// JSON writes the plan, and what has come of it, for a program.
func (p Plan) JSON(w io.Writer) error {
	for _, t := range p {
		if t.Members[0].Outcome == "" {
			t.conclude(Planned, "")
		}
	}
	var workloads []jsonWorkload
	for _, m := range p.shown() {
		row := jsonWorkload{
			Workload:    m.Workload,
			Outcome:     m.Outcome,
			Reason:      m.Reason,
			Changes:     m.Changes,
			Warnings:    m.Warnings,
			SideEffects: m.SideEffects,
			Notes:       m.notes(),
			Waits:       m.Waits,
			SoakSeconds: int64((m.Soak.Delay + m.Soak.Window).Seconds()),
		}
		for _, f := range m.Fates {
			row.Pods = append(row.Pods, jsonPod{Name: f.Name, Action: f.Way, Reason: f.Why, Stale: f.Stale != nil, Replaced: f.Gone})
		}
		workloads = append(workloads, row)
	}
	text, err := json.Marshal(map[string][]jsonWorkload{"workloads": workloads}, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		_, err = w.Write(append(text, '\n'))
	}
	return err
}
