package policy

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/syntax/strict"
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
	return decode(n, func(path string, which strict.Part) source.Position {
		return doc.Position(document.Place{Value: n}.Locate(path, which == strict.AtValue))
	})
}

// DecodeCopy reads a policy that another program has written out again, so that its lines mean nothing.
// Its faults are located by their paths.
func DecodeCopy(n *document.Node) (*Policy, []error) {
	name := document.TextAt(n, "kind") + "/" + document.TextAt(n, "metadata", "name")
	return decode(n, func(path string, _ strict.Part) source.Position {
		return source.Position{File: strings.TrimSpace(name + " " + path)}
	})
}

func decode(n *document.Node, locate func(path string, which strict.Part) source.Position) (*Policy, []error) {
	d := newDecoder()
	p := d.policy(strict.Value{Node: n})
	p.locate = locate
	return p, d.errors(p)
}

var metadataKeys = []string{
	"name", "namespace", "labels", "annotations", "generateName", "uid", "resourceVersion", "generation", "selfLink",
	"creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "ownerReferences", "finalizers", "managedFields",
}

func (d *decoder) policy(root strict.Value) *Policy {
	p := &Policy{Scope: ScopeNamespace}
	if !d.Expect(root, document.Map) {
		d.notAPolicy = true
		return p
	}
	kind := root.Child("kind")
	switch document.Text(kind.Node) {
	case v1alpha1.KindClusterProbePolicy:
		p.Scope = ScopeCluster
	case v1alpha1.KindProbePolicy:
		p.Scope = ScopeNamespace
	default:
		d.notAPolicy = true
		d.Fail(kind, strict.AtValue, fmt.Sprintf("kind is %q, and must be ProbePolicy or ClusterProbePolicy", document.Text(kind.Node)), "")
		return p
	}
	if version := root.Child("apiVersion"); document.Text(version.Node) != v1alpha1.APIVersion {
		message := fmt.Sprintf("apiVersion is %q, and must be %s", document.Text(version.Node), v1alpha1.APIVersion)
		d.Fail(version, strict.AtValue, message, "")
	}
	d.ExpectMap(root, "apiVersion", "kind", "metadata", "spec", "status")
	metadata := root.Child("metadata")
	if d.ExpectMap(metadata, metadataKeys...) {
		p.Name = d.Text(metadata.Child("name"))
		p.Namespace = d.Text(metadata.Child("namespace"))
	}
	spec := root.Child("spec")
	if d.ExpectMap(spec, "priority", "target", "containers") {
		d.CheckRepeatsBelow(spec)
		if priority := d.Integer(spec.Child("priority")); priority != nil {
			p.Spec.Priority = *priority
		}
		p.Spec.Target = d.target(spec.Child("target"))
		p.Spec.Containers = strict.List(&d.Decoder, spec.Child("containers"), d.entry)
	}
	d.CheckRepeatsIn(root)
	return p
}

func (d *decoder) target(v strict.Value) *v1alpha1.Target {
	if !d.ExpectMap(v, "kinds", "names", "excludeNames", "selector", "namespaceSelector") {
		return nil
	}
	return &v1alpha1.Target{
		Kinds:             strict.List(&d.Decoder, v.Child("kinds"), d.Text),
		Names:             strict.List(&d.Decoder, v.Child("names"), d.Text),
		ExcludeNames:      strict.List(&d.Decoder, v.Child("excludeNames"), d.Text),
		Selector:          d.selector(v.Child("selector")),
		NamespaceSelector: d.selector(v.Child("namespaceSelector")),
	}
}

func (d *decoder) selector(v strict.Value) *metav1.LabelSelector {
	if !d.ExpectMap(v, "matchLabels", "matchExpressions") {
		return nil
	}
	selector := &metav1.LabelSelector{}
	labels := v.Child("matchLabels")
	if d.Expect(labels, document.Map) {
		selector.MatchLabels = document.StringMap(labels.Node)
		for key := range document.Entries(labels.Node) {
			d.Expect(labels.Child(document.Text(key)), document.String)
		}
	}
	expressions := v.Child("matchExpressions")
	selector.MatchExpressions = strict.List(&d.Decoder, expressions, func(v strict.Value) metav1.LabelSelectorRequirement {
		d.ExpectMap(v, "key", "operator", "values")
		return metav1.LabelSelectorRequirement{
			Key:      d.Text(v.Child("key")),
			Operator: metav1.LabelSelectorOperator(d.Text(v.Child("operator"))),
			Values:   strict.List(&d.Decoder, v.Child("values"), d.Text),
		}
	})
	return selector
}

func (d *decoder) entry(v strict.Value) v1alpha1.ContainerRules {
	d.ExpectMap(v, "name", engine.Liveness.Key(), engine.Readiness.Key(), engine.Startup.Key())
	entry := v1alpha1.ContainerRules{Name: d.Text(v.Child("name"))}
	for _, k := range engine.Kinds() {
		*entry.Rule(k) = d.rule(v.Child(k.Key()))
	}
	return entry
}

const nullHint = `to delete a probe, use strategy: Remove; a new handler evicts the old by itself; "" or [] clears a field`

var ruleReader = probeyaml.Reader{
	OtherKeys: []string{"strategy", "$patch", "ifHandler", "from", "budgetSeconds", "atLeast", "atMost"},
	NullHint:  nullHint,
}

func (d *decoder) rule(v strict.Value) *engine.Rule {
	if v.Node == nil {
		return nil
	}
	written := ruleReader.Read(v.Node)
	if written == nil {
		d.Fail(v, strict.AtValue, v.Name()+" is null", "to delete a probe, use strategy: Remove")
		return nil
	}
	for _, gap := range written.Gaps {
		which := strict.AtValue
		if gap.Code == engine.CodeUnknownField {
			which = strict.AtKey
		}
		d.Fail(strict.Value{Path: strict.Join(v.Path, gap.Path)}, which, gap.Message, gap.Hint)
	}
	return &engine.Rule{
		Override: engine.Override{
			Timing:   written.Timing,
			Handler:  engine.HandlerOf(written.Actions...),
			Strategy: engine.Strategy(d.Word(v.Child("strategy"))),
			Patch:    d.Word(v.Child("$patch")),
		},
		IfHandler:     engine.HandlerType(d.Word(v.Child("ifHandler"))),
		From:          d.Word(v.Child("from")),
		BudgetSeconds: d.Integer(v.Child("budgetSeconds")),
		AtLeast:       d.bounds(v.Child("atLeast")),
		AtMost:        d.bounds(v.Child("atMost")),
	}
}

func (d *decoder) bounds(v strict.Value) *engine.Bounds {
	var keys []string
	for _, f := range engine.TimingFields() {
		keys = append(keys, string(f))
	}
	if !d.ExpectMap(v, keys...) {
		return nil
	}
	bound := func(f engine.Field) *int32 { return d.Integer(v.Child(string(f))) }
	return &engine.Bounds{
		InitialDelaySeconds: bound(engine.FieldInitialDelay),
		PeriodSeconds:       bound(engine.FieldPeriod),
		TimeoutSeconds:      bound(engine.FieldTimeout),
		SuccessThreshold:    bound(engine.FieldSuccessThreshold),
		FailureThreshold:    bound(engine.FieldFailureThreshold),
	}
}
