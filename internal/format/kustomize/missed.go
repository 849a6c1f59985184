package kustomize

import (
	"slices"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// kustomize accepts a patch whose target or container is misspelt. The probe settings in it then reach no container that runs.

var (
	missesTarget = &model.UnreadCause{
		Code:        "patch",
		Summary:     "probe settings in a patch whose target matches no object",
		Hint:        "correct the target; its name is the one before this kustomization's namePrefix and nameSuffix",
		HasSettings: true,
	}
	missesContainer = &model.UnreadCause{
		Code:        "patch",
		Summary:     "probe settings in a patch for a container that the workload does not have",
		Hint:        "correct the container's name, or give the new container an image",
		HasSettings: true,
	}
)

// patchesThatMiss lists those with a probe that no build applies to any object.
func patchesThatMiss(builds []*build) (unread []model.Unread) {
	var aimed []*sheet
	isApplied := map[string]bool{}
	for _, b := range builds {
		sheets := b.plan.aimedProbePatches()
		aimed = append(aimed, sheets...)
		for _, s := range sheets {
			isApplied[s.stamp] = isApplied[s.stamp] || b.mayHaveApplied(s)
		}
	}
	for _, s := range aimed {
		if !isApplied[s.stamp] {
			isApplied[s.stamp] = true // so that it is listed once
			unread = append(unread, model.Unread{Position: spot{sheet: s}.position(), What: "a patch", Cause: missesTarget})
		}
	}
	return unread
}

// aimedProbePatches returns those whose target has a name. A component's are left out, since it may be for overlays that lack the object.
func (p *plan) aimedProbePatches() (sheets []*sheet) {
	for _, step := range p.steps {
		if step.patch == nil || step.patch.Target == nil || step.patch.Target.Name == "" || step.by.isComponent() {
			continue
		}
		for _, s := range step.text.sheets() {
			if mentionsIn(s.span.Text()).Probes != [3]bool{} && s.stamping() != nil {
				sheets = append(sheets, s)
			}
		}
	}
	return sheets
}

// mayHaveApplied is also true where the stamps cannot tell: in a build without them, and in one that deletes objects.
func (b *build) mayHaveApplied(patch *sheet) bool {
	hasStamps := func(o *object) bool { return len(o.stamps) > 0 }
	isPatched := func(o *object) bool {
		_, isStamped := o.stamps[patch.stamp]
		return isStamped
	}
	return slices.ContainsFunc(b.objects, isPatched) || !slices.ContainsFunc(b.objects, hasStamps) || b.plan.deletesObjects()
}

func (p *plan) deletesObjects() bool {
	deletes := func(s *sheet) bool { return document.TextAt(s.root(), directiveKey) == "delete" }
	return slices.ContainsFunc(p.steps, func(st step) bool { return st.patch != nil && slices.ContainsFunc(st.text.sheets(), deletes) })
}

// containersThatMiss lists the containers with a probe and no image that a patch has added to the object.
func (o *object) containersThatMiss() (unread []model.Unread) {
	if o.trace() == nil || !mergesContainers(o.Ref) {
		return nil
	}
	resource := o.trace().first().sheet
	o.trace().contains(func(t *traced) bool {
		at := t.first()
		isAdded := at.sheet != resource && at.isItem() && len(at.path) > 1 && isContainerList(at.parent().path)
		hasProbe := func(k engine.Kind) bool { return t.keys[k.Key()] != nil }
		if kinds := engine.Kinds(); isAdded && t.keys["image"] == nil && slices.ContainsFunc(kinds[:], hasProbe) {
			unread = append(unread, model.Unread{Position: at.position(), What: "the container " + t.name(), Cause: missesContainer})
		}
		return false
	})
	slices.SortFunc(unread, func(a, b model.Unread) int { return a.Position.Line - b.Position.Line })
	return unread
}
