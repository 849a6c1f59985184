package azure

import (
	"cmp"
	"strconv"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// planValues returns the root module of what "show -json" prints for a plan or a state, or nil.
func planValues(root *node) *node {
	return cmp.Or(document.Get(root, "planned_values", "root_module"), document.Get(root, "values", "root_module"))
}

func (d *documentText) plan() []*model.Pod {
	d.secret = true // a plan holds sensitive values in the clear
	changes := map[string]*node{}
	for _, c := range document.Items(get(d.doc.Root, "resource_changes")) {
		if get(c, "deposed") == nil { // that is an older object at the same address
			changes[document.Text(get(c, "address"))] = get(c, "change")
		}
	}
	var constraints []string
	for _, config := range document.Entries(get(d.doc.Root, "configuration", "provider_config")) {
		if text := document.Text(get(config, "version_constraint")); document.Text(get(config, "name")) == NameAzurerm && text != "" {
			constraints = append(constraints, text)
		}
	}
	return d.planModule(planValues(d.doc.Root), changes, chooseProvider("", constraints))
}

func (d *documentText) planModule(module *node, changes map[string]*node, p provider) (pods []*model.Pod) {
	for _, resource := range document.Items(get(module, "resources")) {
		address, typeName, values := document.Text(get(resource, "address")), document.Text(get(resource, "type")), get(resource, "values")
		kind := providerKinds[typeName]
		if isAzapi(typeName) {
			kind = kindOf(document.Text(get(values, "type")))
		}
		if document.Text(get(resource, "mode")) == "data" {
			continue
		}
		if kind == "" {
			d.noteIfItHasProbes(resource, address)
			continue
		}
		for _, flags := range []*node{get(resource, "sensitive_values"), get(changes[address], "after_sensitive"), get(changes[address], "after_unknown")} {
			values = hide(values, flags)
		}
		if body := get(values, "body"); isAzapi(typeName) {
			values = document.NewMap(values).Set("body", decoded(body)).Node
		}
		values = d.adopt(values, origin{by: "the configuration of " + address + " (this is only its plan)", written: document.Place{Value: resource}})
		a := &app{origins: d.origins, text: d, resource: model.Workload{Kind: typeName, Name: address}}
		workload := model.Workload{Kind: kind, Name: cmp.Or(known(get(values, "name")), address)}
		if isAzapi(typeName) {
			pods = append(pods, armPod(a, workload, d.doc.Position(resource), "body.", get(values, "body")))
		} else {
			dropUnset(values)
			pods = append(pods, providerPod(a, p, workload, d.doc.Position(resource), values))
		}
	}
	for _, child := range document.Items(get(module, "child_modules")) {
		pods = append(pods, d.planModule(child, changes, p)...)
	}
	return pods
}

// hide makes unknown each part of a value that a tree of the same shape marks true.
func hide(value, flags *node) *node {
	if document.IsTrue(flags) || isUnknown(value) {
		return newUnknown()
	}
	if document.TypeOf(flags) == document.List {
		return document.MapChildren(value, func(key string, item *node) *node {
			i, _ := strconv.Atoi(key)
			return hide(item, member(flags, document.NewInt(int64(i))))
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

// dropUnset removes from each probe what a plan lists although nobody could have written it.
func dropUnset(n *node) {
	for _, k := range engine.Kinds() {
		for _, p := range document.Items(document.Get(n, providerShape{}.setAt(k))) {
			document.MapBuilder{Node: p}.Delete(attributes[engine.FieldGracePeriod])
		}
	}
	for _, child := range n.Content {
		dropUnset(child)
	}
}

// decoded returns the value of an azapi body that is a string of JSON, and any other body itself.
func decoded(body *node) *node {
	if document.TypeOf(body) != document.String || isUnknown(body) {
		return body
	}
	value, err := document.ParseValue(document.Text(body))
	if err != nil || value == nil {
		return newUnknown()
	}
	return value
}
