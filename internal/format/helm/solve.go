package helm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/assembled"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/words"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// edits is [format.Unit.Edits]. It looks for values with which the chart renders just what is meant.
func (r *Release) edits() ([]source.Edit, error) {
	changes, elsewhere, err := r.manifests.Edit()
	if err != nil {
		return elsewhere, err
	}
	confirmed := r.manifests.Confirmed()
	if len(changes)+len(confirmed) == 0 || (r.in.Goal == format.EditOutput && !r.IsInstalled) {
		return elsewhere, nil
	}
	// A release with hidden values is never read-only, and always has a target. So changes is not empty in these two cases.
	if r.ReadOnly != nil {
		return nil, changes[0].Refuse(r.Anchor, r.ReadOnly.Reason, r.ReadOnly.Hint)
	}
	if r.Target == nil {
		const hint = "give a values file to edit with -f, or print a new values file with --emit values"
		return nil, changes[0].Refuse(r.Anchor,
			"the chart's own values.yaml is missing, in an archive, or outside the paths given, so it cannot be edited", hint)
	}
	s := &solver{Release: r, meant: r.manifests.Meant(), open: changes, best: r.base}
	commitPatches, err := s.solve()
	if err != nil {
		return nil, err
	}
	if err := s.confirm(confirmed); err != nil {
		return nil, err
	}
	commitPatches()
	if !r.IsInstalled {
		// That may spell out a default which the meant text leaves out.
		rendered := &source.File{Name: r.manifests.Unit.Output().File.Name, Text: s.best.text}
		r.manifests.Unit.Output = func() source.Edit { return source.Edit{File: rendered} }
	}
	for _, layer := range r.allLayers() {
		if edited := s.best.edited[layer]; edited != nil {
			elsewhere = append(elsewhere, edited.Commit()...)
		}
	}
	return elsewhere, nil
}

// solver makes changes one after another. Each step is proven by a render of the whole release.
type solver struct {
	*Release
	meant []byte
	// open holds the changes that have yet to be made, and best the rendering with all the others.
	open []assembled.Change
	best *rendering
	// obstacle is why the first attempt at the present change would not do, or nil. Its hint is the start of one.
	obstacle *model.Obstacle
}

// solve returns a function that writes what the post-renderer has to do.
func (s *solver) solve() (commitPatches func(), _ error) {
	if s.allAtOnce() {
		return func() {}, nil
	}
	var refusals model.Errors
	for _, change := range slices.Clone(s.open) {
		s.obstacle = nil
		if !s.make(&change) {
			refusals = append(refusals, s.refusal(&change))
		}
	}
	if refusals == nil {
		return func() {}, nil
	}
	if commit := s.patchAfterwards(); commit != nil {
		return commit, nil
	}
	return nil, refusals
}

// allAtOnce tries the values that the fields come from, which is all that most changes need.
func (s *solver) allAtOnce() bool {
	var all []Assignment
	for i := range s.open {
		assignments, unset := s.base.towards(&s.open[i])
		if unset != nil {
			return false
		}
		all = append(all, assignments...)
	}
	next, err := s.render(all)
	if err != nil || assembled.Compare(s.meant, next.text) != nil || s.checkSchemas(next) != nil {
		return false
	}
	s.best = next
	return true
}

// make tries the ways to make one change, the least intrusive first.
func (s *solver) make(change *assembled.Change) bool {
	from := s.best
	directly := func() bool { return s.refine(from, nil, change) }
	bySwitch := func() bool {
		return slices.ContainsFunc(from.switches(change.Field), func(a Assignment) bool { return s.refine(from, []Assignment{a}, change) })
	}
	inSlot := func() bool {
		return slices.ContainsFunc(from.slots(change.Field), func(slot setting) bool {
			return s.refine(from, []Assignment{slot.assignment(document.Plain(change.After))}, change)
		})
	}
	byAnalogy := func() bool {
		return slices.ContainsFunc(from.analogies(change), func(first []Assignment) bool { return s.refine(from, first, change) })
	}
	byBranch := func() bool {
		return slices.ContainsFunc(from.branches(change), func(a Assignment) bool { return s.refine(from, []Assignment{a}, change) })
	}
	switch {
	case change.After == nil:
		return bySwitch() || directly()
	case change.Before == nil:
		return directly() || bySwitch() || inSlot() || byAnalogy()
	}
	return directly() || inSlot() || bySwitch() || byBranch()
}

// refine makes some assignments, and then those that the fields' values offer. It reports whether that has made the change.
func (s *solver) refine(from *rendering, first []Assignment, change *assembled.Change) bool {
	if first != nil {
		var err error
		from, err = s.render(slices.Concat(from.assignments, first))
		if err != nil {
			return false
		}
		if change.Alike(from.valueOf(change.Field), change.After) {
			return s.accept(from, change)
		}
	}
	assignments, unset := from.towards(change)
	if unset != nil && change.Before == nil && from.valueOf(change.Field) != nil {
		s.note(keysOf(first)+" adds the probe, but the chart has no value for the probe's "+unset.Path[len(change.Path):].String(), "")
	}
	if change.After != nil && from.valueOf(change.Field) == nil && assignments == nil && first != nil {
		// A switch may only open the way to a slot.
		for _, slot := range from.slots(change.Field) {
			assignments = []Assignment{slot.assignment(document.Plain(change.After))}
		}
	}
	if assignments == nil {
		return s.accept(from, change)
	}
	next, err := s.render(slices.Concat(from.assignments, assignments))
	if err != nil {
		s.noteFailure(assignments, err)
		return false
	}
	return s.accept(next, change)
}

// accept takes a rendering that has the change, and differs from what is meant only where changes are still open.
func (s *solver) accept(next *rendering, change *assembled.Change) bool {
	if !change.Alike(next.valueOf(change.Field), change.After) {
		return false
	}
	others := slices.DeleteFunc(slices.Clone(s.open), func(c assembled.Change) bool { return c.Address() == change.Address() })
	added := next.assignments[len(s.best.assignments):]
	for _, mismatch := range assembled.Compare(s.meant, next.text) {
		if !slices.ContainsFunc(others, func(c assembled.Change) bool { return overlap(&mismatch, &c) }) {
			s.note(keysOf(added)+" would also change "+mismatch.Describe(), "make the same change to both, or ")
			return false
		}
	}
	if err := s.checkSchemas(next); err != nil {
		s.noteFailure(added, err)
		return false
	}
	s.open, s.best = others, next
	return true
}

func overlap(mismatch *assembled.Mismatch, change *assembled.Change) bool {
	return mismatch.Object != nil && mismatch.Workload == change.Workload &&
		(mismatch.Path.StartsWith(change.Path) || change.Path.StartsWith(mismatch.Path))
}

func (s *solver) note(reason, hint string) {
	s.obstacle = cmp.Or(s.obstacle, &model.Obstacle{Reason: reason, Hint: hint})
}

func (s *solver) noteFailure(assignments []Assignment, err error) {
	if _, isTemplates := errors.AsType[*renderError](err); isTemplates && assignments[0].Value == nil {
		return // a template that needs a table is no news
	}
	s.note(keysOf(assignments)+" fails: "+model.FindingFromError(err).Message, "")
}

func keysOf(assignments []Assignment) string {
	var keys []string
	for _, a := range assignments[:min(len(assignments), 2)] {
		keys = append(keys, a.Key.String())
	}
	return "setting " + strings.Join(keys, " and ")
}

// refusal says why no value makes a change, and what would.
func (s *solver) refusal(change *assembled.Change) error {
	field := change.Field
	if _, unset := s.best.towards(change); unset != nil {
		field = *unset
	}
	line := s.lineOf(field)
	if s.obstacle != nil {
		return change.Refuse(s.Locate(field).Position, s.obstacle.Reason, s.obstacle.Hint+s.wayRound(change))
	}
	what := "the probe"
	if len(field.Path) > len(change.Path) {
		what = field.Path[len(change.Path):].String()
	}
	message := "no value of the chart sets " + what
	at := s.fixedPlace(line).Position
	if line.File != "" && line != at {
		message += fmt.Sprintf("; see %s:%d", line.File, line.Line)
	}
	return change.Refuse(at, message, s.wayRound(change))
}

// wayRound says how to make a change without the chart's help.
func (s *solver) wayRound(change *assembled.Change) string {
	if s.IsInstalled {
		return "apply a ProbePolicy in the cluster"
	}
	return "use the post-renderer: " + s.postRenderCommand(change)
}

// postRenderCommand shows how to make a change after Helm has rendered. It has the timings, and no handler, which may hold a secret.
func (s *solver) postRenderCommand(change *assembled.Change) string {
	arguments := []string{"--workload=" + change.Kind + "/" + change.Name}
	if container := change.Container(); container != "" {
		arguments = append(arguments, "--container="+container)
	}
	_, k, _ := change.Stanza()
	for _, d := range differences(change.Field, change.Before, change.After) {
		field := engine.Field(d.field.Path[len(d.field.Path)-1].Key)
		if !field.IsNumber() || d.wanted == nil {
			arguments = []string{"--policy=POLICY"}
			break
		}
		arguments = append(arguments, fmt.Sprintf("--set=%s.%s=%s", k, field, document.Text(d.wanted)))
	}
	command := []string{"helm", "upgrade", "...", "--post-renderer", "probesmith"}
	for _, argument := range arguments {
		command = append(command, "--post-renderer-args="+argument)
	}
	return words.Command(command...)
}

// patchAfterwards leaves the changes that no value makes to the release's post-renderer.
// It returns the function that writes them, or nil if there is no post-renderer or the proof fails.
func (s *solver) patchAfterwards() (commit func()) {
	if s.PostRenderer == nil || s.changesRandomObject() {
		return nil
	}
	manifests := s.join(s.best.session.templates, s.best.outputs)
	hidesKey := slices.ContainsFunc(s.Hidden, func(hidden HiddenValues) bool { return len(hidden.Key) > 0 })
	after, commit, err := s.PostRenderer.Towards(manifests, s.meant, hidesKey)
	if err != nil {
		return nil
	}
	if text, err := after.Render(manifests); err != nil || assembled.Compare(s.meant, text) != nil {
		return nil
	}
	return commit
}

// changesRandomObject reports whether an open change is to an object whose name differs at each render. No patch could name that.
func (s *solver) changesRandomObject() bool {
	if len(s.dice.thrown) == 0 {
		return false
	}
	defer s.dice.throwAgain()()
	objects, _ := s.best.experiment(copyValues(s.best.values), false)
	return slices.ContainsFunc(s.open, func(change assembled.Change) bool {
		_, isThere := change.In(objects)
		return !isThere
	})
}
