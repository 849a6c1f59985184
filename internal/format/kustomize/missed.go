package kustomize

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/clue"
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

// aimedPatch is one with a probe, whose target has a name.
type aimedPatch struct {
	*sheet
	// name is a regular expression.
	name string
}

// patchesThatMiss lists those with a probe that no build applies to any object.
func patchesThatMiss(builds []*build) (unread []model.Unread) {
	var aimed []aimedPatch
	isApplied := map[string]bool{}
	for _, b := range builds {
		for _, patch := range b.plan.aimedPatches() {
			aimed = append(aimed, patch)
			isApplied[patch.stamp] = isApplied[patch.stamp] || b.mayHaveApplied(patch)
		}
	}
	for _, patch := range aimed {
		if !isApplied[patch.stamp] {
			isApplied[patch.stamp] = true // so that it is listed once
			unread = append(unread, model.Unread{Position: spot{sheet: patch.sheet}.position(), What: "a patch", Cause: missesTarget})
		}
	}
	return unread
}

// aimedPatches leaves out a component's, since it may be for overlays that lack the object.
func (p *plan) aimedPatches() (patches []aimedPatch) {
	for _, step := range p.steps {
		if step.patch == nil || step.patch.Target == nil || step.patch.Target.Name == "" || step.by.isComponent() {
			continue
		}
		for _, s := range step.text.sheets() {
			if s.namesProbe() && s.stamping() != nil {
				patches = append(patches, aimedPatch{sheet: s, name: step.patch.Target.Name})
			}
		}
	}
	return patches
}

// namesProbe does not count a comment.
func (s *sheet) namesProbe() bool {
	return clue.MayNameProbe(s.span.Text()) && mentionsIn(s.root()).Probes != [3]bool{}
}

// mayHaveApplied is also true where the stamps cannot tell: in a build without them, and for an object that is not in the output.
func (b *build) mayHaveApplied(patch aimedPatch) bool {
	hasStamps := func(o *object) bool { return len(o.stamps) > 0 }
	isPatched := func(o *object) bool {
		_, isStamped := o.stamps[patch.stamp]
		return isStamped
	}
	if slices.ContainsFunc(b.objects, isPatched) || !slices.ContainsFunc(b.objects, hasStamps) {
		return true
	}
	// A base may have added a prefix or a suffix to the name.
	mayBeTarget := func(name string) bool {
		return TargetMatches(patch.name, name) || (name != "" && strings.Contains(patch.name, name) && !b.buildsNamesake(name))
	}
	return slices.ContainsFunc(b.namesLeftOut(), mayBeTarget)
}

// buildsNamesake is true where what is left out only shares its name with a workload, as a ServiceAccount does.
func (b *build) buildsNamesake(name string) bool {
	return slices.ContainsFunc(b.objects, func(o *object) bool { return strings.Contains(o.Name, name) })
}

// namesLeftOut returns those of the resources that are deleted, are local configuration, or have no bearing on probes.
func (b *build) namesLeftOut() (names []string) {
	isBuilt := map[string]bool{}
	for _, o := range b.objects {
		for stamp := range o.stamps {
			isBuilt[stamp] = true
		}
	}
	for _, step := range b.plan.steps {
		if step.text == nil || step.patch != nil {
			continue
		}
		for _, s := range step.text.sheets() {
			if !isBuilt[s.stamp] {
				names = append(names, document.TextAt(s.root(), "metadata", "name"))
			}
		}
	}
	return names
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
