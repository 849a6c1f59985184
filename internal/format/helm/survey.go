package helm

import (
	"os"
	"path/filepath"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Survey implements [format.Surveyor]. It puts a chart's Chart.yaml in the place of its own files, and marks the others in its folder.
func (Format) Survey(found *format.Found) {
	s := survey{found: found, charts: map[string]string{}, listed: map[string]bool{}}
	entries := found.Entries
	found.Entries = make([]format.Entry, 0, len(entries))
	for _, entry := range entries {
		chart := s.chartOf(&entry)
		switch {
		case entry.Named && entry.Kind == source.FileEntry && isArchive(entry.Path):
			entry.IsArchive = true
		case chart != "" && isChartsOwn(&entry, chart):
			s.list(&entry, chart)
			continue
		case chart != "" && !entry.Named:
			entry.InUnread = true
		}
		found.Entries = append(found.Entries, entry)
	}
	// A chart's CRDs are applied as they stand. Its other files are its own, unless only a part of its folder was asked for.
	for i := range found.Entries {
		entry := &found.Entries[i]
		chart := s.chartOf(entry)
		entry.InChart = entry.InUnread && s.listed[chart] && !source.IsWithin(entry.Real, filepath.Join(chart, "crds"))
	}
}

type survey struct {
	found *format.Found
	// charts holds, for each real folder that has been looked at, the chart that it belongs to, or "".
	charts map[string]string
	// listed holds the real folders of the charts that have an entry.
	listed map[string]bool
}

// chartOf returns the real folder of the chart that an entry is in, or "".
func (s *survey) chartOf(entry *format.Entry) string {
	if !entry.IsPlainFile() {
		return ""
	}
	return s.chartAround(filepath.Dir(entry.Real))
}

// chartAround looks above the paths that were given too, so that a file means the same however it is reached.
// A chart in another's charts folder belongs to that one, unless the user has named it.
func (s *survey) chartAround(folder string) string {
	if chart, seen := s.charts[folder]; seen {
		return chart
	}
	chart := ""
	if parent := filepath.Dir(folder); parent != folder && !source.IsRepository(folder) {
		chart = s.chartAround(parent)
	}
	if _, err := os.Stat(filepath.Join(folder, chartFile)); err == nil {
		isSubchart := chart != "" && source.IsWithin(folder, filepath.Join(chart, "charts"))
		if !isSubchart || s.isNamed(folder) {
			chart = folder
		}
	}
	s.charts[folder] = chart
	return chart
}

// isNamed reports whether the user has given a chart's folder, or something that stands for it.
func (s *survey) isNamed(chart string) bool {
	named := s.found.Named
	return named[chart] || named[filepath.Join(chart, chartFile)] || named[filepath.Join(chart, valuesFile)] ||
		named[filepath.Join(chart, "templates")]
}

// isChartsOwn is false for a template that is named, which is read as a file.
func isChartsOwn(entry *format.Entry, chart string) bool {
	if entry.Real == filepath.Join(chart, chartFile) || entry.Real == filepath.Join(chart, valuesFile) {
		return true
	}
	isIn := func(folder string) bool { return source.IsWithin(entry.Real, filepath.Join(chart, folder)) }
	return !entry.Named && (isIn("templates") || isIn("charts"))
}

// list adds the Chart.yaml of an entry's chart, once.
func (s *survey) list(entry *format.Entry, chart string) {
	if s.listed[chart] {
		return
	}
	upToChart, _ := filepath.Rel(filepath.Dir(entry.Real), chart)
	path := filepath.Join(filepath.Dir(entry.Path), upToChart, chartFile)
	listed := format.Entry{Entry: source.Entry{Path: path, Real: filepath.Join(chart, chartFile)}}
	listed.IsNamedFolder = s.isNamed(chart)
	s.listed[chart] = true
	s.found.Entries = append(s.found.Entries, listed)
}
