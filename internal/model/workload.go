package model

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Workload names the top object that holds a pod's template.
type Workload struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

func (w Workload) String() string {
	if w.Namespace == "" {
		return w.Kind + "/" + w.Name
	}
	return w.Kind + "/" + w.Namespace + "/" + w.Name
}

// Matches takes a pattern for a NAME, a KIND/NAME or a KIND/NAMESPACE/NAME, in any letter case.
func (w Workload) Matches(pattern string) bool {
	name := w.Name
	switch strings.Count(pattern, "/") {
	case 0:
	case 1:
		name = w.Kind + "/" + name
	default:
		name = w.Kind + "/" + w.Namespace + "/" + name
	}
	matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(name))
	return matched && w.Kind != ""
}

// Compare orders workloads by namespace, name and kind.
func (w Workload) Compare(other Workload) int {
	return cmp.Or(cmp.Compare(w.Namespace, other.Namespace), cmp.Compare(w.Name, other.Name), cmp.Compare(w.Kind, other.Kind))
}

// Subject is what a target is tested against.
type Subject struct {
	Workload
	// Resource is the custom resource that the workload is predicted from, or zero.
	Resource Workload
	// OwnedBy holds the custom resources behind a workload that exists. A target may name one in its place.
	OwnedBy                    []Workload
	PodLabels, NamespaceLabels map[string]string
	// Unknown is zero in a cluster, where all is known. An empty Namespace is unknown too.
	Unknown Unknowns
}

// Unknowns says what an input does not tell about a subject.
type Unknowns struct {
	// Name says that the subject stands for workloads of other names, as a patch with a target may.
	Name bool
	// PodLabels and NamespaceLabels say that there may be more labels than those given.
	PodLabels, NamespaceLabels bool
}

// Ref names an object and its API.
type Ref struct {
	Workload
	APIVersion string
}

// Group returns the API group.
func (r Ref) Group() string {
	group, _, _ := strings.Cut(r.APIVersion, "/")
	if group == r.APIVersion {
		return ""
	}
	return group
}

// Version returns the API version without the group.
func (r Ref) Version() string { return r.APIVersion[strings.LastIndex(r.APIVersion, "/")+1:] }

// IsCustom reports whether the API is not one of Kubernetes' own. A group's suffix does not tell: sparkoperator.k8s.io is custom.
func (r Ref) IsCustom() bool {
	name, isUnderKubernetes := strings.CutSuffix(r.Group(), ".k8s.io")
	if isUnderKubernetes {
		return !slices.Contains(builtInGroups, name)
	}
	return strings.Contains(r.Group(), ".")
}

// builtInGroups are the groups under k8s.io that the API server serves itself.
var builtInGroups = []string{
	"admissionregistration", "apiextensions", "apiregistration", "authentication", "authorization", "certificates",
	"coordination", "discovery", "events", "flowcontrol.apiserver", "internal.apiserver", "networking", "node",
	"rbac.authorization", "resource", "scheduling", "storage", "storagemigration",
}
