package cli

import (
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/input"
	"github.com/probesmith/probesmith/internal/model"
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
func (s Streams) withProgress(label string, in *input.Input, work func()) {
	progress := term.StartProgress(s.Err, label, in.Bytes())
	defer progress.Stop()
	in.Progress = progress.Add
	work()
}

// visit is [input.Map] under a progress bar.
func visit[Result any](s Streams, label string, in *input.Input, each func(*model.Unit) Result) (results []Result, errs []error) {
	s.withProgress(label, in, func() { results, errs = input.Map(in, each) })
	return results, errs
}

// inputFlags are the flags that say how to read the input.
type inputFlags struct{ namespace string }

func (f *inputFlags) register(command *cobra.Command) {
	command.Flags().StringVarP(&f.namespace, "namespace", "n", "", "the `NAMESPACE` of policies and objects that name none (default: any)")
}

// policyFlags are the flags that give a command its overrides.
type policyFlags struct {
	files, settings, containers []string
	allowUnmatched              bool
}

func (f *policyFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVarP(&f.files, "policy", "p", nil, "a policy `FILE`, or a folder of them; repeats")
	flags.StringArrayVar(&f.settings, "set", nil, "one override as `PROBE.FIELD=VALUE`, applied after the policies; repeats")
	flags.StringArrayVarP(&f.containers, "container", "c", nil, "the container `NAME` or pattern that --set applies to; repeats (default \"*\")")
	flags.BoolVar(&f.allowUnmatched, "allow-unmatched", false, "only warn of an override that finds nothing to change")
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
		set, faults := policy.FromFlags(f.settings, f.containers)
		policies, errs = append(policies, set), append(errs, faults...)
	}
	if err := s.unusable(errs...); err != nil {
		return nil, err
	}
	return policy.NewSet(policies, namespace), nil
}
