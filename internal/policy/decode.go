package policy

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// Read returns the policies in a file, or else every fault in it.
func Read(file *source.File) ([]*Policy, []error) {
	var policies []*Policy
	var errs []error
	for _, span := range document.Split(file) {
		doc, err := span.Parse()
		if err != nil {
			errs = append(errs, err)
			continue
		}
		for _, n := range policyNodes(doc.Root) {
			p, faults := Decode(doc, n)
			policies = append(policies, p)
			errs = append(errs, faults...)
		}
	}
	if len(policies) == 0 && len(errs) == 0 {
		errs = append(errs, source.Errorf(source.Position{File: file.Name, Line: 1}, "the file holds no policy"))
	}
	if len(errs) > 0 {
		return nil, errs
	}
	return policies, nil
}

// policyNodes returns the items of a List or an array, or else the root itself.
func policyNodes(root *document.Node) []*document.Node {
	switch {
	case document.TypeOf(root) == document.Null:
		return nil
	case document.TypeOf(root) == document.List:
		return document.Items(root)
	case strings.HasSuffix(document.TextAt(root, "kind"), "List"):
		return document.Items(document.Get(root, "items"))
	}
	return []*document.Node{root}
}

// Decode reads the policy at one node of a document.
func Decode(doc *document.Document, n *document.Node) (*Policy, []error) {
	return decode(n, func(path string, which part) source.Position {
		return doc.Position(document.Place{Value: n}.Locate(path, which == atValue))
	})
}

// DecodeCopy reads a policy that another program has written out again, so that its lines mean nothing.
// Its faults are located by their paths.
func DecodeCopy(n *document.Node) (*Policy, []error) {
	name := document.TextAt(n, "kind") + "/" + document.TextAt(n, "metadata", "name")
	return decode(n, func(path string, _ part) source.Position {
		return source.Position{File: strings.TrimSpace(name + " " + path)}
	})
}

func decode(n *document.Node, locate func(path string, which part) source.Position) (*Policy, []error) {
	var d decoder
	p := d.policy(value{node: n})
	p.locate = locate
	return p, d.errors(p)
}

var metadataKeys = []string{
	"name", "namespace", "labels", "annotations", "generateName", "uid", "resourceVersion", "generation", "selfLink",
	"creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "ownerReferences", "finalizers", "managedFields",
}

func (d *decoder) policy(root value) *Policy {
	p := &Policy{Scope: ScopeNamespace}
	if !d.expect(root, document.Map) {
		d.notAPolicy = true
		return p
	}
	kind := root.child("kind")
	switch document.Text(kind.node) {
	case v1alpha1.KindClusterProbePolicy:
		p.Scope = ScopeCluster
	case v1alpha1.KindProbePolicy:
		p.Scope = ScopeNamespace
	default:
		d.notAPolicy = true
		d.fail(kind, atValue, fmt.Sprintf("kind is %q, and must be ProbePolicy or ClusterProbePolicy", document.Text(kind.node)), "")
		return p
	}
	if version := root.child("apiVersion"); document.Text(version.node) != v1alpha1.APIVersion {
		d.fail(version, atValue, fmt.Sprintf("apiVersion is %q, and must be %s", document.Text(version.node), v1alpha1.APIVersion), "")
	}
	d.expectMap(root, "apiVersion", "kind", "metadata", "spec", "status")
	metadata := root.child("metadata")
	if d.expectMap(metadata, metadataKeys...) {
		p.Name = d.text(metadata.child("name"))
		p.Namespace = d.text(metadata.child("namespace"))
	}
	spec := root.child("spec")
	if d.expectMap(spec, "priority", "target", "containers") {
		d.checkRepeatsBelow(spec)
		if priority := d.integer(spec.child("priority")); priority != nil {
			p.Spec.Priority = *priority
		}
		p.Spec.Target = d.target(spec.child("target"))
		p.Spec.Containers = list(d, spec.child("containers"), d.entry)
	}
	d.checkRepeatsIn(root)
	return p
}

func (d *decoder) target(v value) *v1alpha1.Target {
	if !d.expectMap(v, "kinds", "names", "excludeNames", "selector", "namespaceSelector") {
		return nil
	}
	return &v1alpha1.Target{
		Kinds:             list(d, v.child("kinds"), d.text),
		Names:             list(d, v.child("names"), d.text),
		ExcludeNames:      list(d, v.child("excludeNames"), d.text),
		Selector:          d.selector(v.child("selector")),
		NamespaceSelector: d.selector(v.child("namespaceSelector")),
	}
}

func (d *decoder) selector(v value) *metav1.LabelSelector {
	if !d.expectMap(v, "matchLabels", "matchExpressions") {
		return nil
	}
	selector := &metav1.LabelSelector{}
	labels := v.child("matchLabels")
	if d.expect(labels, document.Map) {
		selector.MatchLabels = document.StringMap(labels.node)
		for key := range document.Entries(labels.node) {
			d.expect(labels.child(document.Text(key)), document.String)
		}
	}
	selector.MatchExpressions = list(d, v.child("matchExpressions"), func(v value) metav1.LabelSelectorRequirement {
		d.expectMap(v, "key", "operator", "values")
		return metav1.LabelSelectorRequirement{
			Key:      d.text(v.child("key")),
			Operator: metav1.LabelSelectorOperator(d.text(v.child("operator"))),
			Values:   list(d, v.child("values"), d.text),
		}
	})
	return selector
}

func (d *decoder) entry(v value) v1alpha1.ContainerRules {
	d.expectMap(v, "name", engine.Liveness.Key(), engine.Readiness.Key(), engine.Startup.Key())
	entry := v1alpha1.ContainerRules{Name: d.text(v.child("name"))}
	for _, k := range engine.Kinds() {
		*entry.Rule(k) = d.rule(v.child(k.Key()))
	}
	return entry
}

const nullHint = `to delete a probe, use strategy: Remove; a new handler evicts the old by itself; "" or [] clears a field`

var ruleReader = probeyaml.Reader{
	OtherKeys: []string{"strategy", "$patch", "ifHandler", "from", "budgetSeconds", "atLeast", "atMost"},
	NullHint:  nullHint,
}

func (d *decoder) rule(v value) *engine.Rule {
	if v.node == nil {
		return nil
	}
	written := ruleReader.Read(v.node)
	if written == nil {
		d.fail(v, atValue, v.name()+" is null", "to delete a probe, use strategy: Remove")
		return nil
	}
	for _, gap := range written.Gaps {
		which := atValue
		if gap.Code == engine.CodeUnknownField {
			which = atKey
		}
		d.fail(value{path: join(v.path, gap.Path)}, which, gap.Message, gap.Hint)
	}
	return &engine.Rule{
		Override: engine.Override{
			Timing:   written.Timing,
			Handler:  engine.HandlerOf(written.Actions...),
			Strategy: engine.Strategy(d.word(v.child("strategy"))),
			Patch:    d.word(v.child("$patch")),
		},
		IfHandler:     engine.HandlerType(d.word(v.child("ifHandler"))),
		From:          d.word(v.child("from")),
		BudgetSeconds: d.integer(v.child("budgetSeconds")),
		AtLeast:       d.bounds(v.child("atLeast")),
		AtMost:        d.bounds(v.child("atMost")),
	}
}

func (d *decoder) bounds(v value) *engine.Bounds {
	var keys []string
	for _, f := range engine.TimingFields() {
		keys = append(keys, string(f))
	}
	if !d.expectMap(v, keys...) {
		return nil
	}
	bound := func(f engine.Field) *int32 { return d.integer(v.child(string(f))) }
	return &engine.Bounds{
		InitialDelaySeconds: bound(engine.FieldInitialDelay),
		PeriodSeconds:       bound(engine.FieldPeriod),
		TimeoutSeconds:      bound(engine.FieldTimeout),
		SuccessThreshold:    bound(engine.FieldSuccessThreshold),
		FailureThreshold:    bound(engine.FieldFailureThreshold),
	}
}
