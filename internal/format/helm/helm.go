// Package helm renders charts with Helm's own library, finds by experiment the value
// behind each field of a probe, and turns changes to the manifests into changes to values.
package helm

import (
	"bytes"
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
	Hint:    "if it holds values, name the chart and give it with -f; if it is a manifest, name it",
}

// Read implements [format.Format]. Each chart that nothing in the input uses is a unit.
func (f Format) Read(in *format.Input) format.Reading {
	r := &reading{docs: f.Documents, in: in, library: LibraryOf(in)}
	for _, file := range in.Files {
		if standsForChart(file) {
			r.charts = append(r.charts, file)
		} else if at := clue.ProbeSetting(file.Text); at >= 0 && !isSchema(file) {
			unread := model.Unread{Position: file.Position(at), What: filepath.Base(file.Name), Cause: otherValues}
			r.coverage.Unread = append(r.coverage.Unread, unread)
		}
	}
	used := dependenciesAmong(r.charts)
	if f.UsedBy != nil {
		used = append(used, f.UsedBy(in)...)
	}
	isUsed := func(file *format.File) bool {
		return !file.IsNamedFolder && !file.IsArchive && slices.Contains(used, filepath.Dir(file.Real))
	}
	r.charts = slices.DeleteFunc(r.charts, isUsed)
	if len(r.charts) == 1 {
		for _, file := range in.Charts.ValuesFiles {
			r.coverage.Used = append(r.coverage.Used, source.RealPath(file.Name))
		}
	} else if in.Charts.ValuesFiles != nil {
		r.charts = nil // the pipeline says why
	}
	r.outcomes = make([]outcome, len(r.charts))
	return r
}

type reading struct {
	docs    documents.Format
	in      *format.Input
	library *Library
	// charts holds a Chart.yaml or an archive for each.
	charts   []*format.File
	outcomes []outcome
	coverage format.Coverage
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
	return slices.Repeat([]int{typicalChart}, len(r.charts))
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
	chart, err := r.library.Open(pathOf(r.charts[i]))
	if err != nil {
		o.failure = err
		return nil
	}
	if isLibrary(chart.Chart) && !r.charts[i].IsNamedFolder {
		return nil // it renders nothing by itself
	}
	release, err := r.releaseOf(chart, r.charts[i])
	if err != nil {
		o.err = err
		return nil
	}
	unit, err := release.Unit(r.docs, r.in)
	if err != nil {
		o.failure = err
		return nil
	}
	o.isRead = true
	o.unread = unit.Unread
	return unit
}

// releaseOf returns the one that the flags describe. Edits go to the last file of values, or else to the chart's own.
func (r *reading) releaseOf(chart *Chart, file *format.File) (*Release, error) {
	release := &Release{
		Chart:     chart,
		Name:      r.in.Charts.Release,
		Namespace: r.in.Namespace,
		Anchor:    source.Position{File: file.Name},
	}
	files := r.in.Charts.ValuesFiles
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
		switch path := pathOf(r.charts[i]); {
		case o.isRead:
			coverage.Assemblies++
		case o.err != nil:
			coverage.Unreadable = append(coverage.Unreadable, o.err)
		case o.failure != nil:
			coverage.Unread = append(coverage.Unread, model.Unread{
				Position: source.Position{File: path},
				What:     "the chart " + filepath.Base(source.RealPath(path)),
				Cause:    CauseOf(o.failure),
				Named:    r.charts[i].IsArchive || r.charts[i].IsNamedFolder,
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
		cause.Hint = "see what helm template says of it"
	}
	shared, _ := causes.LoadOrStore(cause, &cause)
	return shared.(*model.UnreadCause)
}
