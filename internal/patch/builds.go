package patch

import (
	"slices"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/probe"
)

const patchTheBuild = "patch the output of kustomize build, where --emit kustomize prints patches for the overlay"

// refuseForBuilds returns a refusal if some build of a pod would not come out as the policies mean it to.
func (a *Applier) refuseForBuilds(pod *model.Pod) []report.Finding {
	if pod.Builds == nil {
		return nil
	}
	written := a.resolveAll(pod, a.Policies.For(&pod.Subject))
	for _, build := range pod.Builds() {
		if code, message := a.conflictWith(&build, pod, written); message != "" {
			return []report.Finding{{
				Rule:     string(code),
				Severity: probe.SeverityError,
				Position: pod.Position,
				Workload: pod.Workload,
				Message:  message,
				Hint:     patchTheBuild,
			}}
		}
	}
	return nil
}

func (a *Applier) conflictWith(build *model.Build, pod *model.Pod, written []probe.Resolution) (probe.Code, string) {
	var outcome present
	outcome.noteOutcome(pod, written)
	if breaksLock(&outcome, build.Lock) {
		return probe.CodeLocked, "the build of " + build.File + " locks its probes"
	}
	if !sameOutcome(written, a.resolveAll(pod, a.Policies.For(&build.Subject))) {
		return probe.CodeUnresolvable, "the build of " + build.File + " gives it another namespace or other labels, so other policies apply there"
	}
	for _, patch := range build.Patches {
		switch {
		case patch.Lock && outcome.changed:
			return probe.CodeLocked, "a patch that " + patch.File + " applies to it has a lock, and is not read"
		case slices.ContainsFunc(written, func(r probe.Resolution) bool { return restsOn(&r, patch.Probes) }):
			return probe.CodeUnresolvable, "a patch that " + patch.File + " applies to it changes the same probe, and is not read"
		case patch.Labels && a.hangsOnLabels(build.Subject, pod):
			return probe.CodeUnresolvable, "a policy selects by labels, and a patch that " + patch.File + " applies to it may change those"
		}
	}
	return "", ""
}

func sameOutcome(a, b []probe.Resolution) bool {
	for i := range a {
		between := probe.Resolution{Before: a[i].After, After: b[i].After}
		if between.Changed(probe.Liveness) || between.Changed(probe.Readiness) || between.Changed(probe.Startup) {
			return false
		}
	}
	return true
}

// restsOn reports whether a step is aimed at one of some probes, or copies one.
func restsOn(r *probe.Resolution, probes [3]bool) bool {
	return slices.ContainsFunc(r.Steps, func(step *probe.Step) bool {
		return slices.ContainsFunc(append(sourceOf(step), step.Kind), func(k probe.Kind) bool { return probes[k] })
	})
}

// hangsOnLabels reports whether a policy with a selector would act on the pod, given the right labels.
func (a *Applier) hangsOnLabels(subject policy.Subject, pod *model.Pod) bool {
	subject.PodLabels, subject.Unknown.PodLabels = nil, true
	selection := a.Policies.Select(&subject)
	acting := a.reaching(a.resolveAll(pod, selection.Entries), selection.Entries)
	return slices.ContainsFunc(acting, func(entry *policy.Entry) bool { return selection.Needs[entry.Policy].PodLabels })
}
