// Package patch works out the edits that policies make to an input.
package patch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/kustomize"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/apply"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/support/words"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Result is what patching would do. Its edits have one entry for each file, in order.
type Result struct {
	// Coverage says what was read. If something is unreadable, the rest of the result is empty.
	*pipeline.Coverage
	apply.Edited

	// Printed holds what would be applied: each edited file that is applied as it stands, and each assembly's manifests.
	Printed []source.Edit

	// isAssembled says, of one unit's result, that its edits are to the sources of the manifests in Printed.
	isAssembled bool
	resources   []kustomize.Resource
	// restateErr is the first reason why kustomize cannot make the same changes.
	restateErr error
}

// Options say what else to work out.
type Options struct {
	// Kustomize prepares for [Result.KustomizePatches].
	Kustomize bool
}

// Run changes no file.
func Run(in *pipeline.Input, applier *apply.Applier, options Options) (*Result, error) {
	units, coverage, err := apply.VisitUnits(in, applier, "Patching", func(unit *format.Unit) (part Result) {
		part.Edited = applier.Edit(unit)
		if unit.Output != nil {
			part.isAssembled = true
			part.Printed = []source.Edit{unit.Output()}
		}
		if options.Kustomize {
			part.resources, part.restateErr = kustomize.Restate(unit, part.Edits)
		}
		return part
	})
	result := &Result{Coverage: coverage}
	if err != nil || coverage.Unreadable != nil {
		return result, err
	}
	var plain, outputs []source.Edit
	for i := range units {
		unit := &units[i]
		result.Add(&unit.Edited)
		result.resources = append(result.resources, unit.resources...)
		result.restateErr = cmp.Or(result.restateErr, unit.restateErr)
		outputs = append(outputs, unit.Printed...)
		if !unit.isAssembled {
			plain = append(plain, unit.Edits...)
		}
	}
	result.Findings = append(result.Findings, model.FindingsFromErrors(result.gather(in, plain, outputs))...)
	result.Findings = append(result.Findings, applier.Finish()...)
	return result, nil
}

// gather turns the units' edits into one for each file. plain holds those of the units that are not assembled.
func (r *Result) gather(in *pipeline.Input, plain, outputs []source.Edit) (err error) {
	if !r.Refused() {
		shared, err := in.SharedEdits()
		if err != nil {
			return err
		}
		r.Edits = append(r.Edits, shared...)
	}
	r.Edits, err = r.Gather(r.Edits)
	r.Printed = r.Edits
	if err != nil || outputs == nil {
		return err
	}
	r.Printed, err = r.Gather(plain)
	r.Printed = append(r.Printed, outputs...)
	return err
}

// Values returns the new file of values, for an input that was read with [format.NewValues].
func (r *Result) Values() ([]byte, error) {
	edits := slices.DeleteFunc(slices.Clone(r.Edits), func(edit source.Edit) bool { return len(edit.Splices) == 0 })
	isToPlainFile := func(edit source.Edit) bool { return slices.Contains(r.Files, edit.File) }
	if r.Assemblies != 1 || len(edits) > 1 || slices.ContainsFunc(edits, isToPlainFile) {
		return nil, errors.New("--emit values needs exactly one chart in the input, and no change outside it")
	}
	if len(edits) == 0 {
		return []byte("{}\n"), nil
	}
	return edits[0].Text(), nil
}

// KustomizePatches returns a "patches:" list that does what the edits do. It needs [Options.Kustomize].
func (r *Result) KustomizePatches() (string, error) {
	if r.restateErr != nil {
		return "", r.restateErr
	}
	return kustomize.Patches(r.resources), nil
}

const mostChangesListed = 10

// Summary returns a line for each of the first changes, and one that counts them all. verb is "Changed" or "Would change".
func (r *Result) Summary(verb string) (lines []string) {
	if len(r.Changes) == 0 {
		return []string{"No probe needed changing."}
	}
	for _, change := range r.Changes[:min(len(r.Changes), mostChangesListed)] {
		subject := report.Subject(change.Workload, change.Container, change.Kind.String())
		if len(r.Edits) > 1 {
			subject = change.File + ": " + subject
		}
		lines = append(lines, subject+": "+change.What)
	}
	if more := len(r.Changes) - mostChangesListed; more > 0 {
		lines = append(lines, fmt.Sprintf("... and %d more; --diff shows them all", more))
	}
	files := 0
	for _, edit := range r.Edits {
		if len(edit.Splices) > 0 {
			files++
		}
	}
	if files == 0 {
		return append(lines, fmt.Sprintf("%s %s.", verb, words.Count(len(r.Changes), "probe"))) // only the assembled manifests have changed
	}
	return append(lines, fmt.Sprintf("%s %s in %s.", verb, words.Count(len(r.Changes), "probe"), words.Count(files, "file")))
}
