package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/probesmith/probesmith/internal/cluster"
	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
)

// liveFlags are the flags that choose objects in a cluster.
type liveFlags struct {
	on            bool
	allNamespaces bool
	selector      string
	connection    cluster.Flags

	// These are set by read. namespace is empty for all.
	client    *cluster.Client
	namespace string
}

// liveNeeds is what a command wants of a cluster, beside workloads.
type liveNeeds struct {
	also []schema.GroupKind
	// crds says that the result means little without the CRDs.
	crds bool
	// onlyPods says that a custom resource matters only as the owner of pods, and that the command can do without it.
	onlyPods bool
}

// namespaces is what a namespaceSelector is tested against.
var namespaces = []schema.GroupKind{{Kind: "Namespace"}}

// forPolicies returns what policy files need of a cluster: a namespaceSelector is tested against its Namespaces.
func forPolicies(policies *policyFlags) liveNeeds {
	if policies.files == nil {
		return liveNeeds{}
	}
	return liveNeeds{also: namespaces}
}

func (f *liveFlags) register(command *cobra.Command) {
	command.Flags().BoolVar(&f.on, "live", false, "read the cluster, beside any files; TYPE/NAME arguments choose objects")
	f.registerScope(command)
}

func (f *liveFlags) registerScope(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "read every namespace of the cluster")
	flags.StringVarP(&f.selector, "selector", "l", "", "only the cluster's pods that match this label `SELECTOR`")
	f.connection.Register(flags)
}

// splitTargets tells TYPE/NAME from the path of a file.
func splitTargets(args []string) (paths, targets []string) {
	for _, arg := range args {
		_, err := os.Lstat(arg)
		if err != nil && strings.Count(arg, "/") == 1 && arg[0] != '.' && arg[0] != '/' && !pipeline.HasKnownEnding(filepath.Base(arg)) {
			targets = append(targets, arg)
		} else {
			paths = append(paths, arg)
		}
	}
	return paths, targets
}

// connect reaches the cluster, and settles the namespace, once.
func (f *liveFlags) connect(ctx context.Context, namespace string) (err error) {
	if f.client != nil {
		return nil
	}
	if f.client, err = f.connection.Connect(ctx); err == nil && !f.allNamespaces {
		f.namespace = cmp.Or(namespace, f.client.Namespace)
	}
	return err
}

// inForce returns the cluster's policies. It is nil without --live, and where they are not installed or cannot be read.
func (f *liveFlags) inForce(ctx context.Context, s Streams, namespace string) (*admission.Cluster, error) {
	if !f.on {
		return nil, nil
	}
	if err := f.connect(ctx, namespace); err != nil {
		return nil, s.unusable(err)
	}
	policies, err := f.client.Policies(ctx, f.namespace)
	if err == nil {
		return &admission.Cluster{Policies: policies, Reach: f.client.Reach(ctx)}, nil
	}
	if !errors.Is(err, cluster.ErrNotInstalled) {
		s.say("Note: %v. So only what the pods have now is known, and no policy that they have yet to get.", err)
	}
	return nil, nil
}

// read adds the cluster's objects to l.
func (f *liveFlags) read(ctx context.Context, s Streams, l *loaded, targets []string, needs liveNeeds) error {
	selector, err := labels.Parse(f.selector)
	if err != nil {
		return fmt.Errorf("-l: %w", err)
	}
	if err := f.connect(ctx, l.options.Namespace); err != nil {
		return err
	}
	query := cluster.Query{
		Namespace: f.namespace, PodSelector: f.selector, Also: needs.also,
		Wants: func(group, kind string) bool {
			return !needs.onlyPods && l.options.Profiles.Profile(group, kind) != nil
		},
	}
	if l.options.VisitAll {
		query.PodSelector = ""
	}
	var named []model.Workload
	for _, target := range targets {
		t, name, err := f.find(ctx, target)
		if err != nil {
			return err
		}
		named, query.Also = append(named, model.Workload{Kind: t.Kind, Name: name}), append(query.Also, schema.GroupKind{Group: t.Group, Kind: t.Kind})
	}
	if needs.crds {
		for _, crd := range pipeline.New(l.Sources, pipeline.Options{AllCRDs: true}).CRDs() {
			query.CRDs = append(query.CRDs, crd.Name)
		}
	}

	snapshot := f.client.Snapshot(ctx, query)
	l.Files = append(l.Files, snapshot.Files...)
	for _, unseen := range snapshot.Unseen {
		// These only sharpen a result, and few users may read them.
		if unseen.Kind == "Namespace" || (unseen.Kind == "CustomResourceDefinition" && !needs.crds) || (unseen.IsCustom() && needs.onlyPods) {
			s.say("Note: %v", unseen.Err)
		} else {
			l.Errors = append(l.Errors, unseen.Err)
		}
	}
	l.options.Namespace = f.namespace
	l.options.Keep = func(pod *model.Pod) bool {
		is := func(w model.Workload) bool {
			return slices.Contains(named, model.Workload{Kind: w.Kind, Name: w.Name})
		}
		return !pod.Live || (selector.Matches(labels.Set(pod.PodLabels)) &&
			(named == nil || is(pod.Object) || is(pod.Workload) || slices.ContainsFunc(pod.Owners, func(r model.Ref) bool { return is(r.Workload) })))
	}
	return nil
}

// find checks that a TYPE/NAME is there.
func (f *liveFlags) find(ctx context.Context, target string) (cluster.Type, string, error) {
	typeName, name, _ := strings.Cut(target, "/")
	t, err := f.client.TypeNamed(typeName)
	if err != nil {
		return t, "", fmt.Errorf("%s is neither a file nor an object: %w", target, err)
	}
	if name == "" || name[0] == '.' {
		return t, "", fmt.Errorf("%s names no object", target)
	}
	if f.allNamespaces && t.Namespaced {
		return t, "", fmt.Errorf("%s needs one namespace, not -A", target)
	}
	_, err = cluster.Body(ctx, f.client.Request(http.MethodGet, t.Path(f.namespace, name)))
	return t, name, err
}
