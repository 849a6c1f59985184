package helm

import (
	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// install is a Chart.yaml or an archive of the input, and one way to render it.
type install struct {
	*format.File
	format.ChartInstall
	// isGiven says that it is one of [format.ChartOptions.Installs].
	isGiven bool
}

// givenInstalls returns those that the options have for a chart.
func givenInstalls(chart *format.File, in *format.Input) (given []install) {
	for _, described := range in.Charts.Installs {
		if described.Chart == source.RealPath(pathOf(chart)) {
			given = append(given, install{File: chart, ChartInstall: described, isGiven: true})
		}
	}
	return given
}

// isExpected reports whether the user has asked for this very chart, so that it must render.
func (i *install) isExpected() bool { return i.IsArchive || i.IsNamedFolder || i.isGiven }

// home returns the last file of values, or else the chart's own file.
func (i *install) home() string {
	if len(i.ValuesFiles) == 0 {
		return i.Name
	}
	return i.ValuesFiles[len(i.ValuesFiles)-1].Name
}

// obstacle keeps edits out of the values that the user has not named, and out of those that another install shares. It may return nil.
func (i *install) obstacle(in *format.Input) *model.Obstacle {
	switch {
	case !i.isGiven || in.Prints || in.Goal != format.EditSources:
		return nil
	case i.IsShared:
		return &model.Obstacle{
			Reason: "another entry under charts in the config uses the same values, and would change too",
			Hint:   "name the chart, and give the values with -f",
		}
	case len(i.ValuesFiles) > 0 && !in.MayEdit(source.RealPath(i.home())):
		return &model.Obstacle{
			Reason: "the config gives this chart the values in " + i.home() + ", which is not under the paths given",
			Hint:   "add " + i.home() + " to the paths",
		}
	}
	return nil
}
