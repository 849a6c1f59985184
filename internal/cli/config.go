package cli

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/command/lint"
	"github.com/probesmith/probesmith/internal/config"
	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// configFlags are the flags that choose a team's config.
type configFlags struct {
	file string
	none bool
	// searches is false for a command that has not these flags, and for a filter that another program calls.
	searches bool

	loaded *config.Config
}

func (f *configFlags) register(command *cobra.Command, searches bool) {
	f.searches = searches
	flags := command.Flags()
	if !searches {
		flags.StringVar(&f.file, "config", "", "a config `FILE` to take operator profiles from")
		return
	}
	flags.StringVar(&f.file, "config", "", "the config `FILE` (default: the nearest "+config.FileName+")")
	flags.BoolVar(&f.none, "no-config", false, "do not read "+config.FileName)
}

// load reads the config once. It returns an empty one where there is none.
func (f *configFlags) load(e *env) (*config.Config, error) {
	rules := func() []string { return lint.Names(e.Platforms) }
	var err error
	switch {
	case f.loaded != nil:
	case f.file != "" && f.none:
		return nil, errors.New("give --config or --no-config, not both")
	case f.file != "":
		f.loaded, err = config.Open(f.file, rules())
	case f.none || !f.searches:
		f.loaded = &config.Config{}
	default:
		f.loaded, err = config.Find(rules)
	}
	return f.loaded, err
}

// newLinter returns one with the config's rules and ignores, for a report that shows findings beside other things.
func (f *configFlags) newLinter(e *env, invocation lint.Invocation) (*lint.Linter, error) {
	team, err := f.load(e)
	if err != nil {
		return nil, err
	}
	return lint.New(e.Platforms, lint.Config{Team: lint.Team{Levels: team.Rules, Ignore: team.Ignore}, Invocation: invocation})
}

// applyConfig leaves out what the config excludes, and gives its charts their values. It returns the paths to read.
func (f *inputFlags) applyConfig(e *env, paths []string, options *pipeline.Options) ([]string, error) {
	settings := f.config.loaded
	f.scope.Standing = settings.Exclusions()
	for _, file := range f.ownFiles {
		f.scope.Standing = f.scope.Standing.WithPath(file)
	}
	if f.charts.valuesFiles != nil || len(paths) == 0 || slices.Equal(paths, []string{"-"}) {
		return paths, nil
	}
	installs, added, err := installsAmong(settings.Charts, paths, f.scope)
	options.Charts.Installs = installs
	return slices.Concat(paths, added), e.unusable(err)
}

// installsAmong returns the config's charts that some paths come to, through a chart or through its values.
// added holds the charts that must be named beside those paths, since a walk would not find them.
func installsAmong(charts []config.Chart, paths []string, scope pipeline.Scope) (installs []format.ChartInstall, added []string, _ error) {
	if len(charts) == 0 {
		return nil, nil, nil
	}
	covers := scope.Covers(paths)
	var errs model.Errors
	for i, chart := range charts {
		if err := checkChart(&chart); err != nil {
			errs = append(errs, err)
			continue
		}
		isInChart := func(path string) bool { return source.IsWithin(source.RealPath(path), chart.Path.Real) }
		isCovered := func(values config.Path) bool { return covers(values.Real) }
		// The test takes a file, and a pattern for a folder is to leave the chart out too.
		isWalked := covers(filepath.Join(chart.Path.Real, chartFile))
		isNamed := slices.ContainsFunc(paths, isInChart)
		if !isWalked && !isNamed && !slices.ContainsFunc(chart.Values, isCovered) {
			continue
		}
		install, err := openInstall(&chart)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		install.IsShared = isShared(charts, i)
		installs = append(installs, install)
		if !isNamed && !slices.Contains(added, chart.Path.Name) {
			added = append(added, chart.Path.Name)
		}
	}
	return installs, added, errs.OrNil()
}

// checkChart refuses an entry that names no chart, since nothing else would ever tell of it.
func checkChart(chart *config.Chart) error {
	if err := chart.Path.Check(config.PathHint); err != nil {
		return err
	}
	isArchive := source.IsRegular(chart.Path.Real) && slices.Contains([]string{".tgz", ".gz"}, filepath.Ext(chart.Path.Name))
	if !isArchive && !source.IsRegular(filepath.Join(chart.Path.Real, chartFile)) {
		return chart.Path.Errorf("%s is not a chart: give a folder with a %s, or an archive", chart.Path.Name, chartFile)
	}
	return nil
}

const chartFile = "Chart.yaml"

func openInstall(chart *config.Chart) (format.ChartInstall, error) {
	install := format.ChartInstall{Chart: chart.Path.Real, Release: chart.Release, Namespace: chart.Namespace}
	for _, values := range chart.Values {
		file, err := values.Open(config.PathHint)
		if err != nil {
			return install, err
		}
		install.ValuesFiles = append(install.ValuesFiles, file)
	}
	return install, nil
}

// isShared reports whether an edit for one of the charts would reach another entry too.
func isShared(charts []config.Chart, index int) bool {
	own := &charts[index]
	for i, other := range charts {
		if i == index {
			continue
		}
		if len(own.Values) == 0 && other.Path.Real == own.Path.Real {
			return true
		}
		isEdited := func(values config.Path) bool { return values.Real == own.Values[len(own.Values)-1].Real }
		if len(own.Values) > 0 && slices.ContainsFunc(other.Values, isEdited) {
			return true
		}
	}
	return false
}
