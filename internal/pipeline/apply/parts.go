package apply

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/probe/engine"
)

// A patch and its base are edited each by itself. This file checks that the two
// were treated alike, and says which parts an override could not reach.

// codePassedOver is a warning that an override did not reach something which it may have been meant for.
const codePassedOver = "passed-over"

// namesakes holds the pods that share their kind and name with a patch, the patches included.
type namesakes map[model.Workload][]*present

func (p *present) isPatch() bool { return p.part != nil && p.part.IsPatch }

func (p *present) kindAndName() model.Workload { return model.Workload{Kind: p.Kind, Name: p.Name} }

func (a *Applier) patchedWorkloads() namesakes {
	groups := namesakes{}
	for _, p := range a.present {
		if p.isPatch() {
			groups[p.kindAndName()] = nil
		}
	}
	for _, p := range a.present {
		if group, patched := groups[p.kindAndName()]; patched {
			groups[p.kindAndName()] = append(group, p)
		}
	}
	return groups
}

// othersOf returns the workloads and the other patches that a patch may be merged with.
func (n namesakes) othersOf(patch *present) (others []*present) {
	if !patch.isPatch() {
		return nil
	}
	for _, other := range n[patch.kindAndName()] {
		if other != patch && (other.Namespace == patch.Namespace || other.Namespace == "" || patch.Namespace == "") {
			others = append(others, other)
		}
	}
	return others
}

// basesOf returns those of them that are whole.
func (n namesakes) basesOf(patch *present) []*present {
	return slices.DeleteFunc(n.othersOf(patch), func(other *present) bool { return other.part != nil })
}

// reportDisagreements refuses the run where a lock or a label in one of a patch and its base bears on the other.
func (a *Applier) reportDisagreements(workloads namesakes) (findings []model.Finding) {
	for _, patch := range a.present {
		refuse := func(code engine.Code, message string) {
			findings = append(findings, model.Finding{
				Rule:     string(code),
				Severity: engine.SeverityError,
				Position: patch.position,
				Workload: patch.Workload,
				Message:  message,
				Hint:     patchTheBuild,
			})
		}
		for _, other := range workloads.othersOf(patch) {
			if breaksLock(patch, other.lock) || breaksLock(other, patch.lock) {
				refuse(engine.CodeLocked,
					"this patch is merged with "+other.subject()+", and a lock in one of them forbids the change to the other")
				break
			}
			if p := a.selectsOtherwise(patch, other); p != nil {
				refuse(engine.CodeUnresolvable, "policy "+p.Name+" selects by labels, and needs this patch merged with "+other.subject())
				break
			}
		}
	}
	return findings
}

func breaksLock(p *present, lock engine.Lock) bool {
	if lock == engine.LockHandlers {
		return p.handlerChanged
	}
	return lock != engine.Unlocked && p.changed
}

// selectsOtherwise returns a policy that treats the patch or the base otherwise than it would the two merged, or nil.
func (a *Applier) selectsOtherwise(patch, base *present) *policy.Policy {
	if base.part != nil && !base.changed {
		return nil
	}
	merged := base.Subject
	merged.PodLabels = map[string]string{}
	maps.Copy(merged.PodLabels, base.PodLabels)
	maps.Copy(merged.PodLabels, patch.PodLabels)
	ofBase, ofMerged := a.Policies.For(&base.Subject), a.Policies.For(&merged)
	for _, entry := range slices.Concat(ofBase, ofMerged) {
		selected := slices.Contains(ofMerged, entry)
		if slices.Contains(ofBase, entry) != selected || (selected && slices.Contains(patch.undecided, entry)) {
			return entry.Policy
		}
	}
	return nil
}

// places counts some pods, and names the first few.
type places struct {
	first []string
	count int
	// example is the pod that was added first, and last the latest.
	example, last *present
}

func (l *places) add(p *present) {
	const mostNamed = 3
	if l.last != nil && l.last.position == p.position {
		return
	}
	l.example = cmp.Or(l.example, p)
	l.last = p
	l.count++
	if l.count <= mostNamed {
		l.first = append(l.first, p.subject())
	}
}

func (l *places) String() string {
	text := strings.Join(l.first, ", ")
	if more := l.count - len(l.first); more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}

// partsLeft returns, for each step, the parts in which it found nothing to act on, and whose base is not in the input.
func (a *Applier) partsLeft(workloads namesakes) map[*engine.Step]*places {
	left := map[*engine.Step]*places{}
	add := func(step *engine.Step, p *present) {
		if left[step] == nil {
			left[step] = &places{}
		}
		left[step].add(p)
	}
	for _, p := range a.present {
		if p.part == nil {
			continue
		}
		bases := workloads.basesOf(p)
		for _, m := range p.left {
			if !slices.ContainsFunc(bases, func(base *present) bool { return slices.Contains(base.containers, m.container) }) {
				add(m.step, p)
			}
		}
		for _, entry := range p.undecided {
			if len(bases) == 0 {
				add(entry.Steps[0], p)
			}
		}
	}
	return left
}

// reportPartsLeft warns of each step that has acted somewhere, and could not in some part.
func (a *Applier) reportPartsLeft(left map[*engine.Step]*places) (findings []model.Finding) {
	for _, entry := range a.Policies.Entries() {
		for _, step := range entry.Steps {
			if parts := left[step]; parts != nil && a.usage.Hit(step) {
				f := a.aboutParts(step, parts)
				f.Rule, f.Severity = codePassedOver, engine.SeverityWarning
				findings = append(findings, f)
			}
		}
	}
	return findings
}

func (a *Applier) aboutParts(step *engine.Step, parts *places) model.Finding {
	f := model.Finding{
		Position: a.Policies.Position(engine.Source{Step: step}),
		Message:  fmt.Sprintf("the %s override needs the whole container, and the input has only a part of it in %s", step.Kind, parts),
		Notes:    []string{parts.first[0] + " is only a part, because " + parts.example.part.Reason},
		Hint:     "where the probe is already written, " + parts.example.part.Hint,
	}
	if step.Rule.IsPlain() {
		f.Message = fmt.Sprintf("the %s override finds no such probe in %s, which has only a part of the container", step.Kind, parts)
		f.Hint = "if the complete workload has that probe, patch the complete workload, or apply the policy in the cluster"
	}
	return f
}

// reportPassedOver warns of each pattern that would have changed an operator's resource.
func (a *Applier) reportPassedOver() (findings []model.Finding) {
	resources, containers := map[*policy.Entry]*places{}, map[*policy.Entry]string{}
	for _, p := range a.present {
		for _, m := range p.passedOver {
			entry := a.Policies.EntryOf(m.step)
			if resources[entry] == nil {
				resources[entry] = &places{}
			}
			resources[entry].add(p)
			containers[entry] = m.container
		}
	}
	for _, entry := range a.Policies.Entries() {
		passed := resources[entry]
		if passed == nil {
			continue
		}
		hint := fmt.Sprintf("to reach %s, name its container, %s, or list %s in target.kinds",
			passed.last.Resource, containers[entry], passed.last.Resource.Kind)
		if entry.Policy.Scope == policy.ScopeCommandLine {
			hint = fmt.Sprintf("to reach %s, give --container %s", passed.last.Resource, containers[entry])
		}
		findings = append(findings, model.Finding{
			Rule:     codePassedOver,
			Severity: engine.SeverityWarning,
			Position: entry.Position(),
			Message:  fmt.Sprintf("the pattern %q does not reach an operator's resource, so it passed over %s", entry.Container, passed),
			Hint:     hint,
		})
	}
	return findings
}
