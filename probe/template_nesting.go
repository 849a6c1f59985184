package probe

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/probesmith/probesmith/probe/engine"
)

// workloadKeys are in the spec of a Deployment, a StatefulSet, a DaemonSet or a CronJob, and not in that of a pod.
var workloadKeys = []string{"template", "jobTemplate", "replicas", "selector", "strategy", "updateStrategy", "minReadySeconds"}

// place is a value in a patch, as far as the pod template has a shape for it.
type place struct {
	shape *shape
	// path is nil at the top of the patch.
	path *field.Path
	// parent is the object that holds the value, or the list that it is an item of. It is nil at the top.
	parent *place
}

// findMisplaced returns an error for each part of a patch that is nested wrongly.
// The containers' own probes must have been taken out.
//
// A key that a pod template has nowhere is passed over, as apimachinery does: it
// may be a field of a newer Kubernetes. That does not hold at the top of the
// patch, or if there are containers or probes below the key.
func findMisplaced(patch object) field.ErrorList {
	top := place{shape: templateShape()}
	return top.checkObject(patch)
}

func (p *place) check(value any) field.ErrorList {
	switch typed := value.(type) {
	case object:
		return p.checkObject(typed)
	case []any:
		return p.checkList(typed)
	}
	return nil
}

func (p *place) checkList(items []any) field.ErrorList {
	if p.shape.fields != nil {
		return field.ErrorList{wrongType(p.path, "must be an object, not a list")}
	}
	if p.shape.item == nil {
		return nil
	}
	var errs field.ErrorList
	for i, item := range items {
		child := place{shape: p.shape.item, path: p.path.Index(i), parent: p}
		errs = append(errs, child.check(item)...)
	}
	return errs
}

func (p *place) checkObject(fields object) field.ErrorList {
	if fields[patchDirective] == "delete" {
		return nil
	}
	if p.shape.item != nil && fields[patchDirective] == nil {
		return field.ErrorList{wrongType(p.path, "must be a list, not an object")}
	}
	var errs field.ErrorList
	for key, value := range fields {
		childShape := p.shape.fields[key]
		if childShape != nil {
			child := place{shape: childShape, path: p.path.Child(key), parent: p}
			errs = append(errs, child.check(value)...)
			continue
		}
		problem := p.describeStrayKey(key, value)
		if problem != "" {
			errs = append(errs, field.Forbidden(p.path.Child(key), problem))
		}
	}
	return errs
}

// describeStrayKey says what is wrong with a key that is no field of this place. It returns "" if the key may stay.
func (p *place) describeStrayKey(key string, value any) string {
	const startsAtTheTemplate = "the patch starts at the pod template, which has only metadata and spec"
	isTop := p.parent == nil
	isTopOrPodSpec := isTop || p.shape == templateShape().fields["spec"]
	isMap := p.shape.fields == nil

	switch {
	case strings.HasPrefix(key, "$"):
		return "" // a directive
	case isMap && !isCollection(value):
		return "" // an entry, such as a label, which may have any name
	case isTop && (key == "apiVersion" || key == "kind"):
		return "" // they change nothing, so nothing is lost
	case isTopOrPodSpec && slices.Contains(workloadKeys, key):
		return "this is a field of a workload, such as a Deployment; " + startsAtTheTemplate
	}

	home := p.nearestHome(key)
	switch {
	case home != "":
		return "unknown field here; the nearest field of that name is " + home
	case isTop:
		return "unknown field; " + startsAtTheTemplate
	case holdsContainersOrProbes(value):
		return "unknown field, so the containers or probes below it would have no effect"
	}
	return ""
}

// nearestHome returns the path of the field with this key that is the fewest levels up and down from p, or "".
func (p *place) nearestHome(key string) string {
	home := ""
	shortest := 0
	levelsUp := 0
	for ancestor := p; ancestor != nil; ancestor = ancestor.parent {
		if ancestor.shape.item != nil {
			continue // a list and its item are one level
		}
		down, exists := ancestor.shape.nearest[key]
		if exists && (home == "" || levelsUp+down.depth < shortest) {
			home = ancestor.path.Child(down.path).String()
			shortest = levelsUp + down.depth
		}
		levelsUp++
	}
	return home
}

func isCollection(value any) bool {
	switch value.(type) {
	case object, []any:
		return true
	}
	return false
}

func holdsContainersOrProbes(value any) bool {
	switch typed := value.(type) {
	case []any:
		return slices.ContainsFunc(typed, holdsContainersOrProbes)
	case object:
		for key, child := range typed {
			if isContainersOrProbeKey(key) || holdsContainersOrProbes(child) {
				return true
			}
		}
	}
	return false
}

func isContainersOrProbeKey(key string) bool {
	for _, list := range containerLists {
		if key == list.key {
			return true
		}
	}
	// The short names count, as in "probes: {liveness: …}", which Helm charts often have.
	_, isProbe := engine.ParseKind(key)
	return isProbe
}
