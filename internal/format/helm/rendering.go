package helm

import (
	"bytes"
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/probesmith/probesmith/internal/format/assembled"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// rendering is a release's manifests, after some assignments to its values.
type rendering struct {
	*Release
	assignments []Assignment
	edited      map[Layer]*EditedLayer

	session *session
	// values are the chart's and the layers' together.
	values values
	// keptNulls is the result of [keepNulls].
	keptNulls []string
	// outputs has an entry for each of the session's templates, and text is what would be applied.
	outputs []string
	text    []byte
	// changesValues says that some template sets values, which a later one may depend on.
	changesValues bool

	// focus holds the templates that an experiment renders, and objects what those print. Both are set on demand.
	focus   []templateRef
	objects []*assembled.Object
	// chartsObjects is set on demand too. See [rendering.beforePostRenderer].
	chartsObjects []*assembled.Object
	tracer        *tracer
}

// render renders the whole release.
func (r *Release) render(assignments []Assignment) (*rendering, error) {
	rendered := &rendering{Release: r, assignments: assignments}
	var err error
	rendered.edited, err = r.editLayers(assignments)
	if err != nil {
		return nil, err
	}
	coalesced, err := r.coalesce(func(l Layer) Contents {
		if edited := rendered.edited[l]; edited != nil {
			return edited
		}
		return l
	})
	if err != nil {
		return nil, err
	}
	rendered.keptNulls = coalesced.keptNulls
	if err := cmp.Or(r.Chart.checkPresent(coalesced.chart), rendered.checkNulls()); err != nil {
		return nil, err
	}
	rendered.values = coalesced.values()
	rendered.session = r.sessionFor(coalesced.chart, coalesced.top)

	used := copyValues(rendered.values)
	rendered.outputs, err = rendered.session.render(rendered.session.templates, used, false)
	if err != nil {
		return nil, err
	}
	rendered.changesValues = !reflect.DeepEqual(used, rendered.values)
	rendered.text, err = r.postRender(rendered.session.templates, rendered.outputs)
	return rendered, err
}

// coalesced is a chart with only the dependencies that are switched on, and what its templates are given.
type coalesced struct {
	chart     *chart.Chart
	top       common.Values
	keptNulls []string
}

func (c *coalesced) values() values { return c.top["Values"].(common.Values) }

func (r *Release) coalesce(contentsOf func(Layer) Contents) (*coalesced, error) {
	defaults, err := merge(r.defaults(), contentsOf)
	if err != nil {
		return nil, err
	}
	given, err := merge(r.Layers, contentsOf)
	if err != nil {
		return nil, err
	}
	settled := clone(r.Chart.Chart)
	settled.Values = defaults
	if err := chartutil.ProcessDependencies(settled, given); err != nil {
		return nil, &source.Error{Message: forReport(err.Error())}
	}
	keptNulls := keepNulls(settled, given)
	release := common.ReleaseOptions{
		Name:      cmp.Or(r.Name, "release-name"),
		Namespace: cmp.Or(r.Namespace, "default"),
		Revision:  1,
		IsInstall: true,
	}
	// Helm would download what a schema refers to, so schemas are checked apart.
	top, err := commonutil.ToRenderValuesWithSchemaValidation(settled, given, release, r.capabilities, true)
	if err != nil {
		return nil, &source.Error{Message: forReport(err.Error())}
	}
	return &coalesced{chart: settled, top: top, keptNulls: keptNulls}, nil
}

func merge(layers []Layer, contentsOf func(Layer) Contents) (merged values, err error) {
	merged = values{}
	for _, layer := range layers {
		merged, err = contentsOf(layer).MergeOver(merged)
		if err != nil {
			return nil, err
		}
	}
	return merged, nil
}

// sessionFor returns one that has the same charts switched on, or else a new one.
func (r *Release) sessionFor(settled *chart.Chart, top common.Values) *session {
	chartsIn := func(root *chart.Chart) (paths []string) {
		eachChart(root, nil, func(c *chart.Chart, _ document.Path) { paths = append(paths, c.ChartFullPath()) })
		return slices.Sorted(slices.Values(paths))
	}
	for _, s := range r.sessions {
		if slices.Equal(chartsIn(s.chart), chartsIn(settled)) {
			return s
		}
	}
	s := newSession(settled, maps.Clone(top), r.dice)
	r.sessions = append(r.sessions, s)
	return s
}

// postRender returns what would be applied of what some templates print.
func (r *Release) postRender(templates []templateRef, outputs []string) ([]byte, error) {
	if r.PostRenderer == nil {
		return r.join(templates, outputs), nil
	}
	return r.PostRenderer.Render(r.join(templates, outputs))
}

// templateAbove returns the template that the last "# Source:" comment before a line of some manifests names, or nil.
func (r *rendering) templateAbove(text []byte, line int) *common.File {
	var name string
	for l := range bytes.Lines(text) {
		line--
		if line <= 0 {
			break
		}
		if named, isComment := bytes.CutPrefix(l, []byte(sourceComment)); isComment {
			name = string(bytes.TrimSpace(named))
		}
	}
	if i := slices.IndexFunc(r.session.templates, func(t templateRef) bool { return t.name == name }); i >= 0 {
		return r.session.templates[i].file
	}
	return nil
}

// blame moves an error in the manifests to the template that has printed them.
func (r *rendering) blame(err error) error {
	f := model.FindingFromError(err)
	return &renderError{template: r.templateAbove(r.text, f.Position.Line), message: "in the template's output: " + f.Message}
}

// kindsWithPodsIn returns those of the objects that have pods.
func kindsWithPodsIn(m *assembled.Manifests) (kinds []string) {
	for i, part := range m.Unit.Parts {
		if len(part.Pods) > 0 && !slices.Contains(kinds, m.Objects[i].Kind) {
			kinds = append(kinds, m.Objects[i].Kind)
		}
	}
	return kinds
}

// focused returns the templates that print a kind with pods, or all if those cannot be rendered without the others.
func (r *rendering) focused() []templateRef {
	if r.focus != nil {
		return r.focus
	}
	for i, t := range r.session.templates {
		if slices.ContainsFunc(r.kindsWithPods, func(kind string) bool { return printsKind(r.outputs[i], kind) }) {
			r.focus = append(r.focus, t)
		}
	}
	if len(r.focus) < len(r.outputs) && !r.standAlone(r.focus) {
		r.focus = r.session.templates
	}
	return r.focus
}

// standAlone is false if some templates need a value that another template sets, or if the post-renderer needs another's object.
func (r *rendering) standAlone(templates []templateRef) bool {
	outputs := r.outputsOf(templates)
	if r.changesValues {
		alone, _ := r.session.render(templates, copyValues(r.values), false)
		if !slices.Equal(alone, outputs) {
			return false
		}
	}
	_, err := r.postRender(templates, outputs)
	return err == nil
}

// outputsOf takes templates in the session's order.
func (r *rendering) outputsOf(templates []templateRef) (outputs []string) {
	for i, t := range r.session.templates {
		if len(outputs) < len(templates) && t == templates[len(outputs)] {
			outputs = append(outputs, r.outputs[i])
		}
	}
	return outputs
}

// beforePostRenderer returns the objects of the focus as the chart prints them.
func (r *rendering) beforePostRenderer() []*assembled.Object {
	if r.chartsObjects == nil {
		r.chartsObjects, _ = assembled.Parse(&source.File{Text: r.join(r.focused(), r.outputsOf(r.focused()))})
	}
	return r.chartsObjects
}

// printsKind is true where a line starts with that kind, and for JSON or YAML in braces that mentions it.
func printsKind(output, kind string) bool {
	if !strings.Contains(output, kind) {
		return false
	}
	isKind := func(word string) bool { return strings.Trim(word, `"'`) == kind }
	for line := range strings.Lines(output) {
		if value, isKey := strings.CutPrefix(line, "kind:"); isKey && slices.ContainsFunc(strings.Fields(value), isKind) {
			return true
		}
	}
	return strings.Contains(output, `"kind"`) || strings.Contains(output, "{kind:") || strings.Contains(output, ", kind:")
}

// experiment renders the focus with other values, and returns its objects.
func (r *rendering) experiment(changed values, showsMarks bool) ([]*assembled.Object, error) {
	outputs, err := r.session.render(r.focused(), changed, showsMarks)
	if err != nil {
		return nil, err
	}
	return r.parse(r.focused(), outputs)
}

func (r *rendering) parse(templates []templateRef, outputs []string) ([]*assembled.Object, error) {
	text, err := r.postRender(templates, outputs)
	if err != nil {
		return nil, err
	}
	return assembled.Parse(&source.File{Text: text})
}

// printed returns the objects of the focus, as they are.
func (r *rendering) printed() []*assembled.Object {
	if r.objects != nil {
		return r.objects
	}
	if r == r.base {
		return r.manifests.Objects
	}
	// An object that does not parse is then absent, which fails any proof.
	r.objects, _ = r.parse(r.focused(), r.outputsOf(r.focused()))
	return r.objects
}

// valueOf returns what the rendering has for a field of another, or nil.
func (r *rendering) valueOf(f assembled.Field) *node {
	if own, found := f.In(r.printed()); found {
		return own.Value()
	}
	return nil
}
