// Package config reads .probesmith.yaml, in which a team keeps the settings for its repository.
//
// A config may come with a change that is under review. So it can name only files inside its own
// repository, and it has no setting that runs, downloads or writes anything.
package config

import (
	"github.com/probesmith/probesmith/probe/engine"
)

// The names of the format.
const (
	FileName   = ".probesmith.yaml"
	APIVersion = "probesmith.dev/v1alpha1"
	Kind       = "Config"
)

// Config is a team's settings for probesmith. Its paths start from the folder that it is in.
type Config struct {
	// The version of this format.
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// Paths that a walk leaves out, written as in .gitignore.
	Exclude []string `json:"exclude,omitempty"`
	// Policy files, or folders of them, that lint checks to be met. No command applies them unasked.
	Policies []Path `json:"policies,omitempty"`
	// Operator profiles, or folders of them.
	Profiles []Path `json:"profiles,omitempty"`
	// How charts are rendered. A chart may be listed once for each environment.
	Charts []Chart `json:"charts,omitempty"`
	// The severity of some rules, by their names, or "off".
	Rules map[string]Level `json:"rules,omitempty"`
	// Findings that are known and accepted.
	Ignore []Ignore `json:"ignore,omitempty"`
	// A file that lint --write-baseline has written. lint reports only the findings that it does not have.
	Baseline Path `json:"baseline,omitempty"`
	// Makes lint and drift only warn of probe settings that they cannot read, as --allow-unread does.
	AllowUnread bool `json:"allowUnread,omitempty"`

	// File is the config's own place. It is zero where there is no config.
	File Path `json:"-"`
	// root is the real folder that every path must stay in.
	root string
}

// Chart is a chart, and the values that it is installed with.
type Chart struct {
	// The chart's folder, or its archive.
	Path Path `json:"path"`
	// Files of values. A later one wins.
	Values []Path `json:"values,omitempty"`
	// The name of the release.
	Release string `json:"release,omitempty"`
	// The namespace of the release.
	Namespace string `json:"namespace,omitempty"`
}

// Level is a severity, or [Off].
type Level string

// Off switches a rule off.
const Off Level = "off"

// Levels returns every level.
func Levels() []Level {
	return []Level{Level(engine.SeverityError), Level(engine.SeverityWarning), Level(engine.SeverityInfo), Off}
}
