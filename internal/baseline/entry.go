// Package baseline tells findings apart without their lines, and keeps a file of those that a team has accepted for now.
package baseline

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// Entry is one finding of a baseline.
type Entry struct {
	// File leads from the root of the repository.
	File     string         `json:"file"`
	Workload model.Workload `json:"workload,omitzero"`
	Fault
	// IsAssembled says that a tool has made the workload from the file, and may have changed its name.
	IsAssembled bool `json:"assembled,omitzero"`
	// Unmet holds the value of each field that a policy would change. It is empty for any other finding.
	Unmet       map[engine.Field]int64 `json:"unmet,omitempty"`
	Fingerprint string                 `json:"fingerprint"`
}

// Worsened says how a finding is further from its policy than when the entry was recorded, or returns "".
func (e *Entry) Worsened(f *model.Finding) string {
	if len(e.Unmet) == 0 {
		return ""
	}
	distance := func(a, b int64) int64 { return max(a, b) - min(a, b) }
	for _, now := range f.Shortfalls {
		recorded, wasUnmet := e.Unmet[now.Field]
		if !wasUnmet {
			return fmt.Sprintf("the baseline has this finding, but not for %s", now.Field)
		}
		if distance(now.Actual, now.Wanted) > distance(recorded, now.Wanted) {
			return fmt.Sprintf("the baseline accepts %s %d, and %d is further from the policy", now.Field, recorded, now.Actual)
		}
	}
	return ""
}

// Fault is what is wrong inside a workload.
type Fault struct {
	Container string `json:"container,omitzero"`
	Probe     string `json:"probe,omitzero"`
	// Field is empty where Policy is set, since a policy may miss one field after another.
	Field  string `json:"field,omitzero"`
	Rule   string `json:"rule"`
	Policy string `json:"policy,omitzero"`
}

// Identifier makes the entries for the findings of one run.
type Identifier struct {
	paths *source.RepositoryPaths
	// Findings that differ only in their place or their words are numbered. counts holds how many there are of each identity.
	numbers map[occurrence]int
	counts  map[string]int
}

type occurrence struct {
	identity, message string
	at                source.Position
}

// NewIdentifier returns an Identifier for a new run.
func NewIdentifier(paths *source.RepositoryPaths) *Identifier {
	return &Identifier{paths: paths, numbers: map[occurrence]int{}, counts: map[string]int{}}
}

// Identify returns the entry for a finding, which belongs to a file. Findings must come in the order of their files.
//
// Baselines and code scanning services store fingerprints, so what goes into one must never change.
func (id *Identifier) Identify(f *model.Finding, file string) Entry {
	e := Entry{
		File:     id.paths.Of(file),
		Workload: f.Workload,
		Fault:    Fault{Container: f.Container, Probe: f.Probe, Field: f.Field, Rule: f.Rule, Policy: f.Policy},
	}
	if e.Policy != "" {
		e.Field = ""
		e.Unmet = map[engine.Field]int64{}
		for _, shortfall := range f.Shortfalls {
			e.Unmet[shortfall.Field] = shortfall.Actual
		}
	}
	parts := []string{e.Rule, e.File, e.Workload.Kind, e.Workload.Namespace, e.Workload.Name, e.Container, e.Probe, e.Field, e.Policy}
	if f.Workload.Kind == "" {
		parts = append(parts, f.Message) // nothing else tells what it is about
	}
	identity := strings.Join(parts, "\x00")
	number := id.number(occurrence{identity: identity, message: f.Message, at: f.Position})
	sum := sha256.Sum256([]byte(identity + "\x00" + strconv.Itoa(number)))
	e.Fingerprint = hex.EncodeToString(sum[:fingerprintBytes])
	return e
}

const fingerprintBytes = 12

func (id *Identifier) number(o occurrence) int {
	if id.numbers[o] == 0 {
		id.counts[o.identity]++
		id.numbers[o] = id.counts[o.identity]
	}
	return id.numbers[o]
}
