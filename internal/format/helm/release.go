package helm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/assembled"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Release is a chart, and what it is rendered with. It is not safe for several goroutines.
type Release struct {
	Chart *Chart
	// Name and Namespace get the defaults of helm template if they are empty.
	Name, Namespace string
	// KubeVersion, if set, wins over that of the options. APIVersions add to theirs.
	KubeVersion string
	APIVersions []string
	// Defaults, if not nil, take the place of the chart's own values.yaml. A later one wins.
	Defaults []Layer
	// Layers holds the values that are given. A later one wins.
	Layers []Layer
	// Target is the one of those that edits go to. With none, EditsChart says that they may go to the chart's own values.yaml.
	Target     Layer
	EditsChart bool
	// ReadOnly, if set, says why the values may not be edited.
	ReadOnly *model.Obstacle
	// AlsoEdits holds the other layers that take the edit of a key, where their value is the one that counts.
	AlsoEdits []Layer
	// IsInstalled says that an object describes the release, and that its manifests are never applied by themselves.
	IsInstalled bool
	// SkipsTests says that the chart's test hooks are never applied, and SkipsSchemas that the values need not satisfy a schema.
	SkipsTests, SkipsSchemas bool
	// Owner is nil unless the values are edited inside an object.
	Owner *Owner
	// Anchor is the place to show for what is in no file that the user keeps.
	Anchor source.Position
	// PostRenderer may be nil.
	PostRenderer PostRenderer
	Hidden       []HiddenValues

	in           *format.Input
	capabilities *common.Capabilities
	dice         *dice
	// own is the chart's own values.
	own       Layer
	sessions  []*session
	base      *rendering
	manifests *assembled.Manifests
	// trials has one for each key that hidden values set.
	trials []trial
	// kindsWithPods are those of the objects that experiments are about.
	kindsWithPods []string
	// probeMarks is nil until a place in a template has been asked for.
	probeMarks map[assembled.Address]mark
	// valuesBeneath caches [Release.beneath].
	valuesBeneath map[Layer]values
	schemas       map[*chart.Chart]*jsonschema.Schema
	// uses is nil until the templates have been searched for the values that they use.
	uses []use
}

// Owner is an object that holds a release's values.
type Owner struct {
	Kind, Name string
	ValuesPath document.Path
}

// PostRenderer changes a release's manifests after Helm has rendered them.
type PostRenderer interface {
	Render(manifests []byte) ([]byte, error)
	// Locate returns where it sets a field of its output.
	Locate(f assembled.Field) source.Position
	// Towards returns a post-renderer that turns some manifests into those that are meant, and a function that writes it down.
	// It may rewrite what it has written before, unless keepsEarlier says that this may be overriding a value which is hidden.
	Towards(manifests, meant []byte, keepsEarlier bool) (_ PostRenderer, commit func(), _ error)
}

// Unit renders the release, and returns its pods. The error says why it does not render.
func (r *Release) Unit(docs documents.Format, in *format.Input) (_ *format.Unit, err error) {
	defer func() {
		if err != nil {
			r.close()
			err = r.locateFailure(err)
		}
	}()
	if err := r.prepare(in); err != nil {
		return nil, err
	}
	r.base, err = r.render(nil)
	if err != nil {
		return nil, err
	}
	docs.Installers = nil // what a chart's own releases install is listed as unread
	rendered := *in
	rendered.Namespace = r.Namespace
	file := &source.File{Name: "the manifests of " + r.Chart.Name(), Text: r.base.text}
	r.manifests, err = assembled.Read(docs, &rendered, file, r)
	if err != nil {
		return nil, r.base.blame(err)
	}
	r.kindsWithPods = kindsWithPodsIn(r.manifests)
	r.manifests.Adopt()
	unit := r.manifests.Unit
	unit.Edits = r.edits
	unit.Close = r.close
	r.noteKeptNulls()
	LibraryOf(in).noteRendered(r.Chart, r.base.session.chart)
	if r.Hidden != nil {
		r.hideUnknown()
	}
	return unit, nil
}

func (r *Release) prepare(in *format.Input) error {
	r.in = in
	r.dice = newDice()
	r.dice.makesCheapKeys = !in.Prints || in.Goal != format.EditSources || r.IsInstalled
	r.own = newFileLayer(cmp.Or(r.Chart.valuesFile, &source.File{}), r.Chart.Values)
	if r.Target == nil && r.EditsChart {
		r.Target = r.own
	}
	return r.setCapabilities(&in.Charts)
}

func (r *Release) setCapabilities(options *format.ChartOptions) error {
	r.capabilities = common.DefaultCapabilities.Copy()
	r.capabilities.APIVersions = slices.Concat(r.capabilities.APIVersions, options.APIVersions, r.APIVersions)
	if written := cmp.Or(r.KubeVersion, options.KubeVersion); written != "" {
		version, err := common.ParseKubeVersion(written)
		if err != nil {
			return &source.Error{
				Message: fmt.Sprintf("%q is not a Kubernetes version", written),
				Hint:    "write the version as in --kube-version 1.34",
			}
		}
		r.capabilities.KubeVersion = *version
	}
	wanted, have := r.Chart.Metadata.KubeVersion, r.capabilities.KubeVersion.String()
	if wanted != "" && !chartutil.IsCompatibleRange(wanted, have) {
		return &source.Error{
			Message: fmt.Sprintf("the chart needs Kubernetes %s, not %s", wanted, have),
			Hint:    "give your cluster's version with --kube-version",
		}
	}
	return nil
}

// defaults returns the layers that make up the chart's default values.
func (r *Release) defaults() []Layer {
	if r.Defaults != nil {
		return r.Defaults
	}
	return []Layer{r.own}
}

// allLayers returns the chart's defaults, and then the values that are given.
func (r *Release) allLayers() []Layer { return slices.Concat(r.defaults(), r.Layers) }

func (r *Release) close() {
	for _, s := range r.sessions {
		s.close()
	}
}

// locateFailure gives the error of a template its file.
func (r *Release) locateFailure(err error) error {
	failed, isTemplates := errors.AsType[*renderError](err)
	if !isTemplates {
		return err
	}
	located := &source.Error{
		Message: failed.message,
		Hint:    "if a required value is missing, give it with -f; run helm template for details",
	}
	if failed.isPastLimit {
		located.Hint = "check the template for an endless loop; if there is none, pipe in the output of helm template"
	}
	if written := r.Chart.sources[failed.template]; written != nil {
		located.Position = source.Position{File: written.Name, Line: failed.line}
	}
	return located
}
