// Package live adds a cluster's objects to an input.
package live

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/probesmith/probesmith/internal/cluster"
	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Source is the part of a cluster that the user has chosen.
type Source struct {
	Client *cluster.Client
	// Namespace is empty for all.
	Namespace string
}

// Needs is what a command wants of a cluster, beside workloads.
type Needs struct {
	// Namespaces are what a policy's namespaceSelector is tested against.
	Namespaces bool
	Services   bool
	// CRDs says that the result means little without them.
	CRDs bool
	// OnlyPods says that a custom resource matters only as the owner of pods, and that the command can do without it.
	OnlyPods bool
}

// InForce returns the cluster's policies. It returns nil, and no error, if they are not installed.
func (s *Source) InForce(ctx context.Context) (*admission.Cluster, error) {
	policies, err := s.Client.Policies(ctx, s.Namespace)
	if errors.Is(err, cluster.ErrNotInstalled) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &admission.Cluster{Policies: policies, Reach: s.Client.Reach(ctx)}, nil
}

// Events returns what the kubelet has lately said of each probe. If it may not see that, it adds to the input's errors.
func (s *Source) Events(ctx context.Context, in *pipeline.Input) map[cluster.ProbeID][]model.Event {
	events, err := s.Client.ProbeEvents(ctx, s.Namespace)
	if err != nil {
		in.Errors = append(in.Errors, source.Errorf(source.Position{File: cluster.FileName}, "could not see events: %v", err))
	}
	return events
}

// StartPodEvents starts to list what has been said of pods, and returns a function that waits for the list.
func (s *Source) StartPodEvents(ctx context.Context) func() ([]model.PodEvent, error) {
	list := sync.OnceValues(func() ([]model.PodEvent, error) { return s.Client.PodEvents(ctx, s.Namespace) })
	go func() { _, _ = list() }()
	return list
}

// Request is what to read. Each target is a TYPE/NAME; with none, every workload is chosen.
type Request struct {
	Needs
	Targets []string
	// Selector chooses pods by their labels.
	Selector labels.Selector
	Profiles *profile.Catalog
}

// AddTo reads the cluster into an input. What it may not see is among the input's errors, or else,
// if that only sharpens a result, in passedOver.
func (s *Source) AddTo(ctx context.Context, in *pipeline.Input, request Request) (passedOver []error, err error) {
	query := s.query(in, request)
	var named []model.Workload
	for _, target := range request.Targets {
		t, name, err := s.find(ctx, target)
		if err != nil {
			return nil, err
		}
		named = append(named, model.Workload{Kind: t.Kind, Name: name})
		query.Also = append(query.Also, schema.GroupKind{Group: t.Group, Kind: t.Kind})
	}

	snapshot := s.Client.Snapshot(ctx, query)
	for _, unseen := range snapshot.Unseen {
		if request.canDoWithout(&unseen) {
			passedOver = append(passedOver, unseen.Err)
		} else {
			in.Errors = append(in.Errors, unseen.Err)
		}
	}
	in.Add(snapshot.Files...)
	in.Namespace = s.Namespace
	in.Keep = func(pod *model.Pod) bool {
		if !pod.Live {
			return true
		}
		return request.Selector.Matches(labels.Set(pod.PodLabels)) && (named == nil || isUnder(pod, named))
	}
	return passedOver, nil
}

func (s *Source) query(in *pipeline.Input, request Request) cluster.Query {
	query := cluster.Query{Namespace: s.Namespace}
	query.Wants = func(group, kind string) bool {
		return !request.OnlyPods && request.Profiles.Has(group, kind)
	}
	if !in.VisitAll {
		query.PodSelector = request.Selector.String()
	}
	if request.Services {
		query.Also = append(query.Also, schema.GroupKind{Kind: "Service"})
	}
	if request.Namespaces {
		query.Also = append(query.Also, schema.GroupKind{Kind: "Namespace"})
	}
	if request.CRDs {
		for _, crd := range documents.Among(in.Readings()).CRDs() {
			query.CRDs = append(query.CRDs, crd.Name)
		}
	}
	return query
}

// canDoWithout is true for what few users may read.
func (n *Needs) canDoWithout(unseen *cluster.Unseen) bool {
	return unseen.Kind == "Namespace" || (unseen.Kind == "CustomResourceDefinition" && !n.CRDs) || (unseen.IsCustom() && n.OnlyPods)
}

// isUnder reports whether a pod spec is that of one of some objects, or of something that they own. Those have no namespace.
func isUnder(pod *model.Pod, named []model.Workload) bool {
	isNamed := func(w model.Workload) bool { return slices.Contains(named, model.Workload{Kind: w.Kind, Name: w.Name}) }
	isNamedOwner := func(owner model.Ref) bool { return isNamed(owner.Workload) }
	return isNamed(pod.Object) || isNamed(pod.Workload) || slices.ContainsFunc(pod.Owners, isNamedOwner)
}

// find checks that a TYPE/NAME is there.
func (s *Source) find(ctx context.Context, target string) (cluster.Type, string, error) {
	typeName, name, _ := strings.Cut(target, "/")
	t, err := s.Client.TypeNamed(typeName)
	if err != nil {
		return t, "", fmt.Errorf("%s is neither a file nor an object: %w", target, err)
	}
	if name == "" || name[0] == '.' {
		return t, "", fmt.Errorf("%s names no object", target)
	}
	if s.Namespace == "" && t.Namespaced {
		return t, "", fmt.Errorf("%s needs one namespace, not -A", target)
	}
	_, err = cluster.Body(ctx, s.Client.Request(http.MethodGet, t.Path(s.Namespace, name)))
	return t, name, err
}
