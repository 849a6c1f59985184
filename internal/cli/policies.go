package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/pipeline/apply"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// policyFlags are the flags that give a command its overrides.
type policyFlags struct {
	files, settings, containers []string
	allowUnmatched              bool
}

func (f *policyFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVarP(&f.files, "policy", "p", nil, "a policy `FILE`, or a folder of them; repeatable")
	flags.StringArrayVar(&f.settings, "set", nil, "one override as `PROBE.FIELD=VALUE`, applied after the policies; repeatable")
	flags.StringArrayVarP(&f.containers, "container", "c", nil,
		"the container `NAME` or pattern that --set applies to; repeatable (default \"*\")")
	f.registerUnmatched(command)
}

func (f *policyFlags) registerUnmatched(command *cobra.Command) {
	command.Flags().BoolVar(&f.allowUnmatched, "allow-unmatched", false, "warn instead of failing if an override matches nothing")
}

func (f *policyFlags) given() bool { return len(f.files)+len(f.settings) > 0 }

// load reads the policies, and reports every fault in them.
func (f *policyFlags) load(e *env, inputs *inputFlags, paths []string) (*apply.Applier, error) {
	switch {
	case len(f.containers) > 0 && len(f.settings) == 0:
		return nil, errors.New("--container goes with --set; a policy names its containers itself")
	case slices.Contains(f.files, "-") && inputs.readsStdin(paths):
		return nil, errors.New("standard input can hold the policy or the manifests, not both")
	}
	batch := source.Load(f.files, e.In, documents.Extensions...)
	policies, faults := readPolicies(batch.Files)
	errs := slices.Concat(batch.Errors, faults)
	if len(f.files) > 0 && len(policies)+len(errs) == 0 {
		errs = append(errs, source.Errorf(source.Position{File: f.files[0]}, "the folder holds no policy"))
	}
	if len(f.settings) > 0 {
		set, faults := policy.FromFlags(f.settings, f.containers)
		policies = append(policies, set)
		errs = append(errs, faults...)
	}
	if err := e.unusable(errs...); err != nil {
		return nil, err
	}
	applier := apply.New(policy.NewSet(policies, inputs.namespace), f.allowUnmatched)
	applier.Narrowed = inputs.workloads != nil || inputs.live.on
	return applier, nil
}

func readPolicies(files []*source.File) (policies []*policy.Policy, errs []error) {
	for _, file := range files {
		read, faults := policy.Read(file)
		policies = append(policies, read...)
		errs = append(errs, faults...)
	}
	return policies, errs
}
