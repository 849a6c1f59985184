package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/command/patch"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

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
	f.registerUnmatched(command)
}

func (f *policyFlags) registerUnmatched(command *cobra.Command) {
	command.Flags().BoolVar(&f.allowUnmatched, "allow-unmatched", false, "only warn of an override that finds nothing to change")
}

func (f *policyFlags) given() bool { return len(f.files)+len(f.settings) > 0 }

// load reads the policies, and reports every fault in them.
func (f *policyFlags) load(s Streams, inputs *inputFlags, paths []string) (*patch.Applier, error) {
	switch {
	case len(f.containers) > 0 && len(f.settings) == 0:
		return nil, errors.New("--container goes with --set; a policy names its containers itself")
	case slices.Contains(f.files, "-") && inputs.readsStdin(paths):
		return nil, errors.New("standard input can hold the policy or the manifests, not both")
	}
	batch := source.Load(f.files, s.In, pipeline.ManifestExtensions...)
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
	applier := patch.NewApplier(policy.NewSet(policies, inputs.namespace), f.allowUnmatched)
	applier.Narrowed = inputs.workloads != nil || inputs.live.on
	return applier, nil
}

// resolved is what a command makes of each pod once the policies are applied, and what went wrong.
type resolved[Result any] struct {
	results  []Result
	refusals []model.Finding
	*pipeline.Coverage
}

func (r *resolved[Result]) refused() bool { return model.Tally(r.refusals).Errors > 0 }

// resolve applies the policies without editing anything, and calls each for every pod, on every core.
func resolve[Result any](s Streams, label string, batch *loaded, applier *patch.Applier, each func(*model.Pod, []engine.Resolution) Result) (all resolved[Result]) {
	units, coverage := visit(s, label, batch.input(), func(unit *model.Unit) (part resolved[Result]) {
		for _, pod := range unit.Pods {
			resolutions, refusals := applier.Resolve(pod)
			part.results, part.refusals = append(part.results, each(pod, resolutions)), append(part.refusals, refusals...)
		}
		return part
	})
	all.results = make([]Result, 0, len(units))
	for _, unit := range units {
		all.results, all.refusals = append(all.results, unit.results...), append(all.refusals, unit.refusals...)
	}
	all.refusals, all.Coverage = append(all.refusals, applier.Finish()...), coverage
	return all
}
