package arm

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/containerapps"
	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// reader reads one document.
type reader struct {
	*evaluated.Document
	unit *format.Unit
	// given holds the place of each parameter that another file gives.
	given map[*node]source.Position
	steps int
	err   error
}

// readResource takes the resource at a path, if it is an app or a job. s is nil outside a template.
func (r *reader) readResource(s *scope, resource *node, path document.Path) {
	kind := kindOf(resource, s != nil)
	if kind == "" && shape.HasProbe(resource) {
		r.unit.Unread = append(r.unit.Unread, model.Unread{
			Position: r.Position(resource),
			What:     document.Text(evaluated.Get(resource, "type")),
			Cause:    shape.UnsupportedResource,
		})
	}
	if kind == "" || document.IsTrue(evaluated.Get(resource, "existing")) {
		return
	}
	body := r.evaluate(s, document.Place{Value: resource})
	containers := pathAsWritten(resource, path, "properties", "template", "containers")
	for i, container := range document.Items(evaluated.Get(body, "properties", "template", "containers")) {
		r.AllowRewrite(container, containers.Index(i))
	}
	workload := model.Workload{Kind: kind, Name: cmp.Or(r.nameOf(body, path), shape.UnknownName)}
	app := &shape.Resource{Workload: workload, AsWritten: workload, Position: r.Position(resource), Source: r.Document}
	r.unit.Pods = append(r.unit.Pods, containerapps.ReadARM(app, "", body).Pod)
}

// kindOf returns "" for what is neither an app nor a job. Only a file for az may leave the type out.
func kindOf(resource *node, inTemplate bool) string {
	armType := evaluated.Get(resource, "type")
	switch {
	case armType != nil || inTemplate:
		return containerapps.KindOf(document.Text(armType))
	case evaluated.Get(resource, "properties", "configuration", "triggerType") != nil:
		return containerapps.KindJob
	}
	return containerapps.KindApp
}

// nameOf returns "" if nothing names the resource.
func (r *reader) nameOf(body *node, path document.Path) string {
	name := evaluated.Text(evaluated.Get(body, "name"))
	switch file := r.File().Name; {
	case name != "":
		return name
	case len(path) > 0:
		return path[len(path)-1].Key // the symbolic name
	case file != source.StdinName:
		return strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)) // az takes the name as a flag
	}
	return ""
}

// pathAsWritten goes on from the path of n, with keys in the letter case that n gives them.
func pathAsWritten(n *node, path document.Path, names ...string) document.Path {
	for _, name := range names {
		key := evaluated.KeyAsWritten(n, name)
		n = document.Get(n, key)
		path = path.Key(key)
	}
	return path
}

// evaluate returns a copy of what is written at a place, with values for its expressions. s is nil outside a template.
func (r *reader) evaluate(s *scope, place document.Place) *node {
	written, origins := place.Value, r.Origins()
	if !r.spend(written) {
		return origins.Adopt(evaluated.Unknown(), evaluated.Origin{Document: place})
	}
	if text := document.Text(written); s != nil && containerapps.IsARMExpression(text) {
		if strings.HasPrefix(text, "[[") {
			return origins.Adopt(document.NewString(text[1:]), evaluated.Origin{Document: place})
		}
		value := s.expression(text[1:len(text)-1], written)
		return origins.Adopt(value, evaluated.Origin{By: s.describe(text, written), Whole: true, Document: place})
	}
	copied := document.MapChildren(written, func(key string, child *node) *node {
		keyNode, _ := document.Entry(written, key)
		return r.evaluate(s, document.Place{Key: keyNode, Value: child})
	})
	if s != nil {
		r.addCopyLoops(copied, written)
	}
	origins[copied] = &evaluated.Origin{Document: place}
	return copied
}

// addCopyLoops gives a map an unknown value for each key that a copy loop makes.
func (r *reader) addCopyLoops(copied, written *node) {
	for _, loop := range document.Items(evaluated.Get(written, "copy")) {
		origin := evaluated.Origin{By: "the copy loop at " + r.line(loop), Whole: true, Document: document.Place{Value: loop}}
		document.MapBuilder{Node: copied}.Set(document.Text(evaluated.Get(loop, "name")), r.Origins().Adopt(evaluated.Unknown(), origin))
	}
}

// spend counts one step of evaluation, and reports whether it may go on.
func (r *reader) spend(at *node) bool {
	r.steps++
	if r.steps > evaluated.MostSteps {
		r.fail(at, evaluated.TooManySteps)
	}
	return r.err == nil
}

// fail keeps the first error.
func (r *reader) fail(at *node, message string) {
	if r.err == nil {
		r.err = &source.Error{Position: r.Position(at), Message: message}
	}
}

func (r *reader) line(n *node) string {
	at, given := r.given[n]
	if !given {
		at = r.Position(n)
	}
	return fmt.Sprintf("%s:%d", at.File, at.Line)
}
