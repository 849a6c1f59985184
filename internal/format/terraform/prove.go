package terraform

import (
	"cmp"
	"slices"
	"sync"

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

// outcome is what has become of a wish.
type outcome struct {
	isAsMeant bool
	resource  lifecycle
	appliers  []lifecycle
	// ignoredBy names the setting that keeps one of the changes from being applied, or is empty.
	ignoredBy string
}

// lifecycle is what decides whether Terraform acts on a resource block.
type lifecycle struct {
	address  string
	ignored  []tfconfig.Path
	triggers []string
}

func lifecycleOf(r *tfconfig.Resource) lifecycle {
	return lifecycle{address: r.Address(), ignored: r.IgnoredChanges(), triggers: triggersOf(r)}
}

// outcomeIn reads the workload again, from its edited instance.
func (w *wish) outcomeIn(instance *tfconfig.Instance) (o outcome) {
	instance.Module().ResetLimit()
	reread := readWorkload(instance, w.ofType)
	o.isAsMeant = reread.pod != nil && reread.pod.Meant() == w.meant
	o.resource = lifecycleOf(reread.Resource)
	for _, path := range w.changed {
		o.ignoredBy = cmp.Or(o.ignoredBy, reread.ignoring(path))
	}
	if o.ignoredBy != "" {
		for _, applier := range reread.appliers() {
			o.appliers = append(o.appliers, lifecycleOf(applier))
		}
	}
	return o
}

// prove takes the root's own wishes. cause is what a refusal is reported for, if none of those is at fault.
func prove(root, edited *tfconfig.Root, wishes []*wish, cause *wish) error {
	byAddress := make(map[string]int, len(wishes))
	for i, w := range wishes {
		byAddress[w.address] = i
	}
	outcomes := make([]outcome, len(wishes))
	var mutex sync.Mutex // a faulty configuration may have one address in two files
	differences, err := root.Compare(edited, func(instance *tfconfig.Instance) {
		if i, isWished := byAddress[instance.Address()]; isWished {
			o := wishes[i].outcomeIn(instance)
			mutex.Lock()
			defer mutex.Unlock()
			outcomes[i] = o
		}
	})
	if err != nil {
		return cause.refusal(&model.Obstacle{
			Reason: "cannot check what else the change would affect: " + err.Error(),
			Hint:   "fix that error first, or edit the file yourself",
		})
	}
	l := newLedger(differences)
	for i, w := range wishes {
		if obstacle := l.settle(w, &outcomes[i]); obstacle != nil {
			return w.refusal(obstacle)
		}
	}
	if i := slices.Index(l.isMeant, false); i >= 0 {
		return cause.refusal(sideEffect(differences[i]))
	}
	return nil
}

// sideEffect words the refusal for a difference that nobody has asked for.
func sideEffect(d tfconfig.Difference) *model.Obstacle {
	if d.IsInvalid {
		return &model.Obstacle{
			Reason: "the new value would fail the validation at " + d.Position.String(),
			Hint:   "choose a value that the variable's validation allows",
		}
	}
	user := "the expression"
	if d.Address != "" {
		user = slices.Concat(tfconfig.Path{d.Address}, d.Path).String()
	}
	return &model.Obstacle{
		Reason: "the change would also reach " + user + " at " + d.Position.String(),
		Hint:   "give the probe a value of its own, or make the same change to every probe that shares it",
	}
}

// ledger tells which of the differences that the edits make in one root are meant.
type ledger struct {
	differences []tfconfig.Difference
	// byResource holds the indexes of the differences of each resource block, by its address.
	byResource map[string][]int
	// isMeant has an entry for each difference.
	isMeant []bool
}

func newLedger(differences []tfconfig.Difference) *ledger {
	l := &ledger{differences: differences, byResource: map[string][]int{}, isMeant: make([]bool, len(differences))}
	for i, d := range differences {
		l.byResource[d.Resource] = append(l.byResource[d.Resource], i)
	}
	return l
}

// accept marks as meant those differences of a resource block that pass a test, and reports whether there are any.
func (l *ledger) accept(resource string, isMeant func(tfconfig.Difference) bool) (found bool) {
	for _, i := range l.byResource[resource] {
		if isMeant(l.differences[i]) {
			l.isMeant[i] = true
			found = true
		}
	}
	return found
}

var notAsMeant = &model.Obstacle{
	Reason: "editing this value would not give the probes the requested settings",
	Hint:   "the value is converted, dropped or shared on its way to the probe; edit the file yourself",
}

// settle accepts the differences that a wish accounts for. It says what is wrong if the wish does not come true.
func (l *ledger) settle(w *wish, o *outcome) *model.Obstacle {
	if !o.isAsMeant {
		return notAsMeant
	}
	l.accept(o.resource.address, func(d tfconfig.Difference) bool { return d.Address == w.address && anyCovers(w.changed, d.Path) })
	isApplied := l.acceptTriggers(o.resource)
	for _, applier := range o.appliers {
		isApplied = l.acceptApplier(applier) || isApplied
	}
	if o.ignoredBy != "" && !isApplied {
		return notApplied(o.ignoredBy)
	}
	return nil
}

func anyCovers(paths []tfconfig.Path, other tfconfig.Path) bool {
	return slices.ContainsFunc(paths, func(path tfconfig.Path) bool { return path.Covers(other) })
}

// acceptTriggers reports whether the change has a resource replaced.
func (l *ledger) acceptTriggers(resource lifecycle) (isReplaced bool) {
	for _, trigger := range resource.triggers {
		isReplaced = l.accept(trigger, func(tfconfig.Difference) bool { return true }) || isReplaced
	}
	return isReplaced
}

// acceptApplier reports whether a resource that repeats the probes will send them again.
func (l *ledger) acceptApplier(applier lifecycle) bool {
	isIgnored := false
	differs := l.accept(applier.address, func(d tfconfig.Difference) bool {
		isIgnored = isIgnored || anyCovers(applier.ignored, d.Path)
		return slices.ContainsFunc(d.Path, shape.NamesProbe)
	})
	isReplaced := l.acceptTriggers(applier)
	return differs && (isReplaced || !isIgnored)
}
