package cli

import (
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/manifest"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/source"
	"github.com/probesmith/probesmith/internal/term"
)

var manifestExtensions = []string{".yaml", ".yml", ".json"}

func readsStdin(paths []string) bool { return len(paths) == 0 || slices.Contains(paths, "-") }

// load reads the inputs, which default to standard input, and says what a folder walk passed over.
func (s Streams) load(paths []string) source.Batch {
	if f, ok := s.In.(*os.File); ok && len(paths) == 0 && term.IsTerminal(f) {
		s.say("No path given, so reading standard input. Ctrl-D ends it.")
	}
	if len(paths) == 0 {
		paths = []string{"-"}
	}
	batch := source.Load(paths, s.In, manifestExtensions...)
	for _, skipped := range batch.Skipped {
		s.say("Skipped %s", skipped)
	}
	return batch
}

// withProgress runs work on the input, under a bar if it takes long.
func (s Streams) withProgress(label string, input *manifest.Input, work func()) {
	total := 0
	for i := range input.Spans {
		total += input.Spans[i].End - input.Spans[i].Start
	}
	progress := term.StartProgress(s.Err, label, total)
	defer progress.Stop()
	input.Progress = progress.Add
	work()
}

// policyFlags are the flags that give a command its overrides.
type policyFlags struct {
	files, settings, containers []string
}

func (f *policyFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVarP(&f.files, "policy", "p", nil, "a policy `FILE`, or a folder of them; repeats")
	flags.StringArrayVar(&f.settings, "set", nil, "one override as `PROBE.FIELD=VALUE`, applied after the policies; repeats")
	flags.StringArrayVarP(&f.containers, "container", "c", nil, "the container `NAME` or pattern that --set applies to; repeats (default \"*\")")
}

func (f *policyFlags) given() bool { return len(f.files)+len(f.settings) > 0 }

// load reads the policies, and reports every fault in them.
func (f *policyFlags) load(s Streams, inputs []string, namespace string) (*policy.Set, error) {
	switch {
	case len(f.containers) > 0 && len(f.settings) == 0:
		return nil, errors.New("--container goes with --set; a policy names its containers itself")
	case slices.Contains(f.files, "-") && readsStdin(inputs):
		return nil, errors.New("standard input can hold the policy or the manifests, not both")
	}
	batch := source.Load(f.files, s.In, manifestExtensions...)
	var policies []*policy.Policy
	errs := batch.Errors
	for _, file := range batch.Files {
		read, faults := policy.Read(file)
		policies, errs = append(policies, read...), append(errs, faults...)
	}
	if len(f.files) > 0 && len(policies)+len(errs) == 0 {
		errs = append(errs, source.Errorf(source.Position{File: f.files[0]}, "the folder holds no policy"))
	}
	if len(f.settings) > 0 {
		containers := f.containers
		if containers == nil {
			containers = []string{"*"}
		}
		set, faults := policy.FromFlags(f.settings, containers)
		policies, errs = append(policies, set), append(errs, faults...)
	}
	if err := s.unusable(errs...); err != nil {
		return nil, err
	}
	return policy.NewSet(policies, namespace), nil
}
