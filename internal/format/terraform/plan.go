package terraform

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/syntax/tfconfig"
)

type node = evaluated.Node

// Plan is what "terraform show -json" prints for a plan or a state. It is read, and never edited.
type Plan struct{ Types Types }

// Recognises implements [format.Document].
func (Plan) Recognises(root *document.Node) bool { return rootModule(root) != nil || startsLog(root) }

// startsLog is true for the first line of what "terraform plan -json" prints. That is a log, and has no values.
func startsLog(root *node) bool {
	return strings.HasSuffix(document.TextAt(root, "@module"), ".ui") && document.TextAt(root, "type") == "version"
}

func rootModule(root *node) *node {
	return cmp.Or(document.Get(root, "planned_values", "root_module"), document.Get(root, "values", "root_module"))
}

// Read implements [format.Document].
func (p Plan) Read(doc *document.Document, original *source.File, _ *format.Options) (*format.Unit, error) {
	if startsLog(doc.Root) {
		return nil, &source.Error{
			Position: doc.Position(doc.Root),
			Message:  "this is the log of a Terraform run, which does not have the plan's values",
			Hint:     "save the plan with -out, and give the output of terraform show -json",
		}
	}
	changes := map[string]*node{}
	for _, change := range document.Items(document.Get(doc.Root, "resource_changes")) {
		if address := addressOfChange(change); address != "" {
			changes[address] = change
		}
	}
	r := newPlanReader(doc, original, &planContext{
		types:     p.Types,
		providers: providersIn(document.Get(doc.Root, "configuration", "provider_config")),
		changeOf:  func(address string) *node { return changes[address] },
	})
	r.readModule(rootModule(doc.Root))
	return r.unit, nil
}

// addressOfChange returns "" for a change to a deposed object, which is an older one at the same address.
func addressOfChange(change *node) string {
	if document.Get(change, "deposed") != nil {
		return ""
	}
	return document.TextAt(change, "address")
}

// providersIn returns the constraints in a plan's provider_config, by the name of each provider.
func providersIn(configs *node) map[string]tfconfig.Versions {
	providers := map[string]tfconfig.Versions{}
	for _, config := range document.Entries(configs) {
		name := document.TextAt(config, "name")
		versions := providers[name]
		versions.Constraints = append(versions.Constraints, document.TextAt(config, "version_constraint"))
		providers[name] = versions
	}
	return providers
}

// planContext is what the rest of a plan says about its resources.
type planContext struct {
	types     Types
	providers map[string]tfconfig.Versions
	// changeOf returns the entry of resource_changes for an address, or nil.
	changeOf func(address string) *node
}

// planReader reads a whole plan, or one resource of a large plan.
type planReader struct {
	*planContext
	doc  *evaluated.Document
	unit *format.Unit
}

func newPlanReader(doc *document.Document, original *source.File, context *planContext) *planReader {
	r := &planReader{planContext: context, doc: evaluated.NewDocument(doc)}
	r.doc.MayQuote = func(source.Excerpt) bool { return false } // a plan holds sensitive values in the clear
	r.unit = &format.Unit{Document: doc, Draft: r.doc.Draft}
	// Every value counts as computed, so no change gets as far as an edit.
	r.unit.Edits = func() ([]source.Edit, error) { return []source.Edit{{File: original}}, nil }
	return r
}

func (r *planReader) readModule(module *node) {
	for _, resource := range document.Items(document.Get(module, "resources")) {
		r.readResource(resource)
	}
	for _, child := range document.Items(document.Get(module, "child_modules")) {
		r.readModule(child)
	}
}

func (r *planReader) readResource(resource *node) {
	if document.TextAt(resource, "mode") == "data" {
		return
	}
	if pod := r.podOf(resource); pod != nil {
		r.unit.Pods = append(r.unit.Pods, pod.Pod)
	} else if shape.HasProbe(resource) {
		r.unit.Unread = append(r.unit.Unread, model.Unread{
			Position: r.doc.Position(resource),
			What:     document.TextAt(resource, "address"),
			Cause:    shape.UnsupportedResource,
		})
	}
}

// podOf returns nil for a resource that no type reads.
func (r *planReader) podOf(resource *node) *shape.Pod {
	asWritten := model.Workload{Kind: document.TextAt(resource, "type"), Name: document.TextAt(resource, "address")}
	t := r.types.named(asWritten.Kind)
	if t == nil {
		return nil
	}
	change := evaluated.Get(r.changeOf(asWritten.Name), "change")
	values := document.Get(resource, "values")
	values = hide(values, document.Get(resource, "sensitive_values"))
	values = hide(values, evaluated.Get(change, "after_sensitive"))
	values = hide(values, document.Get(change, "after_unknown"))
	origin := evaluated.Origin{
		By:       "the configuration of " + asWritten.Name + " (this is only its plan)",
		Document: document.Place{Value: resource},
	}
	instance := newInstance(asWritten, r.doc.Position(resource), r.doc, &planned{values: values, origins: r.doc.Origins(), origin: origin})
	instance.IsPlanned = true
	instance.Provider = func(name string) tfconfig.Versions { return r.providers[name] }
	return t.Pod(instance)
}

// planned is the [Evaluator] of an instance in a plan.
type planned struct {
	values  *node
	origins evaluated.Origins
	origin  evaluated.Origin
}

func (p *planned) Attribute(name string) *node { return p.adopt(evaluated.Get(p.values, name)) }

func (p *planned) JSON(name string) *node {
	return p.adopt(evaluated.DecodeJSON(evaluated.Get(p.values, name)))
}

func (p *planned) Values(tfconfig.Wanted) *node { return p.adopt(p.values) }

func (p *planned) adopt(value *node) *node {
	if value == nil {
		return nil
	}
	return p.origins.Adopt(value, p.origin)
}

// hide makes unknown each part of a value that a tree of the same shape marks true.
func hide(value, flags *node) *node {
	if document.IsTrue(flags) || evaluated.IsUnknown(flags) || evaluated.IsUnknown(value) {
		return evaluated.Unknown()
	}
	if document.TypeOf(flags) == document.List {
		return document.MapChildren(value, func(key string, item *node) *node {
			i, _ := strconv.Atoi(key)
			return hide(item, evaluated.Member(flags, document.NewInt(int64(i))))
		})
	}
	if document.TypeOf(flags) != document.Map {
		return value
	}
	hidden := document.NewMap(value)
	for key, flag := range document.Entries(flags) {
		if part := document.Get(value, document.Text(key)); part != nil || document.IsTrue(flag) {
			hidden.Set(document.Text(key), hide(part, flag))
		}
	}
	return hidden.Node
}
