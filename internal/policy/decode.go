package policy

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/document"
	"github.com/probesmith/probesmith/internal/probeyaml"
	"github.com/probesmith/probesmith/internal/source"
	"github.com/probesmith/probesmith/internal/suggest"
	"github.com/probesmith/probesmith/probe"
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
		for _, n := range listed(doc.Root) {
			p, faults := Decode(doc, n)
			policies, errs = append(policies, p), append(errs, faults...)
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

// listed returns the items of a List or an array, or else the root itself.
func listed(root *document.Node) []*document.Node {
	switch {
	case document.TypeOf(root) == document.Null:
		return nil
	case document.TypeOf(root) == document.List:
		return document.Items(root)
	case strings.HasSuffix(document.Text(document.Get(root, "kind")), "List"):
		return document.Items(document.Get(root, "items"))
	}
	return []*document.Node{root}
}

// Decode reads the policy at one node of a document.
func Decode(doc *document.Document, n *document.Node) (*Policy, []error) {
	var d decoder
	p := d.policy(value{node: n})
	p.locate = func(path string, which part) source.Position {
		return doc.Position(document.Place{Value: n}.Locate(path, which == atValue))
	}
	return p, d.errors(p)
}

// decoder reads a policy strictly, and goes on after a fault so as to find them all.
type decoder struct {
	faults []Fault
	// foreign says that the object is no policy at all.
	foreign bool
}

// value is a node and its path in the policy.
type value struct {
	node *document.Node
	path string
}

func (v value) child(key string) value {
	return value{document.Get(v.node, key), join(v.path, document.Path{}.Key(key).String())}
}

func (v value) name() string { return v.path[strings.LastIndex(v.path, ".")+1:] }

// errors returns the faults of decoding and of validation, in the order of the
// file. Validation is silent on a part that did not decode.
func (d *decoder) errors(p *Policy) []error {
	faults := d.faults
	if !d.foreign {
		for _, f := range p.Validate() {
			if !slices.ContainsFunc(d.faults, func(known Fault) bool { return explains(known, f) }) {
				faults = append(faults, f)
			}
		}
	}
	var located []*source.Error
	for _, f := range faults {
		located = append(located, &source.Error{Position: p.locate(f.Path, f.part), Message: f.Message, Hint: f.Hint})
	}
	slices.SortStableFunc(located, func(a, b *source.Error) int { return a.Compare(b.Position) })
	var errs []error
	for _, err := range located {
		errs = append(errs, err)
	}
	return errs
}

// explains reports whether one fault is at, above or below the other.
func explains(a, b Fault) bool {
	within := func(inner, outer string) bool {
		rest, ok := strings.CutPrefix(inner, outer)
		return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
	}
	return within(a.Path, b.Path) || within(b.Path, a.Path)
}

func (d *decoder) fail(v value, which part, message, hint string) {
	d.faults = append(d.faults, Fault{Path: v.path, Message: message, Hint: hint, part: which})
}

// is reports whether v is there with the type wanted. Any other type is a fault.
func (d *decoder) is(v value, want document.Type) bool {
	got := document.TypeOf(v.node)
	if v.node != nil && got != want {
		hint := ""
		if want == document.String && got != document.Null && got < document.String {
			hint = "put it in quotes"
		}
		d.fail(v, atValue, fmt.Sprintf("%s is %s, and must be %s", cmp.Or(v.name(), "a policy"), got, want), hint)
	}
	return v.node != nil && got == want
}

// object reports whether v is a map. A key that is not known is a fault.
func (d *decoder) object(v value, known ...string) bool {
	if !d.is(v, document.Map) {
		return false
	}
	for key := range document.Entries(v.node) {
		if name := document.Text(key); !slices.Contains(known, name) {
			d.fail(v.child(name), atKey, fmt.Sprintf("%s has no field %q", cmp.Or(v.name(), "a policy"), name), suggest.Hint(name, known))
		}
	}
	return true
}

func (d *decoder) text(v value) string {
	d.is(v, document.String)
	return document.Text(v.node)
}

func (d *decoder) integer(v value) *int32 {
	if !d.is(v, document.Number) {
		return nil
	}
	number, whole := document.Int(v.node)
	if !whole || number > math.MaxInt32 || number < math.MinInt32 {
		d.fail(v, atValue, fmt.Sprintf("%s is %s, and must be a whole number up to %d", v.name(), document.Text(v.node), math.MaxInt32), "")
		return nil
	}
	return new(int32(number))
}

// list reads each item of v. It returns nil only if v is not a list.
func list[T any](d *decoder, v value, read func(value) T) []T {
	if !d.is(v, document.List) {
		return nil
	}
	items := []T{}
	for i, item := range document.Items(v.node) {
		items = append(items, read(value{item, fmt.Sprintf("%s[%d]", v.path, i)}))
	}
	return items
}

var metadataKeys = []string{
	"name", "namespace", "labels", "annotations", "generateName", "uid", "resourceVersion", "generation", "selfLink",
	"creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "ownerReferences", "finalizers", "managedFields",
}

func (d *decoder) policy(root value) *Policy {
	p := &Policy{Scope: ScopeNamespace}
	if d.foreign = !d.is(root, document.Map); d.foreign {
		return p
	}
	switch kind := root.child("kind"); document.Text(kind.node) {
	case v1alpha1.KindClusterProbePolicy:
		p.Scope = ScopeCluster
	case v1alpha1.KindProbePolicy:
	default:
		d.foreign = true
		d.fail(kind, atValue, fmt.Sprintf("kind is %q, and must be ProbePolicy or ClusterProbePolicy", document.Text(kind.node)), "")
		return p
	}
	if version := root.child("apiVersion"); document.Text(version.node) != v1alpha1.APIVersion {
		d.fail(version, atValue, fmt.Sprintf("apiVersion is %q, and must be %s", document.Text(version.node), v1alpha1.APIVersion), "")
	}
	d.object(root, "apiVersion", "kind", "metadata", "spec", "status")
	if metadata := root.child("metadata"); d.object(metadata, metadataKeys...) {
		p.Name, p.Namespace = d.text(metadata.child("name")), d.text(metadata.child("namespace"))
	}
	if spec := root.child("spec"); d.object(spec, "priority", "target", "containers") {
		d.repeatedKeys(spec)
		if priority := d.integer(spec.child("priority")); priority != nil {
			p.Spec.Priority = *priority
		}
		p.Spec.Target = d.target(spec.child("target"))
		p.Spec.Containers = list(d, spec.child("containers"), d.entry)
	}
	d.repeatedIn(root)
	return p
}

// repeatedKeys finds, at any depth, a key that is written twice: the first would be dropped.
func (d *decoder) repeatedKeys(v value) {
	d.repeatedIn(v)
	for key := range document.Entries(v.node) {
		d.repeatedKeys(v.child(document.Text(key)))
	}
	for i, item := range document.Items(v.node) {
		d.repeatedKeys(value{item, fmt.Sprintf("%s[%d]", v.path, i)})
	}
}

func (d *decoder) repeatedIn(v value) {
	for _, name := range document.RepeatedKeys(v.node) {
		d.fail(v.child(name), atKey, name+" is written twice, and the first would be lost", "keep one")
	}
}

func (d *decoder) target(v value) *v1alpha1.Target {
	if !d.object(v, "kinds", "names", "selector", "namespaceSelector") {
		return nil
	}
	return &v1alpha1.Target{
		Kinds:             list(d, v.child("kinds"), d.text),
		Names:             list(d, v.child("names"), d.text),
		Selector:          d.selector(v.child("selector")),
		NamespaceSelector: d.selector(v.child("namespaceSelector")),
	}
}

func (d *decoder) selector(v value) *metav1.LabelSelector {
	if !d.object(v, "matchLabels", "matchExpressions") {
		return nil
	}
	selector := &metav1.LabelSelector{}
	if labels := v.child("matchLabels"); d.is(labels, document.Map) {
		selector.MatchLabels = document.StringMap(labels.node)
		for key := range document.Entries(labels.node) {
			d.text(labels.child(document.Text(key)))
		}
	}
	selector.MatchExpressions = list(d, v.child("matchExpressions"), func(v value) metav1.LabelSelectorRequirement {
		d.object(v, "key", "operator", "values")
		return metav1.LabelSelectorRequirement{
			Key:      d.text(v.child("key")),
			Operator: metav1.LabelSelectorOperator(d.text(v.child("operator"))),
			Values:   list(d, v.child("values"), d.text),
		}
	})
	return selector
}

func (d *decoder) entry(v value) v1alpha1.ContainerRules {
	d.object(v, "name", probe.Liveness.Key(), probe.Readiness.Key(), probe.Startup.Key())
	entry := v1alpha1.ContainerRules{Name: d.text(v.child("name"))}
	for _, k := range probe.Kinds() {
		*entry.Rule(k) = d.rule(v.child(k.Key()))
	}
	return entry
}

const nullHint = `to delete a probe, use strategy: Remove; a new handler evicts the old by itself; "" or [] clears a field`

var ruleReader = probeyaml.Reader{
	OtherKeys: []string{"strategy", "$patch", "ifHandler", "from", "budgetSeconds", "atLeast", "atMost"},
	NullHint:  nullHint,
}

func (d *decoder) rule(v value) *probe.Rule {
	if v.node == nil {
		return nil
	}
	written := ruleReader.Read(v.node)
	if written == nil {
		d.fail(v, atValue, v.name()+" is null", "to delete a probe, use strategy: Remove")
		return nil
	}
	for _, gap := range written.Gaps {
		d.fail(value{path: join(v.path, gap.Path)}, gap.Code != probe.CodeUnknownField, gap.Message, gap.Hint)
	}
	return &probe.Rule{
		Override: probe.Override{
			Timing:   written.Timing,
			Handler:  probe.HandlerOf(written.Actions...),
			Strategy: probe.Strategy(d.word(v.child("strategy"))),
			Patch:    d.word(v.child("$patch")),
		},
		IfHandler:     probe.HandlerType(d.word(v.child("ifHandler"))),
		From:          d.word(v.child("from")),
		BudgetSeconds: d.integer(v.child("budgetSeconds")),
		AtLeast:       d.bounds(v.child("atLeast")),
		AtMost:        d.bounds(v.child("atMost")),
	}
}

// word reads one of a fixed set of words. An empty one would pass for absent.
func (d *decoder) word(v value) string {
	if d.is(v, document.String) && document.Text(v.node) == "" {
		d.fail(v, atValue, v.name()+" is empty", "leave it out")
	}
	return document.Text(v.node)
}

func (d *decoder) bounds(v value) *probe.Bounds {
	var keys []string
	for _, f := range probe.TimingFields() {
		keys = append(keys, string(f))
	}
	if !d.object(v, keys...) {
		return nil
	}
	bound := func(f probe.Field) *int32 { return d.integer(v.child(string(f))) }
	return &probe.Bounds{
		InitialDelaySeconds: bound(probe.FieldInitialDelay),
		PeriodSeconds:       bound(probe.FieldPeriod),
		TimeoutSeconds:      bound(probe.FieldTimeout),
		SuccessThreshold:    bound(probe.FieldSuccessThreshold),
		FailureThreshold:    bound(probe.FieldFailureThreshold),
	}
}
