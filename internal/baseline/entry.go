// Package baseline tells findings apart without their lines, and keeps a file of those that a team has accepted for now.
package baseline

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Entry is one finding of a baseline.
type Entry struct {
	// File leads from the root of the repository.
	File     string         `json:"file"`
	Workload model.Workload `json:"workload,omitzero"`
	Fault
	// IsAssembled says that a tool has made the workload from the file, and may have changed its name.
	IsAssembled bool   `json:"assembled,omitzero"`
	Fingerprint string `json:"fingerprint"`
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

// NewIdentifier returns one that has seen no finding.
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
