package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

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
	profiles   []string
	varFiles   []string
	noProfiles bool
	live       liveFlags
}

func (f *inputFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVarP(&f.namespace, "namespace", "n", "", "the `NAMESPACE` of policies and objects that name none (default: any)")
	flags.StringArrayVar(&f.profiles, "profile", nil, "an operator profile `FILE`, or a folder of them; repeats")
	flags.StringArrayVar(&f.varFiles, "var-file", nil, "a `FILE` of Terraform variables; repeats")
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
}

func (l *loaded) input() *input.Input { return input.New(l.Files, l.options) }

// setBicepAside makes an error of a Bicep file that is named, and skips one in a folder.
func (l *loaded) setBicepAside(paths []string) {
	l.Files = slices.DeleteFunc(l.Files, func(file *source.File) bool {
		isBicep, hint := filepath.Ext(file.Name) == ".bicep", "run az bicep build --file on it, and give the JSON that comes out"
		if isBicep && slices.Contains(paths, file.Name) {
			l.Errors = append(l.Errors, &source.Error{Position: source.Position{File: file.Name}, Message: "Bicep is read only once it is built", Hint: hint})
		} else if isBicep {
			l.Skipped = append(l.Skipped, file.Name+": Bicep; "+hint)
		}
		return isBicep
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
	options.Namespace, options.Profiles, options.VarFiles = f.namespace, catalog, variables.Files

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
	l.setBicepAside(paths)
	l.paths = len(l.Files)
	for _, skipped := range l.Skipped {
		s.say("Skipped %s", skipped)
	}
	if f.live.on {
		return l, s.unusable(f.live.read(ctx, s, l, targets, needs))
	}
	return l, nil
}
