package apply

import (
	"slices"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/probe/engine"
)

const patchTheBuild = "pipe the output of kustomize build into patch --emit kustomize, and list the patches in an overlay on top of it"

// refuseForBuilds returns a refusal if some build of a pod would not come out as the policies mean it to.
func (a *Applier) refuseForBuilds(pod *model.Pod) []model.Finding {
	if pod.Builds == nil {
		return nil
	}
	written := a.resolveAll(pod, a.Policies.For(&pod.Subject))
	for _, build := range pod.Builds() {
		if code, message := a.conflictWith(&build, pod, written); message != "" {
			return []model.Finding{{
				Rule:     string(code),
				Severity: engine.SeverityError,
				Position: pod.Position,
				Workload: pod.Workload,
				Message:  message,
				Hint:     patchTheBuild,
			}}
		}
	}
	return nil
}

// conflictWith says why a build would not keep what is written to the pod's own file. The message is empty if it would.
func (a *Applier) conflictWith(build *model.Build, pod *model.Pod, written []engine.Resolution) (engine.Code, string) {
	var outcome present
	outcome.noteOutcome(pod, written)
	if breaksLock(&outcome, build.Lock) {
		return engine.CodeLocked, "the build of " + build.File + " locks its probes"
	}
	if !sameOutcome(written, a.resolveAll(pod, a.Policies.For(&build.Subject))) {
		return engine.CodeUnresolvable, "the build of " + build.File +
			" gives this workload another namespace or other labels, so other policies apply there"
	}
	for _, patch := range build.Patches {
		switch {
		case patch.Lock && outcome.changed:
			return engine.CodeLocked, "a patch that " + patch.File + " applies here has a lock, and is not read"
		case slices.ContainsFunc(written, func(r engine.Resolution) bool { return restsOn(&r, patch.Probes) }):
			return engine.CodeUnresolvable, "a patch that " + patch.File + " applies here changes the same probe, and is not read"
		case patch.Labels && a.hangsOnLabels(build.Subject, pod):
			return engine.CodeUnresolvable, "a policy selects by labels, and a patch that " + patch.File + " applies here may change them"
		}
	}
	return "", ""
}

func sameOutcome(a, b []engine.Resolution) bool {
	for i := range a {
		between := engine.Resolution{Before: a[i].After, After: b[i].After}
		if between.Changed(engine.Liveness) || between.Changed(engine.Readiness) || between.Changed(engine.Startup) {
			return false
		}
	}
	return true
}

// restsOn reports whether a step is aimed at one of some probes, or copies one.
func restsOn(r *engine.Resolution, probes [3]bool) bool {
	return slices.ContainsFunc(r.Steps, func(step *engine.Step) bool {
		return slices.ContainsFunc(append(sourceOf(step), step.Kind), func(k engine.Kind) bool { return probes[k] })
	})
}

// hangsOnLabels reports whether a policy with a selector would act on the pod, given the right labels.
func (a *Applier) hangsOnLabels(subject model.Subject, pod *model.Pod) bool {
	subject.PodLabels = nil
	subject.Unknown.PodLabels = true
	selection := a.Policies.Select(&subject)
	acting := a.reaching(a.resolveAll(pod, selection.Entries), selection.Entries)
	return slices.ContainsFunc(acting, func(entry *policy.Entry) bool { return selection.Needs[entry.Policy].PodLabels })
}
