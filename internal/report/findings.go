// Package report presents findings and explanations.
package report

import (
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Subject names the workload, the container and the probe, as far as they are known.
func Subject(workload model.Workload, container, kind string) string {
	if workload.Kind == "" {
		return ""
	}
	subject := workload.String()
	if container != "" {
		subject += ", container " + container
	}
	if kind != "" {
		subject += ", " + kind
	}
	return subject
}

// Findings is the outcome of a check.
type Findings struct {
	List    []model.Finding
	Checked model.Checked
	// Rules describes the rules that the findings may name.
	Rules []model.Rule
	// Unreadable has what could not be checked.
	Unreadable []error
	// Unread has what no reader takes, and Strictness says which of that fails the check.
	Unread     []model.Unread
	Strictness Strictness
	// Hidden counts the findings that are not in List.
	Hidden Hidden
	// Paths names the files for a service that shows findings in a repository.
	Paths *source.RepositoryPaths
}

// Hidden counts the findings that a team has chosen not to see.
type Hidden struct {
	Ignored    int `json:"ignored"`
	InBaseline int `json:"inBaseline"`
}

// Aside returns the counts in brackets, to follow those of the findings. It is empty if nothing is hidden.
func (h Hidden) Aside() string {
	var parts []string
	if h.InBaseline > 0 {
		parts = append(parts, strconv.Itoa(h.InBaseline)+" in the baseline")
	}
	if h.Ignored > 0 {
		parts = append(parts, strconv.Itoa(h.Ignored)+" ignored")
	}
	if parts == nil {
		return ""
	}
	return " (not counting " + strings.Join(parts, " and ") + ")"
}

// inRepository returns the place that a pull request would change. That of piped manifests is the template that has printed them.
func inRepository(f *model.Finding) source.Position {
	if f.Template != "" {
		return source.Position{File: f.Template, Line: 1, Column: 1}
	}
	return f.Position
}
