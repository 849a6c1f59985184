package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/live"
	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/internal/support/term"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// inputFlags are the flags that say what to read, and how.
type inputFlags struct {
	namespace       string
	namespaceLabels []string
	workloads       []string
	scope           pipeline.Scope
	profiles        []string
	varFiles        []string
	platform        string
	noProfiles      bool
	charts          chartFlags
	live            liveFlags
	config          configFlags

	// givenProfiles are read beside those that the flags name.
	givenProfiles []*source.File
	// takesEmptyStdin is for a filter that another program calls.
	takesEmptyStdin bool
	// ownFiles holds the real paths of files that the command keeps for itself, such as a baseline.
	ownFiles []string
	// repeatable holds the flags that another command needs to read the same input.
	repeatable []*pflag.Flag
}

func (f *inputFlags) register(command *cobra.Command) {
	f.registerInputs(command)
	f.registerProfiles(command)
	command.Flags().VisitAll(func(flag *pflag.Flag) { f.repeatable = append(f.repeatable, flag) })
}

// given returns the input flags that the user has given, but for --workload, as words of a command.
func (f *inputFlags) given() (words []string) {
	for _, flag := range f.repeatable {
		if !flag.Changed || flag.Name == "workload" {
			continue
		}
		values := []string{flag.Value.String()}
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			values = list.GetSlice()
		}
		for _, value := range values {
			words = append(words, "--"+flag.Name+"="+value)
		}
	}
	return words
}

// leaveOut keeps a walk from reading one of the command's own files.
func (f *inputFlags) leaveOut(file string) { f.ownFiles = append(f.ownFiles, source.RealPath(file)) }

func (f *inputFlags) registerProfiles(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&f.profiles, "profile", nil, "an operator profile `FILE`, or a folder of them; repeatable")
	flags.BoolVar(&f.noProfiles, "no-profiles", false, "do not use the built-in operator profiles")
	f.config.register(command, !f.takesEmptyStdin)
}

// registerInputs is register for a command that chooses the profiles itself.
func (f *inputFlags) registerInputs(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVarP(&f.namespace, "namespace", "n", "", "the `NAMESPACE` for policies and objects that have none")
	flags.StringArrayVar(&f.namespaceLabels, "namespace-labels", nil,
		"`KEY=VALUE` labels of each namespace that has no Namespace object in the input; repeatable")
	flags.StringArrayVar(&f.workloads, "workload", nil, "only the workload with this `NAME`, KIND/NAME or pattern; repeatable")
	flags.StringArrayVar(&f.scope.Exclude, "exclude", nil,
		"leave out the paths in a folder that match this `PATTERN`, written as in .gitignore; repeatable")
	flags.StringArrayVar(&f.varFiles, "var-file", nil, "a `FILE` of Terraform variables or ARM parameters; repeatable")
	flags.StringVar(&f.platform, "platform", "", "the `PLATFORM` to assume if a manifest fits several, such as cloud-run")
	f.charts.register(command)
}

func (f *inputFlags) readsStdin(paths []string) bool {
	return (len(paths) == 0 && !f.live.on) || slices.Contains(paths, "-")
}

// load opens the files, which default to standard input, and with --live reads the cluster.
func (f *inputFlags) load(
	ctx context.Context,
	e *env,
	paths []string,
	options pipeline.Options,
	needs live.Needs,
) (*pipeline.Input, error) {
	profiles, err := f.complete(e, &options)
	if err != nil {
		return nil, err
	}
	formats := e.Formats(profiles)
	var targets []string
	switch {
	case f.live.on:
		paths, targets = splitTargets(paths, formats)
	case f.live.allNamespaces || f.live.selector != "":
		return nil, errors.New("-A and -l go with --live")
	case len(paths) == 0 && f.charts.valuesFiles != nil:
		return nil, &source.Error{Message: "-f takes the values of a chart, and no chart is named", Hint: "give files as arguments"}
	case len(paths) == 0:
		if stdin, isFile := e.In.(*os.File); isFile && term.IsTerminal(stdin) {
			e.say("No path given, so reading standard input. Ctrl-D ends it.")
		}
		paths = []string{"-"}
	}
	paths, err = f.applyConfig(e, paths, &options)
	if err != nil {
		return nil, err
	}
	in := pipeline.Load(formats, paths, e.In, f.scope)
	in.Options = options
	in.StartProgress = e.startProgress
	if in.EmptyStdin && !f.takesEmptyStdin {
		in.Errors = append(in.Errors, &source.Error{
			Position: source.Position{File: source.StdinName},
			Message:  "standard input is empty",
			Hint:     "the command before this one may have failed; to read files, give their paths",
		})
	}
	if !f.live.on {
		return in, nil
	}
	return in, e.unusable(f.live.read(ctx, e, in, live.Request{Needs: needs, Targets: targets, Profiles: profiles}))
}

// complete checks the flags, puts what they say into options, and returns the operator profiles.
func (f *inputFlags) complete(e *env, options *pipeline.Options) (*profile.Catalog, error) {
	for _, pattern := range f.scope.Exclude {
		if !source.ValidPattern(pattern) {
			return nil, fmt.Errorf("--exclude takes a pattern as in .gitignore, such as vendor/ or *.gen.yaml, not %q", pattern)
		}
	}
	if err := checkPlatform(e, f.platform); err != nil {
		return nil, err
	}
	options.Platform = f.platform
	if f.namespaceLabels != nil {
		given, err := labels.ConvertSelectorToLabelsMap(strings.Join(f.namespaceLabels, ","))
		if err != nil {
			return nil, fmt.Errorf("--namespace-labels takes KEY=VALUE: %w", err)
		}
		options.NamespaceLabels = given
	}
	charts, err := f.charts.complete(e)
	if err != nil {
		return nil, err
	}
	options.Charts = charts
	profiles, errs := f.catalog(e)
	variables := source.Load(f.varFiles, e.In, ".tfvars")
	options.Namespace = f.namespace
	options.VarFiles = variables.Files
	options.Workloads = f.workloads
	return profiles, e.unusable(slices.Concat(errs, variables.Errors)...)
}

func (f *inputFlags) catalog(e *env) (*profile.Catalog, []error) {
	settings, err := f.config.load(e)
	if err != nil {
		return nil, []error{err}
	}
	named := source.Load(f.profiles, e.In, documents.Extensions...)
	if f.profiles == nil {
		files, err := settings.Load(settings.Profiles, documents.Extensions...)
		if err != nil {
			return nil, []error{err}
		}
		named.Files = files
	}
	catalog, errs := profile.NewCatalog(!f.noProfiles, slices.Concat(f.givenProfiles, named.Files))
	return catalog, slices.Concat(named.Errors, errs)
}

// reading returns options that leave the choice of pods to the flags.
func reading(options format.Options) pipeline.Options { return pipeline.Options{Options: options} }

// onlyReading is for a command that changes and prints no manifest.
func onlyReading() pipeline.Options { return reading(format.Options{OnlyReads: true}) }

// checkPlatform takes the value of --platform, which may be empty.
func checkPlatform(e *env, chosen string) error {
	var names []string
	for _, host := range platform.Hosts(e.Platforms) {
		names = append(names, host.Table().Name)
	}
	if chosen == "" || slices.Contains(names, chosen) {
		return nil
	}
	return fmt.Errorf("--platform takes one of %s, not %q", strings.Join(names, ", "), chosen)
}
