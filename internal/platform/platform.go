// Package platform says what a thing that runs probes must provide. Each has a folder below this one.
package platform

import (
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

// Platform is a thing that runs probes, as the commands know it.
type Platform interface {
	model.Platform
	// Rules describes the lint rules that only it has. Their findings come from [model.Pod.Remarks].
	Rules() []Rule
	// Targets returns the ways in which convert can write for it.
	Targets() []Target
}

// Rule is a lint rule with the examples of its documentation.
type Rule struct {
	model.Rule
	// Bad is a whole file that breaks the rule, and Good is a near miss.
	Bad, Good string
}

// Target is what convert writes. Its name is that of its table.
type Target struct {
	Table *engine.Platform
	// JobTable is nil if Table holds for jobs too.
	JobTable *engine.Platform
	// AlwaysWrites reports whether a value is written even if it is the default, because readers would expect another. It may be nil.
	AlwaysWrites func(engine.Kind, engine.Field) bool
	// Skeleton returns a file with the apps.
	Skeleton func([]App) string
}
