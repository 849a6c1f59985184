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

// remarks finds the probes that are not read as probes: null, misspelt or misplaced ones.
func (p *Pod) remarks(sites []*Site) []model.Finding {
	doc := p.Object.Doc
	var findings []model.Finding
	add := func(key *document.Node, k engine.Kind, f model.Finding) {
		f.Position, f.Excerpt, f.Probe = doc.Position(key), doc.Quote(key), k.String()
		if f.Rule == "" {
			f.Rule, f.Severity, f.Rejected, f.Field = string(engine.CodeUnknownField), engine.SeverityError, true, document.Text(key)
		}
		findings = append(findings, f)
	}

	for _, site := range sites {
		for key, value := range document.Entries(site.Node) {
			name := document.Text(key)
			k, exact := probeNamed(name)
			switch {
			case k == noProbe:
			case !exact:
				add(key, k, model.Finding{
					Container: site.container.Name,
					Message:   fmt.Sprintf("a container has no field %q", name), Hint: "did you mean " + k.Key() + "?",
				})
			case document.TypeOf(value) == document.Null && site.container.Part == nil:
				add(key, k, model.Finding{
					Rule: "null-probe", Severity: engine.SeverityInfo, Container: site.container.Name,
					Message: name + " is null, so there is no such probe",
				})
			}
		}
	}
	// An operator's resource may well have probes beside its containers.
	if p.Object.IsWorkload() {
		for _, k := range engine.Kinds() {
			if key, _ := document.Entry(p.Spec, k.Key()); key != nil {
				add(key, k, model.Finding{Message: k.Key() + " stands in the pod's spec, and belongs to a container", Hint: "indent it under the container"})
			}
		}
	}
	if key, _ := document.Entry(document.Get(p.Object.Node, "metadata", "annotations"), engine.LockAnnotation); key != nil && lockIn(p.Metadata) == engine.Unlocked {
		findings = append(findings, model.Finding{
			Rule:     RuleMisplacedLock,
			Severity: engine.SeverityWarning,
			Position: doc.Position(key),
			Excerpt:  doc.Quote(key),
			Message:  "the lock is on the " + p.Object.Kind + " and not on its pod template, so a policy in the cluster does not see it",
		})
	}
	return findings
}

// RuleMisplacedLock is the lint rule for a lock that pods do not get.
const RuleMisplacedLock = "misplaced-lock"

const noProbe = engine.Kind(255)

// probeNamed returns the probe that a container's key names, exactly or within two edits.
func probeNamed(key string) (k engine.Kind, exact bool) {
	switch key {
	case "name", "image", "imagePullPolicy", "command", "args", "env", "ports", "resources", "volumeMounts", "securityContext":
		return noProbe, false // the commonest keys are spared the search
	}
	near, found := suggest.Nearest(key, probeKeys, 2)
	if !found {
		return noProbe, false
	}
	k, _ = engine.ParseKind(near)
	return k, near == key
}

// RuleInvalidPolicy is the lint rule for a policy among the manifests.
const RuleInvalidPolicy = "invalid-policy"

// IsPolicy reports whether the object is a ProbePolicy or a ClusterProbePolicy.
func (o *Object) IsPolicy() bool {
	return o.Group() == v1alpha1.Group && (o.Kind == v1alpha1.KindProbePolicy || o.Kind == v1alpha1.KindClusterProbePolicy)
}

// PolicyFaults returns what patch would say of a policy, whatever it is applied to. It passes over what something else completes.
func (o *Object) PolicyFaults() (findings []model.Finding) {
	if slices.Contains(o.Ignored(), RuleInvalidPolicy) || o.inTemplate || o.Patch != nil || document.Get(o.Node, "$patch") != nil {
		return nil
	}
	_, faults := policy.Decode(o.Doc, o.Node)
	placeholders := map[source.Position]bool{}
	if faults != nil {
		o.findPlaceholders(o.Node, placeholders)
	}
	for _, fault := range faults {
		f := model.FindingFromError(fault)
		f.Rule, f.Workload = RuleInvalidPolicy, o.Workload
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
