package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/probesmith/probesmith/internal/cluster"
	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/live"
)

// liveFlags are the flags that choose objects in a cluster.
type liveFlags struct {
	on            bool
	allNamespaces bool
	selector      string
	connection    cluster.Flags

	// source is nil until connect has been called.
	source *live.Source
}

func (f *liveFlags) register(command *cobra.Command) {
	command.Flags().BoolVar(&f.on, "live", false, "read the cluster as well as any files; TYPE/NAME arguments select objects")
	f.registerScope(command)
}

func (f *liveFlags) registerScope(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "read every namespace of the cluster")
	flags.StringVarP(&f.selector, "selector", "l", "", "only the cluster's pods that match this label `SELECTOR`")
	f.connection.Register(flags)
}

// splitTargets tells TYPE/NAME from the path of a file.
func splitTargets(args []string, formats []format.Format) (paths, targets []string) {
	for _, arg := range args {
		_, err := os.Lstat(arg)
		hasTargetsForm := strings.Count(arg, "/") == 1 && arg[0] != '.' && arg[0] != '/'
		if err != nil && hasTargetsForm && !pipeline.Wants(formats, filepath.Base(arg)) {
			targets = append(targets, arg)
		} else {
			paths = append(paths, arg)
		}
	}
	return paths, targets
}

// connect reaches the cluster, and settles the namespace, once.
func (f *liveFlags) connect(ctx context.Context, namespace string) error {
	if f.source != nil {
		return nil
	}
	client, err := f.connection.Connect(ctx)
	if err != nil {
		return err
	}
	f.source = &live.Source{Client: client}
	if !f.allNamespaces {
		f.source.Namespace = cmp.Or(namespace, client.Namespace)
	}
	return nil
}

// inForce returns the cluster's policies. It is nil without --live, and where they are not installed or cannot be read.
func (f *liveFlags) inForce(ctx context.Context, e *env, namespace string) (*admission.Cluster, error) {
	if !f.on {
		return nil, nil
	}
	if err := f.connect(ctx, namespace); err != nil {
		return nil, e.unusable(err)
	}
	inForce, err := f.source.InForce(ctx)
	if err != nil {
		e.say("Note: %v. So the report shows the probes that the pods have now, and not the policies that new pods would get.", err)
	}
	return inForce, nil
}

// startEvents starts to list the events of pods, and returns a function that waits for them. Without --live there are none.
func (f *liveFlags) startEvents(ctx context.Context, e *env, namespace string) (func() []model.PodEvent, error) {
	if !f.on {
		return func() []model.PodEvent { return nil }, nil
	}
	if err := f.connect(ctx, namespace); err != nil {
		return nil, e.unusable(err)
	}
	wait := f.source.StartPodEvents(ctx)
	return func() []model.PodEvent {
		events, err := wait()
		if err != nil {
			e.say("Note: could not see events: %v", err)
			return nil // a part of them would pass for all
		}
		return events
	}, nil
}

// read adds the cluster's objects to an input.
func (f *liveFlags) read(ctx context.Context, e *env, in *pipeline.Input, request live.Request) error {
	var err error
	request.Selector, err = labels.Parse(f.selector)
	if err != nil {
		return fmt.Errorf("-l: %w", err)
	}
	if err := f.connect(ctx, in.Namespace); err != nil {
		return err
	}
	passedOver, err := f.source.AddTo(ctx, in, request)
	for _, unseen := range passedOver {
		e.say("Note: %v", unseen)
	}
	return err
}
