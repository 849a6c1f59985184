// Package helm recognises charts. It does not render them, so it reports each as unread in the place of its files.
package helm

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

const chartFile = "Chart.yaml"

var notRendered = &model.UnreadCause{
	Code:    "chart",
	Summary: "a Helm chart, which is not rendered",
	Hint:    "pipe in the output of helm template",
}

// Format is Helm charts.
type Format struct{}

// Name implements [format.Format].
func (Format) Name() string { return "charts" }

// Wants implements [format.Format].
func (Format) Wants(fileName string) bool { return fileName == chartFile }

// Claims implements [format.Format]. What stands in a chart and is no Kubernetes object is more of its values.
func (Format) Claims(file *format.File) bool {
	return file.InUnread && !bytes.Contains(file.Text, []byte("apiVersion"))
}

// Read implements [format.Format].
func (Format) Read(*format.Input) format.Reading { return &format.NoUnits{} }

// Survey implements [format.Surveyor]. It takes out each chart's own files, and marks the others in its folder.
func (Format) Survey(found *format.Found) {
	s := survey{found: found, charts: map[string]string{}, listed: map[string]int{}}
	for i := range found.Entries {
		entry := &found.Entries[i]
		entry.InUnread = entry.InUnread || (!entry.Named && s.chartOf(entry) != "")
	}
	found.Entries = slices.DeleteFunc(found.Entries, func(entry format.Entry) bool {
		chart := s.chartOf(&entry)
		if chart == "" || !isChartsOwn(&entry, chart) {
			return false
		}
		s.list(&entry, chart)
		return true
	})
}

type survey struct {
	found *format.Found
	// charts holds, for each real folder that has been looked at, the nearest chart at or above it, or "".
	charts map[string]string
	// listed leads from a chart's path, as the user would write it, to its place in found.Unread.
	listed map[string]int
}

// chartOf returns the real folder of the chart that an entry is in, or "".
func (s *survey) chartOf(entry *format.Entry) string {
	if !entry.IsPlainFile() {
		return ""
	}
	return s.chartAround(filepath.Dir(entry.Real))
}

// chartAround looks above the paths that were given too, so that a file means the same however it is reached.
func (s *survey) chartAround(folder string) string {
	if chart, seen := s.charts[folder]; seen {
		return chart
	}
	chart := ""
	if _, err := os.Stat(filepath.Join(folder, chartFile)); err == nil {
		chart = folder
	} else if parent := filepath.Dir(folder); parent != folder && !source.IsRepository(folder) {
		chart = s.chartAround(parent)
	}
	s.charts[folder] = chart
	return chart
}

// isChartsOwn is false for a template that is named, which is read as a file.
func isChartsOwn(entry *format.Entry, chart string) bool {
	if entry.Real == filepath.Join(chart, chartFile) || entry.Real == filepath.Join(chart, "values.yaml") {
		return true
	}
	return !entry.Named && source.IsWithin(entry.Real, filepath.Join(chart, "templates"))
}

// list adds the chart of an entry to what is unread, once.
func (s *survey) list(entry *format.Entry, chart string) {
	upToChart, _ := filepath.Rel(filepath.Dir(entry.Real), chart)
	path := filepath.Join(filepath.Dir(entry.Path), upToChart)
	if _, seen := s.listed[path]; !seen {
		s.listed[path] = len(s.found.Unread)
		unread := model.Unread{Position: source.Position{File: path}, What: "the chart " + filepath.Base(chart), Cause: notRendered}
		s.found.Unread = append(s.found.Unread, unread)
	}
	if entry.Named || s.found.Named[chart] || s.found.Named[filepath.Join(chart, "templates")] {
		s.found.Unread[s.listed[path]].Named = true
	}
}
