package arm

import (
	"cmp"
	"iter"
	"path/filepath"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/containerapps"
	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// site is where a resource stands in the document, and what the deployments around it say about it.
type site struct {
	path document.Path
	// symbols holds the symbolic name of each of those deployments, and then the resource's own.
	symbols []string
	notes   []string
}

// readTemplate takes the apps of the document, which is a template in the file of this name.
func (r *reader) readTemplate(name string, parameterFiles []*source.File) {
	root := r.doc.Root
	r.at = root
	r.doc.Escape = containerapps.EscapeForARM
	r.parameters, r.err = readParameters(parameterFiles, name)
	var top site
	for _, unused := range r.parameters.unused {
		top.notes = append(top.notes, unused+" is for another template, and is not used here")
	}
	r.survey(root)
	outermost := environment{scope: &scope{reader: r, template: root}}
	outermost.readResources(root, top)
	r.listLeftOut()
}

// resourcesOf yields a template's resources, each with its index or its symbolic name.
func (r *reader) resourcesOf(template *node) iter.Seq2[document.Step, *node] {
	return func(yield func(document.Step, *node) bool) {
		resources := r.get(template, "resources")
		for i, resource := range document.Items(resources) {
			if !yield(document.Step{Index: i, InList: true}, resource) {
				return
			}
		}
		for symbol, resource := range document.Entries(resources) {
			if !yield(document.Step{Key: document.Text(symbol)}, resource) {
				return
			}
		}
	}
}

// readResources takes the apps of a template, and those of its nested deployments.
func (e environment) readResources(template *node, around site) {
	path := e.pathAsWritten(template, around.path, "resources")
	for step, resource := range e.resourcesOf(template) {
		if _, leadsToApp := e.isDeployed[resource]; !e.spend(1) || !leadsToApp {
			continue
		}
		at := site{path: plus(path, step), symbols: plus(around.symbols, step.Key), notes: around.notes}
		e.reached = append(e.reached, resource)
		e.readInstances(resource, at)
	}
}

// plus is append for a slice that is shared.
func plus[T any](list []T, item T) []T { return append(list[:len(list):len(list)], item) }

// readInstances takes each instance of a resource's copy loop, or the resource itself if it has none.
func (e environment) readInstances(resource *node, at site) {
	loop := e.get(resource, "copy")
	if document.TypeOf(loop) != document.Map {
		e.readInstance(resource, at)
		return
	}
	e.hasLoop = true
	indexes, unknown := e.indexesOf(loop)
	if unknown != nil {
		unknown = e.withCause(unknown, cause{what: "the copy loop", at: loop})
		indexes = []*node{unknown}
		at.notes = plus(at.notes, "this workload represents an unknown number of copies, from "+e.describe(e.causes[unknown]))
	}
	name := document.Text(e.get(loop, "name"))
	for _, index := range indexes {
		e.withIndex(resourceLoop, index).withIndex(name, index).readInstance(resource, at)
	}
}

func (e environment) readInstance(resource *node, at site) {
	if condition := e.get(resource, "condition"); condition != nil {
		switch holds := e.value(condition); {
		case evaluated.IsUnknown(holds):
			holds = e.withCause(holds, cause{what: "the condition", at: condition})
			at.notes = plus(at.notes, "whether this workload is deployed depends on "+e.describe(e.causes[holds]))
		case document.TypeOf(holds) == document.Bool && !document.IsTrue(holds):
			return
		}
	}
	e.isDeployed[resource] = true
	if e.isDeployment(resource) {
		at.path = e.pathAsWritten(resource, at.path, "properties", "template")
		e.inside(resource).readResources(e.get(resource, "properties", "template"), at)
		return
	}
	e.readApp(e.kindOf(resource), resource, e.traceBody(resource), at)
}

// traceBody returns the parts of an app that bear on its probes. The rest is not evaluated.
func (e environment) traceBody(resource *node) *node {
	body := document.NewMap(nil)
	for _, path := range containerapps.PathsInARM {
		value := e.tracePath(document.Place{Value: resource}, path...)
		if value == nil {
			continue
		}
		parent := body
		for _, key := range path[:len(path)-1] {
			child := document.NewMap(document.Get(parent.Node, key))
			parent.Set(key, child.Node)
			parent = child
		}
		parent.Set(path[len(path)-1], value)
	}
	return body.Node
}

// readAzResource takes a resource of a file for az, if it is an app or a job. Only such a file may leave the type out.
func (r *reader) readAzResource(resource *node, path document.Path) {
	kind := containerapps.KindApp
	switch {
	case r.get(resource, "type") != nil:
		kind = r.kindOf(resource)
	case r.get(resource, "properties", "configuration", "triggerType") != nil:
		kind = containerapps.KindJob
	}
	if kind == "" {
		r.listIfHasProbe(resource)
		return
	}
	at := site{path: path, symbols: []string{""}}
	if file := r.doc.File().Name; path == nil && file != source.StdinName {
		at.symbols[0] = strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)) // az takes the name as a flag
	}
	plain := environment{scope: &scope{reader: r}}
	r.readApp(kind, resource, plain.trace(document.Place{Value: resource}), at)
}

// kindOf returns "" for what is neither an app nor a job.
func (r *reader) kindOf(resource *node) string {
	return containerapps.KindOf(document.Text(r.get(resource, "type")))
}

func (r *reader) readApp(kind string, resource, body *node, at site) {
	containers := r.pathAsWritten(resource, at.path, "properties", "template", "containers")
	for i, container := range document.Items(evaluated.Get(body, "properties", "template", "containers")) {
		r.doc.AllowRewrite(container, containers.Index(i))
	}
	symbol := at.symbols[len(at.symbols)-1]
	label := symbol
	if r.isCompiled {
		label = strings.Join(at.symbols, ".") // the calls of one module differ only in the symbols before the last
	}
	name := evaluated.Text(evaluated.Get(body, "name"))
	workload := model.Workload{Kind: kind, Name: cmp.Or(name, label, shape.UnknownName)}
	app := &shape.Resource{
		Workload:  workload,
		AsWritten: workload,
		Position:  r.locate(resource),
		Source:    quoter{Document: r.doc, reader: r},
	}
	if r.isCompiled {
		app.AsWritten = model.Workload{Kind: "resource", Name: label}
	}
	pod := containerapps.ReadARM(app, "", body)
	pod.Notes = append(pod.Notes, at.notes...)
	r.pods = append(r.pods, pod)
	r.unit.Pods = append(r.unit.Pods, pod.Pod)
}

// pathAsWritten goes on from the path of n, with keys in the letter case that n gives them.
func (r *reader) pathAsWritten(n *node, path document.Path, names ...string) document.Path {
	for _, name := range names {
		found := r.entry(n, name)
		n = found.Value
		path = path.Key(cmp.Or(document.Text(found.Key), name))
	}
	return path
}
