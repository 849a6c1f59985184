// Package helm renders charts with Helm's own library, finds by experiment the value
// behind each field of a probe, and turns changes to the manifests into changes to values.
package helm

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

const (
	chartFile  = "Chart.yaml"
	valuesFile = "values.yaml"
)

// Format is Helm charts, as folders and as archives.
type Format struct {
	// Documents reads what a chart renders.
	Documents documents.Format
	// UsedBy, if set, returns the real paths of the charts that something else in the input renders.
	UsedBy func(in *format.Input) []string
}

// Name implements [format.Format].
func (Format) Name() string { return "charts" }

// Wants implements [format.Format].
func (Format) Wants(fileName string) bool { return fileName == chartFile }

// Claims implements [format.Format]. What stands in a chart and is no Kubernetes object is more of its values.
func (Format) Claims(file *format.File) bool {
	return standsForChart(file) || file.InChart || (file.InUnread && !bytes.Contains(file.Text, []byte("apiVersion")))
}

func standsForChart(file *format.File) bool {
	return file.IsArchive || (filepath.Base(file.Name) == chartFile && file.Real != "")
}

func isArchive(path string) bool {
	return strings.HasSuffix(path, ".tgz") || strings.HasSuffix(path, ".tar.gz")
}

// isSchema is true for the schema of a chart's values, and for a CRD. Both describe probes, and set none.
func isSchema(file *format.File) bool {
	return filepath.Ext(file.Name) == ".json" || bytes.Contains(file.Text, []byte("openAPIV3Schema"))
}

var otherValues = &model.UnreadCause{
	Code:    "other-values",
	Summary: "probe settings in a file that lies in a chart's folder",
	Hint:    "if the file holds values, name the chart and give the file with -f; if it is a manifest, name the file itself",
}

var leftOut = &model.UnreadCause{
	Code:    "chart",
	Summary: "a chart that another depends on, and does not render from this folder",
	Hint:    "name the chart's folder to check it by itself",
}

// Read implements [format.Format]. Each chart that nothing in the input uses is a unit.
func (f Format) Read(in *format.Input) format.Reading {
	r := &reading{docs: f.Documents, in: in, library: LibraryOf(in)}
	var charts []*format.File
	for _, file := range in.Files {
		if standsForChart(file) {
			charts = append(charts, file)
		} else if at := clue.ProbeSetting(file.Text); at >= 0 && !isSchema(file) {
			unread := model.Unread{Position: file.Position(at), What: filepath.Base(file.Name), Cause: otherValues}
			r.coverage.Unread = append(r.coverage.Unread, unread)
		}
	}
	dependencies := dependenciesAmong(charts)
	var installed []string
	if f.UsedBy != nil {
		installed = f.UsedBy(in)
	}
	for _, file := range charts {
		isAmong := func(folders []string) bool {
			return !file.IsNamedFolder && !file.IsArchive && slices.Contains(folders, filepath.Dir(file.Real))
		}
		switch given := givenInstalls(file, in); {
		case given != nil:
			r.installs = append(r.installs, given...)
		case isAmong(installed):
		case isAmong(dependencies):
			r.dependencies = append(r.dependencies, file)
		default:
			r.installs = append(r.installs, install{File: file, ChartInstall: format.ChartInstall{ValuesFiles: in.Charts.ValuesFiles}})
		}
	}
	if len(r.installs) > 1 && in.Charts.ValuesFiles != nil {
		r.installs = nil // the pipeline says why
	}
	for _, each := range r.installs {
		for _, file := range each.ValuesFiles {
			r.coverage.Used = append(r.coverage.Used, source.RealPath(file.Name))
		}
	}
	r.outcomes = make([]outcome, len(r.installs))
	return r
}

type reading struct {
	docs     documents.Format
	in       *format.Input
	library  *Library
	installs []install
	outcomes []outcome
	// dependencies holds the charts that are left to those which name them with file://.
	dependencies []*format.File
	coverage     format.Coverage
}

// outcome is how reading one chart went.
type outcome struct {
	isRead bool
	unread []model.Unread
	// failure is set for a chart that does not render, and err for a file of values that cannot be read.
	failure, err error
}

func (r *reading) Sizes() []int {
	const typicalChart = 100 << 10
	return slices.Repeat([]int{typicalChart}, len(r.installs))
}

func pathOf(chart *format.File) string {
	if chart.IsArchive {
		return chart.Name
	}
	return filepath.Dir(chart.Name)
}

func (r *reading) Unit(i int) *format.Unit {
	o := &r.outcomes[i]
	*o = outcome{}
	install := &r.installs[i]
	chart, err := r.library.Open(pathOf(install.File))
	if err != nil {
		o.failure = err
		return nil
	}
	if isLibrary(chart.Chart) && !install.IsNamedFolder {
		return nil // it renders nothing by itself
	}
	release, err := r.releaseOf(chart, install)
	if err != nil {
		o.err = err
		return nil
	}
	unit, err := release.Unit(r.docs, r.in)
	if err != nil {
		o.failure = err
		return nil
	}
	unit.Home = install.home()
	release.manifests.NameInputs(r.inputsOf(install)...)
	o.isRead = true
	o.unread = unit.Unread
	return unit
}

// inputsOf returns the arguments that name an install to a command. With -f, a command leaves the config's charts aside.
func (r *reading) inputsOf(install *install) []string {
	inputs := []string{pathOf(install.File)}
	for _, file := range install.ValuesFiles {
		inputs = append(inputs, "-f", file.Name)
	}
	if install.ValuesFiles != nil && install.Release != "" && r.in.Charts.Release == "" {
		inputs = append(inputs, "--release="+install.Release)
	}
	if install.ValuesFiles != nil && install.Namespace != "" && r.in.Namespace == "" {
		inputs = append(inputs, "--namespace="+install.Namespace)
	}
	return inputs
}

// releaseOf returns the release of an install. Edits go to the last file of values, or else to the chart's own.
func (r *reading) releaseOf(chart *Chart, install *install) (*Release, error) {
	release := &Release{
		Chart:     chart,
		Name:      cmp.Or(r.in.Charts.Release, install.Release),
		Namespace: cmp.Or(r.in.Namespace, install.Namespace),
		ReadOnly:  install.obstacle(r.in),
		Anchor:    source.Position{File: install.Name},
	}
	files := install.ValuesFiles
	if r.in.Goal == format.NewValues {
		files = append(slices.Clip(files), &source.File{Name: "the new values"})
	}
	for _, file := range files {
		layer, err := FileLayer(file)
		if err != nil {
			return nil, err
		}
		release.Layers = append(release.Layers, layer)
		release.Target = layer
	}
	release.EditsChart = files == nil && chart.valuesFile != nil && r.in.MayEdit(source.RealPath(chart.valuesFile.Name))
	return release, nil
}

func (r *reading) Coverage() format.Coverage {
	coverage := r.coverage
	coverage.Unread = slices.Clone(coverage.Unread)
	for i, o := range r.outcomes {
		coverage.Unread = append(coverage.Unread, o.unread...)
		switch path := pathOf(r.installs[i].File); {
		case o.isRead:
			coverage.Assemblies++
		case o.err != nil:
			coverage.Unreadable = append(coverage.Unreadable, o.err)
		case o.failure != nil:
			coverage.Unread = append(coverage.Unread, model.Unread{
				Position: source.Position{File: path},
				What:     "the chart " + filepath.Base(source.RealPath(path)),
				Cause:    CauseOf(o.failure),
				Named:    r.installs[i].isExpected(),
			})
		}
	}
	for _, file := range r.dependencies {
		if r.library.isLeftOut(file) {
			coverage.Unread = append(coverage.Unread, model.Unread{
				Position: source.Position{File: pathOf(file)},
				What:     "the chart " + filepath.Base(filepath.Dir(file.Real)),
				Cause:    leftOut,
			})
		}
	}
	return coverage
}

// causes holds one *model.UnreadCause for each, so that the charts that fail for one reason share a line of the report.
var causes sync.Map

// CauseOf returns the cause for a chart that cannot be rendered.
func CauseOf(failure error) *model.UnreadCause {
	f := model.FindingFromError(failure)
	cause := model.UnreadCause{Code: "chart", Summary: "a chart that does not render (" + f.Message + ")", Hint: f.Hint}
	if f.Position.File != "" {
		cause.Summary = "a chart that does not render (" + f.Position.String() + ": " + f.Message + ")"
	}
	if cause.Hint == "" {
		cause.Hint = "run helm template on the chart for details"
	}
	shared, _ := causes.LoadOrStore(cause, &cause)
	return shared.(*model.UnreadCause)
}
