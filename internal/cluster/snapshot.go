package cluster

import (
	"bytes"
	"context"
	"maps"
	"net/http"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// FileName stands for the cluster where a report names a file.
const FileName = "<cluster>"

// Query says what a snapshot is to hold, beside the workloads, their pods and their owners.
type Query struct {
	// Namespace is empty for all.
	Namespace string
	// PodSelector is a label selector.
	PodSelector string
	// Wants tells the custom types to list even if no pod has one for an owner.
	Wants func(group, kind string) bool
	// Also names other types to list.
	Also []schema.GroupKind
	// CRDs names CustomResourceDefinitions to get, beside those of the custom types that have objects.
	CRDs []string
}

// Snapshot is a cluster's objects, as files of JSON values, which are read as any others are.
type Snapshot struct {
	Files []*source.File
	// Unseen has an error for each thing that could not be read.
	Unseen []Unseen
}

// Unseen is something that the cluster would not show.
type Unseen struct {
	model.Ref
	Err error
}

// Snapshot only reads. It lists each type in pages, and makes no request for a single pod.
func (c *Client) Snapshot(ctx context.Context, q Query) *Snapshot {
	s := snapshotter{Client: c, query: q, results: map[string]*listing{}}
	for _, kind := range kinds.BuiltIn() {
		if !kind.Rare {
			s.start(ctx, schema.GroupKind{Group: kind.Group, Kind: kind.Name})
		}
	}
	for _, kind := range q.Also {
		s.start(ctx, kind)
	}
	for _, t := range c.types {
		if q.Wants != nil && q.Wants(t.Group, t.Kind) {
			s.start(ctx, schema.GroupKind{Group: t.Group, Kind: t.Kind})
		}
	}
	for _, name := range q.CRDs {
		s.startCRD(ctx, name)
	}
	s.running.Wait()

	snapshot := &Snapshot{}
	for _, name := range slices.Sorted(maps.Keys(s.results)) {
		result := s.results[name]
		snapshot.Files = append(snapshot.Files, result.files...)
		if result.err != nil {
			err := source.Errorf(source.Position{File: FileName}, "could not see %s: %v", name, result.err)
			snapshot.Unseen = append(snapshot.Unseen, Unseen{Ref: result.kind, Err: err})
		}
	}
	return snapshot
}

type snapshotter struct {
	*Client
	query   Query
	running sync.WaitGroup

	mutex   sync.Mutex
	results map[string]*listing
}

type listing struct {
	kind  model.Ref
	files []*source.File
	err   error
}

// fetch runs work once for each name, beside the others.
func (s *snapshotter) fetch(name string, t Type, work func(*listing) error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.results[name] == nil {
		result := &listing{kind: model.Ref{Workload: model.Workload{Kind: t.Kind}, APIVersion: t.APIVersion()}}
		s.results[name] = result
		s.running.Go(func() { result.err = work(result) })
	}
}

func (s *snapshotter) start(ctx context.Context, kind schema.GroupKind) {
	if t, served := s.Type(kind.Group, kind.Kind); served {
		s.fetch(t.String(), t, func(result *listing) error { return s.list(ctx, t, result) })
	}
}

func (s *snapshotter) startCRD(ctx context.Context, name string) {
	s.fetch("the CRD "+name, Type{Kind: "CustomResourceDefinition"}, func(result *listing) error {
		body, err := Body(ctx, s.Request(http.MethodGet, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/"+name))
		if apierrors.IsNotFound(err) {
			return nil // an aggregated API has none
		}
		if err != nil {
			return err
		}
		result.files = []*source.File{liveFile(body)}
		return nil
	})
}

func liveFile(text []byte) *source.File {
	return &source.File{Name: FileName, Text: text, Live: true}
}

// item is what is kept of an object. Its managedFields are half its size, and are left out.
type item struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name        string         `json:"name"`
		Namespace   string         `json:"namespace,omitempty"`
		UID         string         `json:"uid,omitempty"`
		Created     string         `json:"creationTimestamp,omitempty"`
		Deleted     string         `json:"deletionTimestamp,omitempty"`
		Labels      jsontext.Value `json:"labels,omitempty"`
		Annotations jsontext.Value `json:"annotations,omitempty"`
		Owners      []struct {
			APIVersion string `json:"apiVersion"`
			Kind       string `json:"kind"`
			Name       string `json:"name"`
			Controller bool   `json:"controller,omitzero"`
		} `json:"ownerReferences,omitempty"`
	} `json:"metadata"`
	Spec jsontext.Value `json:"spec,omitempty"`
}

type podItem struct {
	item
	Status model.Status `json:"status,omitzero"`
}

// saysNothing is true for a condition that no command needs.
func saysNothing(c model.Condition) bool {
	return c.Type != corev1.ContainersReady && c.Status == corev1.ConditionTrue
}

// list reads the objects of one type into result.
func (s *snapshotter) list(ctx context.Context, t Type, result *listing) (err error) {
	followed := map[schema.GroupKind]bool{}
	podsToFile := func(objects []podItem) (*source.File, error) {
		var out bytes.Buffer
		for i := range objects {
			object := &objects[i]
			object.APIVersion = t.APIVersion()
			object.Kind = t.Kind
			object.Status.Conditions = slices.DeleteFunc(object.Status.Conditions, saysNothing)
			s.follow(ctx, t, &object.item, followed)
			if err := json.MarshalWrite(&out, object); err != nil {
				return nil, err
			}
			out.WriteByte('\n')
		}
		return liveFile(out.Bytes()), nil
	}
	toFile := func(items []item) (*source.File, error) {
		objects := make([]podItem, len(items))
		for i := range items {
			objects[i].item = items[i]
		}
		return podsToFile(objects)
	}
	path := t.Path(s.query.Namespace)
	switch {
	case t.Kind == "Pod":
		result.files, err = Pages(ctx, s.Client, Listing{Path: path, Labels: s.query.PodSelector}, podsToFile)
	case t.Kind == "Namespace" && s.query.Namespace != "":
		// A tenant may get its own namespace, and may not list them all.
		own, err := Decode[item](ctx, s.Request(http.MethodGet, t.Path("", s.query.Namespace)))
		if apierrors.IsNotFound(err) {
			return nil
		}
		if err != nil {
			return err
		}
		file, err := toFile([]item{*own})
		result.files = []*source.File{file}
		return err
	default:
		result.files, err = Pages(ctx, s.Client, Listing{Path: path}, toFile)
	}
	return err
}

// follow starts to read what an object leads to: the types of its owners, and its own CRD.
// followed holds the owners' types that have been started already.
func (s *snapshotter) follow(ctx context.Context, t Type, object *item, followed map[schema.GroupKind]bool) {
	for _, owner := range object.Metadata.Owners {
		kind := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()
		if !followed[kind] && kind.Kind != "Node" && kind.Kind != "Secret" {
			followed[kind] = true
			s.start(ctx, kind)
		}
	}
	if len(object.Spec) > 0 && (model.Ref{APIVersion: object.APIVersion}).IsCustom() {
		s.startCRD(ctx, t.String())
	}
}
