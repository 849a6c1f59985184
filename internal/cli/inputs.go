package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/pipeline"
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
	noProfiles      bool
	live            liveFlags

	// takesEmptyStdin is for a filter that another program calls.
	takesEmptyStdin bool
}

func (f *inputFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVarP(&f.namespace, "namespace", "n", "", "the `NAMESPACE` of policies and objects that name none")
	flags.StringArrayVar(&f.namespaceLabels, "namespace-labels", nil, "`KEY=VALUE` labels of each namespace that has no Namespace object in the input; repeats")
	flags.StringArrayVar(&f.workloads, "workload", nil, "only the workload with this `NAME`, KIND/NAME or pattern; repeats")
	flags.StringArrayVar(&f.scope.Exclude, "exclude", nil, "leave out the paths in a folder that match this `PATTERN`, written as in .gitignore; repeats")
	flags.StringArrayVar(&f.profiles, "profile", nil, "an operator profile `FILE`, or a folder of them; repeats")
	flags.StringArrayVar(&f.varFiles, "var-file", nil, "a `FILE` of Terraform variables or ARM parameters; repeats")
	flags.BoolVar(&f.noProfiles, "no-profiles", false, "leave out the built-in operator profiles, and go by CRDs alone")
}

func (f *inputFlags) readsStdin(paths []string) bool {
	return (len(paths) == 0 && !f.live.on) || slices.Contains(paths, "-")
}

// loaded is the files of an input, and how to read them.
type loaded struct {
	*pipeline.Sources
	options pipeline.Options
	split   *pipeline.Input
}

// input splits and surveys the files once.
func (l *loaded) input() *pipeline.Input {
	if l.split == nil {
		l.split = pipeline.New(l.Sources, l.options)
	}
	return l.split
}

// load reads the files, which default to standard input, and with --live the cluster.
func (f *inputFlags) load(ctx context.Context, s Streams, paths []string, options pipeline.Options, needs liveNeeds) (*loaded, error) {
	if err := f.complete(s, &options); err != nil {
		return nil, err
	}
	var targets []string
	switch {
	case f.live.on:
		paths, targets = splitTargets(paths)
	case f.live.allNamespaces || f.live.selector != "":
		return nil, errors.New("-A and -l go with --live")
	case len(paths) == 0:
		if in, ok := s.In.(*os.File); ok && term.IsTerminal(in) {
			s.say("No path given, so reading standard input. Ctrl-D ends it.")
		}
		paths = []string{"-"}
	}
	l := &loaded{Sources: pipeline.Load(paths, s.In, f.scope), options: options}
	if l.EmptyStdin && !f.takesEmptyStdin {
		l.Errors = append(l.Errors, &source.Error{
			Position: source.Position{File: source.StdinName},
			Message:  "standard input is empty",
			Hint:     "the command before this one may have failed; to read files, give their paths",
		})
	}
	if f.live.on {
		if err := s.unusable(f.live.read(ctx, s, l, targets, needs)); err != nil {
			return nil, err
		}
	}
	return l, s.unusable(pipeline.CheckWorkloads(l.Sources, l.options)...)
}

// complete checks the flags, and puts what they say into options.
func (f *inputFlags) complete(s Streams, options *pipeline.Options) error {
	for _, pattern := range f.scope.Exclude {
		if !source.ValidPattern(pattern) {
			return fmt.Errorf("--exclude takes a pattern as in .gitignore, such as vendor/ or *.gen.yaml, not %q", pattern)
		}
	}
	if f.namespaceLabels != nil {
		given, err := labels.ConvertSelectorToLabelsMap(strings.Join(f.namespaceLabels, ","))
		if err != nil {
			return fmt.Errorf("--namespace-labels takes KEY=VALUE: %w", err)
		}
		options.NamespaceLabels = given
	}
	profiles := source.Load(f.profiles, s.In, pipeline.ManifestExtensions...)
	catalog, errs := operator.NewCatalog(!f.noProfiles, profiles.Files)
	variables := source.Load(f.varFiles, s.In, ".tfvars")
	options.Namespace, options.Profiles, options.VarFiles, options.Workloads = f.namespace, catalog, variables.Files, f.workloads
	return s.unusable(slices.Concat(profiles.Errors, errs, variables.Errors)...)
}
