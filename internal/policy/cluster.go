package policy

import (
	"crypto/sha256"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/probe/engine"
)

// ID names the policy among those that can apply to one pod.
func (p *Policy) ID() string {
	if p.Scope == ScopeCluster {
		return v1alpha1.KindClusterProbePolicy + "/" + p.Name
	}
	return v1alpha1.KindProbePolicy + "/" + p.Name
}

// Stored is a cluster's policies.
type Stored struct {
	// Set holds the valid policies.
	*Set
	// All holds every policy, and Faults the first fault of each invalid policy.
	All    []*Policy
	Faults map[*Policy]string

	// versions holds, by namespace, a line for each policy that changes with its spec.
	versions map[string][]string
}

// NewStored takes the policies as the API server has them.
func NewStored(cluster []v1alpha1.ClusterProbePolicy, namespaced []v1alpha1.ProbePolicy) *Stored {
	s := &Stored{Faults: map[*Policy]string{}, versions: map[string][]string{}}
	var valid []*Policy
	add := func(scope Scope, meta *metav1.ObjectMeta, spec *v1alpha1.PolicySpec) {
		p := &Policy{Scope: scope, Namespace: meta.Namespace, Name: meta.Name, Spec: *spec, Generation: meta.Generation}
		s.All = append(s.All, p)
		s.versions[p.Namespace] = append(s.versions[p.Namespace], fmt.Sprint(meta.UID, meta.Generation))
		// The CRD refuses all of this, unless it is older than the controller or has been edited.
		if faults := p.Validate(); len(faults) > 0 {
			s.Faults[p] = faults[0].Path + ": " + faults[0].Message
		} else if p.setsHost() {
			s.Faults[p] = "in a cluster a policy may clear host, but not set it"
		} else {
			valid = append(valid, p)
		}
	}
	for i := range cluster {
		add(ScopeCluster, &cluster[i].ObjectMeta, &cluster[i].Spec)
	}
	for i := range namespaced {
		add(ScopeNamespace, &namespaced[i].ObjectMeta, &namespaced[i].Spec)
	}
	s.Set = NewSet(valid, "")
	return s
}

func (p *Policy) setsHost() bool {
	hasHost := func(a engine.Action) bool { return a.Host != nil && *a.Host != "" }
	for i := range p.Spec.Containers {
		for _, k := range engine.Kinds() {
			rule := *p.Spec.Containers[i].Rule(k)
			if rule != nil && slices.ContainsFunc(rule.Actions(), hasHost) {
				return true
			}
		}
	}
	return false
}

// IsStored reports whether the policy was read from a cluster.
func (p *Policy) IsStored() bool { return p.Generation != 0 }

// With returns the set that the cluster would have once the given policies were applied to it.
// A given policy replaces a stored policy of the same name.
func (s *Stored) With(given *Set) *Set {
	isReplaced := func(stored *compiled) bool {
		return slices.ContainsFunc(given.policies, func(c *compiled) bool {
			sameNamespace := c.namespace == "" || c.namespace == stored.namespace
			return c.Scope == stored.Scope && c.Name == stored.Name && sameNamespace
		})
	}
	kept := slices.DeleteFunc(slices.Clone(s.policies), isReplaced)
	return newSet(append(kept, given.policies...))
}

// Digest changes whenever a policy that could apply in the namespace does.
func (s *Stored) Digest(namespace string) string {
	lines := slices.Concat(s.versions[""], s.versions[namespace])
	slices.Sort(lines)
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, lines)))
}
