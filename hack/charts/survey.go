package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/probesmith/probesmith/internal/support/parallel"
)

// chart is one that Helm renders with its defaults.
type chart struct {
	// name is the path inside the folder.
	name, path string
	// hasRemoteSchema says that Helm would download something to check the values.
	hasRemoteSchema bool
	containers      []container
}

// survey is what a folder holds.
type survey struct {
	folder string
	charts []chart
	// unrendered says of each chart that does not render why.
	unrendered []string
	// total also counts the charts that do not render, and those whose names were not asked for.
	total int
}

func (b bench) survey(folder string, names *regexp.Regexp) (survey, error) {
	charts, err := findCharts(folder)
	if err != nil {
		return survey{}, err
	}
	found := survey{folder: folder, total: len(charts)}
	charts = slices.DeleteFunc(charts, func(c chart) bool { return !names.MatchString(c.name) })
	errs := make([]error, len(charts))
	parallel.For(len(charts), func(i int) { errs[i] = b.inspect(&charts[i]) })
	for i, c := range charts {
		if errs[i] != nil {
			found.unrendered = append(found.unrendered, fmt.Sprintf("%s: %v", c.name, errs[i]))
			continue
		}
		found.charts = append(found.charts, c)
	}
	return found, nil
}

// findCharts returns the folders and archives of charts, but not their subcharts.
func findCharts(folder string) ([]chart, error) {
	var charts []chart
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !isChart(path) {
			return err
		}
		name, err := filepath.Rel(folder, path)
		if err != nil {
			return err
		}
		if name == "." {
			name = entry.Name()
		}
		charts = append(charts, chart{name: filepath.ToSlash(name), path: path})
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return charts, err
}

func isChart(path string) bool {
	_, err := os.Stat(filepath.Join(path, "Chart.yaml"))
	return err == nil || strings.HasSuffix(path, ".tgz")
}

func (b bench) inspect(c *chart) error {
	loaded, err := loader.Load(c.path)
	if err != nil {
		return err
	}
	c.hasRemoteSchema = hasRemoteSchema(loaded)
	rendered, err := b.template(*c)
	c.containers = rendered.containers()
	return err
}

var (
	outsideReference = regexp.MustCompile(`"\$(ref|dynamicRef|recursiveRef)"\s*:\s*"[^#]`)
	dialect          = regexp.MustCompile(`"\$schema"\s*:\s*"([^"]*)"`)
	builtInDialect   = regexp.MustCompile(`^https?://json-schema\.org/(draft-0[467]/|draft/(2019-09|2020-12)/)?schema#?$`)
)

func hasRemoteSchema(c *helmchart.Chart) bool {
	for _, match := range dialect.FindAllSubmatch(c.Schema, -1) {
		if !builtInDialect.Match(match[1]) {
			return true
		}
	}
	return outsideReference.Match(c.Schema) || slices.ContainsFunc(c.Dependencies(), hasRemoteSchema)
}

// stamp changes whenever a file of the chart does.
func (c chart) stamp() string {
	var text strings.Builder
	// An error is part of the stamp, and so does not end the walk.
	_ = filepath.Walk(c.path, func(path string, info fs.FileInfo, err error) error {
		fmt.Fprintln(&text, path, err)
		if info != nil {
			fmt.Fprintln(&text, info.Size(), info.ModTime())
		}
		return nil
	})
	return text.String()
}
