package azure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// isAzapi reports whether a type of resource has a body in ARM's shape.
func isAzapi(typeName string) bool {
	return typeName == "azapi_resource" || typeName == "azapi_update_resource"
}

// syntax is where a node is written in HCL.
type syntax struct {
	// key is the attribute's name or the block's type, and entry takes in both it and the value.
	key, value, entry hcl.Range
	// block is set for a block. For the list of blocks of one type, it is the block around them, and name is that type.
	block *hclsyntax.Block
	name  string
}

// resource is one block, which may stand for several instances.
type resource struct {
	*module
	file      *source.File
	block     *hclsyntax.Block
	instances []*instance
}

// instance is one of them, and its [text].
type instance struct {
	*resource
	origins
	app   *app
	name  string
	edits []source.Splice
}

// bindings returns "each" or "count" for every instance. With none, or an unknown number, one unknown instance stands in.
func (r *resource) bindings() (all []map[string]cty.Value) {
	if each := r.block.Body.Attributes["for_each"]; each != nil {
		items, _ := iterate(r.evaluate(each.Expr, nil))
		for _, item := range items {
			all = append(all, map[string]cty.Value{"each": item})
		}
	} else if count := r.block.Body.Attributes["count"]; count != nil {
		n, _ := document.Int(fromValue(r.evaluate(count.Expr, nil)))
		for i := range min(n, mostInstances+1) {
			all = append(all, map[string]cty.Value{"count": cty.ObjectVal(map[string]cty.Value{"index": cty.NumberIntVal(i)})})
		}
	}
	if len(all) > mostInstances {
		r.fail(r.block.TypeRange, "the resource has more than the limit of 1,000 instances")
		return nil
	} else if all == nil {
		return []map[string]cty.Value{nil}
	}
	return all
}

const mostInstances = 1000

// iterate returns an object with a key and a value for each element of a collection.
func iterate(collection cty.Value) (items []cty.Value, known bool) {
	if !collection.IsKnown() || collection.IsNull() || !collection.CanIterateElements() {
		return nil, false
	}
	for key, value := range collection.Elements() {
		items = append(items, cty.ObjectVal(map[string]cty.Value{"key": key, "value": value}))
	}
	return items, true
}

func (r *resource) pods() (pods []*model.Pod) {
	typeName, at := r.block.Labels[0], position(r.block.TypeRange)
	for _, bound := range r.bindings() {
		in := &instance{resource: r, origins: origins{}}
		attribute := func(name string) *node {
			if written := r.block.Body.Attributes[name]; written != nil {
				return in.expression(written.Expr, written.NameRange, bound, "")
			}
			return nil
		}
		a := &app{origins: in.origins, text: in, resource: model.Workload{Kind: typeName, Name: r.block.Labels[1]}}
		workload := model.Workload{Kind: providerKinds[typeName], Name: cmp.Or(known(attribute("name")), r.block.Labels[1])}
		var pod *model.Pod
		if !isAzapi(typeName) {
			pod = providerPod(a, r.provider, workload, at, in.body(r.block, bound, ""))
		} else if workload.Kind = kindOf(known(attribute("type"))); workload.Kind != "" && r.block.Body.Attributes["body"] != nil {
			pod = armPod(a, workload, at, "body.", in.azapiBody(r.block.Body.Attributes["body"], bound))
		} else {
			continue
		}
		if r.ignoresProbes() {
			pod.Notes = append(pod.Notes, "its lifecycle block has ignore_changes, so Terraform does not apply a changed probe to an app that exists")
		}
		if r.overridden {
			pod.Notes = append(pod.Notes, "the module has an override file, which is not merged in; a plan shows its effect")
		}
		in.app, in.name = a, workload.Name
		r.instances, pods = append(r.instances, in), append(pods, pod)
	}
	return pods
}

// ignoresProbes reports whether ignore_changes takes in a probe.
func (r *resource) ignoresProbes() bool {
	for _, block := range r.block.Body.Blocks {
		ignored := block.Body.Attributes["ignore_changes"]
		if block.Type != "lifecycle" || ignored == nil {
			continue
		}
		paths, _ := hcl.ExprList(ignored.Expr)
		return hcl.ExprAsKeyword(ignored.Expr) == "all" || slices.ContainsFunc(paths, func(path hcl.Expression) bool {
			steps, _ := hcl.AbsTraversalForExpr(path)
			if steps == nil { // the older form is in quotes
				steps, _ = hclsyntax.ParseTraversalAbs([]byte(known(constant(path))), "", hcl.InitialPos)
			}
			last := ""
			for _, step := range steps {
				if attribute, ok := step.(hcl.TraverseAttr); ok {
					last = attribute.Name
				} else if root, ok := step.(hcl.TraverseRoot); ok {
					last = root.Name
				}
				if namesProbe(last) {
					return true
				}
			}
			return slices.Contains([]string{"template", "container", "body", "properties", "containers"}, last)
		})
	}
	return false
}

func (in *instance) quote(o *origin, part model.Part) (source.Position, source.Excerpt) {
	at := o.syntax.key
	if part == model.Value {
		at = o.syntax.value
	}
	excerpt := source.Quote(in.file.Text, source.Range{Start: at.Start.Byte, End: at.End.Byte}, nil)
	// A header's value may be a secret, and the line may have been cut short before its name.
	if line := excerpt.Before + excerpt.Marked + excerpt.After; len(line) > 100 || secret.InText(line) != line || strings.Contains(line, "command") || strings.Contains(line, "value") || strings.Contains(line, "sensitive") {
		excerpt = source.Excerpt{}
	}
	return position(at), excerpt
}
