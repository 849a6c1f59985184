package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/input"
	"github.com/probesmith/probesmith/internal/owner"
	"github.com/probesmith/probesmith/internal/source"
	"github.com/probesmith/probesmith/internal/term"
)

var (
	manifestExtensions = []string{".yaml", ".yml", ".json"}
	// A Bicep file is found only to say what to do about it.
	inputExtensions = append(slices.Clone(manifestExtensions), ".tf", ".bicep")
)

// inputFlags are the flags that say what to read, and how.
type inputFlags struct {
	namespace  string
	workloads  []string
	profiles   []string
	varFiles   []string
	noProfiles bool
	live       liveFlags
}

func (f *inputFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVarP(&f.namespace, "namespace", "n", "", "the `NAMESPACE` of policies and objects that name none (default: any)")
	flags.StringArrayVar(&f.workloads, "workload", nil, "only the workload with this `NAME`, KIND/NAME or pattern; repeats")
	flags.StringArrayVar(&f.profiles, "profile", nil, "an operator profile `FILE`, or a folder of them; repeats")
	flags.StringArrayVar(&f.varFiles, "var-file", nil, "a `FILE` of Terraform variables or ARM parameters; repeats")
	flags.BoolVar(&f.noProfiles, "no-profiles", false, "leave out the built-in operator profiles, and go by CRDs alone")
}

func (f *inputFlags) readsStdin(paths []string) bool {
	return (len(paths) == 0 && !f.live.on) || slices.Contains(paths, "-")
}

// loaded is the files of an input, and how to read them.
type loaded struct {
	source.Batch
	options input.Options
	// paths counts the files that the user gave.
	paths int
	split *input.Input
}

// input splits and surveys the files once.
func (l *loaded) input() *input.Input {
	if l.split == nil {
		l.split = input.New(l.Files, l.options)
	}
	return l.split
}

// unreadFile is a kind of file that can hold probes, or change them, and that only its own tool can read.
type unreadFile struct{ pattern, what, hint string }

var unreadFiles = []unreadFile{
	{"*.bicep", "Bicep", "run az bicep build --file on it, and give the JSON that comes out"},
	{"*.tf.json", "Terraform in JSON", "give the output of terraform show -json"},
	{"kustomization.y*ml", "a kustomization", "to see its patches applied, pipe in the output of kustomize build"},
}

// setAside skips each such file, and makes an error of one that is named alone. Terraform's variables are read with their module.
func (l *loaded) setAside(paths []string) {
	l.Files = slices.DeleteFunc(l.Files, func(file *source.File) bool {
		name := filepath.Base(file.Name)
		for _, kind := range unreadFiles {
			if is, _ := filepath.Match(kind.pattern, name); is && slices.Equal(paths, []string{file.Name}) {
				l.Errors = append(l.Errors, &source.Error{Position: source.Position{File: file.Name}, Message: kind.what + " is not read", Hint: kind.hint})
				return true
			} else if is {
				l.Skipped = append(l.Skipped, file.Name+": "+kind.what+"; "+kind.hint)
				return true
			}
		}
		return strings.HasSuffix(name, ".tfvars.json")
	})
}

// load reads the files, which default to standard input, and with --live the cluster.
func (f *inputFlags) load(ctx context.Context, s Streams, paths []string, options input.Options, needs liveNeeds) (*loaded, error) {
	profiles := source.Load(f.profiles, s.In, manifestExtensions...)
	catalog, errs := owner.NewCatalog(!f.noProfiles, profiles.Files)
	variables := source.Load(f.varFiles, s.In, ".tfvars")
	if err := s.unusable(slices.Concat(profiles.Errors, errs, variables.Errors)...); err != nil {
		return nil, err
	}
	options.Namespace, options.Profiles, options.VarFiles, options.Workloads = f.namespace, catalog, variables.Files, f.workloads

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
	l := &loaded{Batch: source.Load(paths, s.In, inputExtensions...), options: options}
	l.setAside(paths)
	l.paths = len(l.Files)
	for _, skipped := range l.Skipped {
		s.say("Skipped %s", skipped)
	}
	if f.live.on {
		if err := s.unusable(f.live.read(ctx, s, l, targets, needs)); err != nil {
			return nil, err
		}
	}
	return l, s.unusable(input.CheckWorkloads(l.Files, l.options)...)
}
