package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// chartFlags are the flags that say how to render a chart, and where to find one.
type chartFlags struct {
	options            format.ChartOptions
	valuesFiles, paths []string
}

// chartFlagNames lists them, for the commands that read no chart.
var chartFlagNames = []string{"values", "release", "kube-version", "api-versions", "chart", "fetch"}

func (f *chartFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVarP(&f.valuesFiles, "values", "f", nil, "a Helm values `FILE`; repeatable, and patch edits the last one")
	flags.StringVar(&f.options.Release, "release", "", "the `NAME` of the chart's release (default \"release-name\")")
	flags.StringVar(&f.options.KubeVersion, "kube-version", "", "the Kubernetes `VERSION` that charts are rendered for")
	flags.StringSliceVar(&f.options.APIVersions, "api-versions", nil, "extra API `VERSIONS` that charts see in .Capabilities.APIVersions")
	flags.StringArrayVar(&f.paths, "chart", nil, "`NAME=PATH`: where to find a chart that a release or another chart uses; repeatable")
	flags.BoolVar(&f.options.Fetch, "fetch", false, "download the charts that are not in the repository, and keep them in your cache")
}

// complete checks the flags, and returns what they say.
func (f *chartFlags) complete(e *env) (format.ChartOptions, error) {
	options := f.options
	options.Paths = map[string]string{}
	for _, pair := range f.paths {
		name, path, _ := strings.Cut(pair, "=")
		if name == "" || path == "" {
			return options, fmt.Errorf("--chart takes NAME=PATH, not %q", pair)
		}
		options.Paths[name] = path
	}
	for _, path := range f.valuesFiles {
		file, err := source.Open(path)
		if err != nil {
			return options, e.unusable(err)
		}
		options.ValuesFiles = append(options.ValuesFiles, file)
	}
	return options, nil
}

func hideFlags(command *cobra.Command, names ...string) {
	for _, name := range names {
		command.Flags().Lookup(name).Hidden = true
	}
}
