package terraform

import (
	"slices"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/syntax/tfconfig"
	"github.com/probesmith/probesmith/probe/engine"
)

// wish is the changes to one workload that can reach beyond it: those to a variable, a local, a module's argument or a module's text.
// It holds no tree, since it outlives its unit.
type wish struct {
	address  string
	workload model.Workload
	ofType   ResourceType
	splices  []tfconfig.Splice
	changed  []tfconfig.Path
	// meant is what the pod's probes are to become.
	meant string
}

func wishOf(w *workload) *wish {
	return &wish{
		address:  w.Address(),
		workload: w.pod.Workload,
		ofType:   w.ofType,
		splices:  w.Splices(),
		changed:  w.changed,
		meant:    w.pod.Meant(),
	}
}

// refusal points at the first text that would change.
func (w *wish) refusal(obstacle *model.Obstacle) error {
	return &model.Refusal{Finding: model.Finding{
		Rule:     string(model.CodeNotSettable),
		Severity: engine.SeverityError,
		Message:  obstacle.Reason,
		Hint:     obstacle.Hint,
		Position: w.splices[0].File.Position(w.splices[0].Start),
		Workload: w.workload,
	}}
}

// Edits implements [format.Editor]. It evaluates each root that uses an edited file, with the edits and without.
// The probes must then be as they were meant, and nothing else may differ.
func (r *reading) Edits() ([]source.Edit, error) {
	var all []*wish
	var splices []tfconfig.Splice
	byRoot := map[*tfconfig.Root][]*wish{}
	for i := range r.parts {
		p := &r.parts[i]
		all = append(all, p.wishes...)
		byRoot[p.root] = append(byRoot[p.root], p.wishes...)
	}
	for _, w := range all {
		splices = append(splices, w.splices...)
	}
	edits, err := tfconfig.Edits(splices)
	if err != nil || edits == nil {
		return nil, err
	}
	if err := tfconfig.CheckSyntax(edits); err != nil {
		return nil, err
	}
	edited := r.workspace.With(edits)
	for i, root := range r.workspace.Roots {
		uses := root.Files()
		concerns := func(w *wish) bool {
			return slices.ContainsFunc(w.splices, func(s tfconfig.Splice) bool { return uses[s.File.Name] })
		}
		cause := slices.IndexFunc(all, concerns)
		if cause < 0 {
			continue
		}
		if err := prove(root, edited.Roots[i], byRoot[root], all[cause]); err != nil {
			return nil, err
		}
	}
	return edits, nil
}

// proof is the comparison of one root, before and after.
type proof struct {
	after       *tfconfig.Snapshot
	differences []tfconfig.Difference
	// differing holds the indexes of the differences of each resource block, by its address.
	differing map[string][]int
	// isMeant has an entry for each difference.
	isMeant []bool
}

// prove takes the root's own wishes. cause is what a refusal is reported for, if none of those is at fault.
func prove(root, edited *tfconfig.Root, wishes []*wish, cause *wish) error {
	p, err := compare(root, edited)
	if err != nil {
		return cause.refusal(&model.Obstacle{
			Reason: "nothing shows what else the change would reach: " + err.Error(),
			Hint:   "mend that first, or make the change yourself",
		})
	}
	for _, w := range wishes {
		if obstacle := p.check(w); obstacle != nil {
			return w.refusal(obstacle)
		}
	}
	i := slices.Index(p.isMeant, false)
	if i < 0 {
		return nil
	}
	d := p.differences[i]
	user := "the expression"
	if d.Address != "" {
		user = slices.Concat(tfconfig.Path{d.Address}, d.Path).String()
	}
	return cause.refusal(&model.Obstacle{
		Reason: "the change would also reach " + user + " at " + d.Position.String(),
		Hint:   "give the probe a value of its own, or make the same change to every probe that shares it",
	})
}

func compare(root, edited *tfconfig.Root) (*proof, error) {
	before, err := root.Snapshot()
	if err != nil {
		return nil, err
	}
	after, err := edited.Snapshot()
	if err != nil {
		return nil, err
	}
	p := &proof{after: after, differences: before.Differences(after), differing: map[string][]int{}}
	p.isMeant = make([]bool, len(p.differences))
	for i, d := range p.differences {
		p.differing[d.Resource] = append(p.differing[d.Resource], i)
	}
	return p, nil
}

// accept marks as meant those differences of a resource block that pass a test, and reports whether there are any.
func (p *proof) accept(resource string, isMeant func(tfconfig.Difference) bool) (found bool) {
	for _, i := range p.differing[resource] {
		if isMeant(p.differences[i]) {
			p.isMeant[i] = true
			found = true
		}
	}
	return found
}

var notAsMeant = &model.Obstacle{
	Reason: "with the change made here, the probes would not be as they are meant",
	Hint:   "the value is converted, dropped or shared on its way to the probe; make the change yourself",
}

// check accepts the differences that a wish accounts for. It says what is wrong if the wish does not come true.
func (p *proof) check(wished *wish) *model.Obstacle {
	instance := p.after.Instance(wished.address)
	if instance == nil {
		return notAsMeant
	}
	instance.Module().ResetLimit()
	w := readWorkload(instance, wished.ofType)
	if w.pod == nil || w.pod.Meant() != wished.meant {
		return notAsMeant
	}
	p.accept(w.Resource.Address(), func(d tfconfig.Difference) bool {
		isChanged := func(changed tfconfig.Path) bool { return changed.Covers(d.Path) }
		return d.Address == wished.address && slices.ContainsFunc(wished.changed, isChanged)
	})
	isApplied := p.acceptTriggers(w.Resource)
	for _, applier := range w.appliers() {
		isApplied = p.acceptApplier(applier) || isApplied
	}
	for _, path := range wished.changed {
		if setting := w.ignoring(path); setting != "" && !isApplied {
			return notApplied(setting)
		}
	}
	return nil
}

// acceptTriggers reports whether the change has a resource replaced.
func (p *proof) acceptTriggers(r *tfconfig.Resource) (isReplaced bool) {
	for _, trigger := range triggersOf(r) {
		isReplaced = p.accept(trigger, func(tfconfig.Difference) bool { return true }) || isReplaced
	}
	return isReplaced
}

// acceptApplier reports whether a resource that repeats the probes will send them again.
func (p *proof) acceptApplier(applier *tfconfig.Resource) bool {
	isIgnored := false
	differs := p.accept(applier.Address(), func(d tfconfig.Difference) bool {
		covers := func(ignored tfconfig.Path) bool { return ignored.Covers(d.Path) }
		isIgnored = isIgnored || slices.ContainsFunc(applier.IgnoredChanges(), covers)
		return slices.ContainsFunc(d.Path, shape.NamesProbe)
	})
	isReplaced := p.acceptTriggers(applier)
	return differs && (isReplaced || !isIgnored)
}
