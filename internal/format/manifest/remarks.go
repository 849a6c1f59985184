package manifest

import (
	"fmt"
	"slices"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/support/suggest"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

var probeKeys = []string{engine.Liveness.Key(), engine.Readiness.Key(), engine.Startup.Key()}

// remarks finds what is wrong around a pod's probes: a key that is misspelt, null or misplaced, and a misplaced lock.
func (p *Pod) remarks(sites []*Site) (findings []model.Finding) {
	for _, site := range sites {
		findings = append(findings, site.remarks()...)
	}
	// An operator's resource may well have probes beside its containers.
	if p.Object.IsWorkload() && !p.isMachine {
		findings = append(findings, p.probesOutsideContainers()...)
	}
	lock, _ := document.Entry(document.Get(p.Object.Node, "metadata", "annotations"), engine.LockAnnotation)
	if lock != nil && LockIn(p.Metadata) == engine.Unlocked {
		f := p.Object.findingAt(lock, RuleMisplacedLock, engine.SeverityWarning)
		f.Message = "the lock is on the " + p.Object.Kind + " and not on its pod template, so a policy in the cluster does not see it"
		findings = append(findings, f)
	}
	return findings
}

// remarks finds a container's probes that are misspelt or null.
func (s *Site) remarks() (findings []model.Finding) {
	for key, value := range document.Entries(s.Node) {
		name := document.Text(key)
		k, namesProbe := probeNamed(name)
		if !namesProbe {
			continue
		}
		var f model.Finding
		switch {
		case name != k.Key():
			f = s.Object.UnknownField(key, fmt.Sprintf("a container has no field %q", name), "did you mean "+k.Key()+"?")
		case document.TypeOf(value) == document.Null && s.container.Part == nil:
			f = s.Object.findingAt(key, "null-probe", engine.SeverityInfo)
			f.Message = name + " is null, so there is no such probe"
		default:
			continue
		}
		f.Container = s.container.Name
		f.Probe = k.String()
		findings = append(findings, f)
	}
	return findings
}

func (p *Pod) probesOutsideContainers() (findings []model.Finding) {
	for _, k := range engine.Kinds() {
		key, _ := document.Entry(p.Spec, k.Key())
		if key == nil {
			continue
		}
		message := k.Key() + " is in the pod's spec, but belongs in a container"
		f := p.Object.UnknownField(key, message, "indent it under the container")
		f.Probe = k.String()
		findings = append(findings, f)
	}
	return findings
}

// findingAt returns a finding that points at a key, and has no message yet.
func (o *Object) findingAt(key *document.Node, rule string, severity engine.Severity) model.Finding {
	return model.Finding{Rule: rule, Severity: severity, Position: o.Doc.Position(key), Excerpt: o.Doc.Quote(key)}
}

// UnknownField returns the finding for a key that the API server refuses.
func (o *Object) UnknownField(key *document.Node, message, hint string) model.Finding {
	f := o.findingAt(key, string(engine.CodeUnknownField), engine.SeverityError)
	f.Rejected = true
	f.Field = document.Text(key)
	f.Message = message
	f.Hint = hint
	return f
}

// RuleMisplacedLock is the lint rule for a lock that pods do not get.
const RuleMisplacedLock = "misplaced-lock"

// probeNamed returns the probe that a container's key names, exactly or within two edits.
func probeNamed(key string) (k engine.Kind, found bool) {
	switch key {
	case "name", "image", "imagePullPolicy", "command", "args", "env", "ports", "resources", "volumeMounts", "securityContext":
		return k, false // the commonest keys are spared the search
	case "livenessProbe", "readinessProbe", "startupProbe":
		return engine.ParseKind(key)
	}
	near, found := suggest.Nearest(key, probeKeys, 2)
	if !found {
		return k, false
	}
	return engine.ParseKind(near)
}

// RuleInvalidPolicy is the lint rule for a policy among the manifests.
const RuleInvalidPolicy = "invalid-policy"

// IsPolicy reports whether the object is a ProbePolicy or a ClusterProbePolicy.
func (o *Object) IsPolicy() bool {
	return o.Group() == v1alpha1.Group && (o.Kind == v1alpha1.KindProbePolicy || o.Kind == v1alpha1.KindClusterProbePolicy)
}

// PolicyFaults returns what patch would say of a policy, whatever it is applied to.
// It passes over a policy that something else completes, and over placeholders.
func (o *Object) PolicyFaults() (findings []model.Finding) {
	isCompletedElsewhere := o.inTemplate || o.Patch != nil || document.Get(o.Node, "$patch") != nil
	if isCompletedElsewhere || slices.Contains(o.Ignored(), RuleInvalidPolicy) {
		return nil
	}
	_, faults := policy.Decode(o.Doc, o.Node)
	placeholders := map[source.Position]bool{}
	if faults != nil {
		o.findPlaceholders(o.Node, placeholders)
	}
	for _, fault := range faults {
		f := model.FindingFromError(fault)
		f.Rule = RuleInvalidPolicy
		f.Workload = o.Workload
		if !placeholders[f.Position] {
			findings = append(findings, f)
		}
	}
	return findings
}

func (o *Object) findPlaceholders(n *document.Node, found map[source.Position]bool) {
	if probeyaml.HasPlaceholder(document.Text(n)) {
		found[o.Doc.Position(n)] = true
	}
	for _, child := range n.Content {
		o.findPlaceholders(child, found)
	}
}
