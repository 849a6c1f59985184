package lint

import (
	"slices"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline/apply"
	"github.com/probesmith/probesmith/probe/engine"
)

// enforcer finds where a team's policies are not met, in one run. A nil one finds nothing.
type enforcer struct {
	*Team
	invocation *Invocation
	applier    *apply.Applier
}

func (l *Linter) newEnforcer() *enforcer {
	if !l.runs(policyNotMet.Name) {
		return nil
	}
	const allowUnmatched = true // an entry that matches nothing is met
	return &enforcer{Team: &l.team, invocation: &l.invocation, applier: apply.New(l.team.Policies, allowUnmatched)}
}

// notePatches takes the workloads that have no container. Their labels and their locks bear on those that they patch.
func (e *enforcer) notePatches(patches []*model.Pod) {
	if e == nil {
		return
	}
	for _, bare := range patches {
		e.applier.Resolve(bare)
	}
}

func (e *enforcer) check(pod *model.Pod) []model.Finding {
	if e == nil || slices.Contains(pod.Ignored, policyNotMet.Name) {
		return nil
	}
	unmet := e.applier.Unmet(pod)
	if e.SparesParts && pod.Part != nil {
		unmet = slices.DeleteFunc(unmet, func(f model.Finding) bool { return f.Rule == string(engine.CodeUnresolvable) })
	}
	for i := range unmet {
		f := &unmet[i]
		f.Template = pod.Template
		if f.Rule != "" {
			restateRefusal(f)
			continue
		}
		f.Rule = policyNotMet.Name
		f.Severity = policyNotMet.Severity
		f.Message = "policy " + f.Policy + " would change the " + f.Probe + " probe: " + f.Message
		if f.Hint == "" {
			e.addFix(f, pod)
		}
	}
	return unmet
}

// addFix makes the command that applies the policies to the pod a finding's hint, where there is one.
func (e *enforcer) addFix(f *model.Finding, pod *model.Pod) {
	fix, isReachable := e.invocation.fixFor(pod)
	if !isReachable || e.PolicyPaths == nil {
		f.Hint = policyNotMet.Hint
		return
	}
	for _, path := range e.PolicyPaths {
		fix.Change = append(fix.Change, "-p", path)
	}
	fix.Change = append(fix.Change, "--allow-unmatched")
	f.SetFix(fix)
}

// finish returns the refusals that only the whole input shows.
func (e *enforcer) finish() (refusals []model.Finding) {
	if e == nil {
		return nil
	}
	for _, f := range e.applier.Finish() {
		if f.Severity == engine.SeverityError {
			restateRefusal(&f)
			refusals = append(refusals, f)
		}
	}
	return refusals
}

// restateRefusal turns what patch would say into a finding of lint.
func restateRefusal(f *model.Finding) {
	subject := "a policy"
	if f.Policy != "" {
		subject = "policy " + f.Policy
	}
	f.Message = subject + " cannot be applied: " + f.Message
	f.Rule = policyNotMet.Name
	f.Rejected = false // the platform would refuse the result, and takes the input
	if f.Hint == "" {
		f.Hint = "change the probe by hand, or leave the workload out with the policy's target.excludeNames"
	}
}
