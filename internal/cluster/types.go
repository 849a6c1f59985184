package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	discoveryv2 "k8s.io/api/apidiscovery/v2"
)

// Type is a kind of object that the cluster serves.
type Type struct {
	Group, Version, Kind, Plural string
	Namespaced                   bool
	shortNames                   []string
}

// Types that every cluster has.
var (
	Pods   = Type{Version: "v1", Kind: "Pod", Plural: "pods", Namespaced: true}
	Events = Type{Version: "v1", Kind: "Event", Plural: "events", Namespaced: true}
)

// APIVersion returns the group and the version.
func (t Type) APIVersion() string { return path.Join(t.Group, t.Version) }

func (t Type) String() string { return strings.TrimSuffix(t.Plural+"."+t.Group, ".") }

// Path returns the URL path of the objects in a namespace, or in all if that is empty, or of the one named.
func (t Type) Path(namespace string, name ...string) string {
	parts := []string{"/apis", t.Group, t.Version}
	if t.Group == "" {
		parts[0] = "/api"
	}
	if t.Namespaced && namespace != "" {
		parts = append(parts, "namespaces", namespace)
	}
	return path.Join(slices.Concat(parts, []string{t.Plural}, name)...)
}

// discover notes each type in its preferred version, in two requests.
func (c *Client) discover(ctx context.Context) error {
	const aggregated = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json"
	for _, root := range []string{"/api", "/apis"} {
		request := c.Request(http.MethodGet, root).SetHeader("Accept", aggregated)
		list, err := Decode[discoveryv2.APIGroupDiscoveryList](ctx, request)
		if err != nil {
			return err
		}
		if list.Kind != "APIGroupDiscoveryList" {
			return errors.New("it is not a Kubernetes API server of version 1.30 or later")
		}
		for _, group := range list.Items {
			for _, version := range group.Versions {
				c.noteTypes(group.Name, version)
			}
		}
	}
	return nil
}

// noteTypes adds the types that can be listed, unless an earlier version of the group has them.
func (c *Client) noteTypes(group string, version discoveryv2.APIVersionDiscovery) {
	for _, resource := range version.Resources {
		if resource.ResponseKind == nil || !slices.Contains(resource.Verbs, "list") {
			continue
		}
		if _, known := c.Type(group, resource.ResponseKind.Kind); known {
			continue
		}
		c.types = append(c.types, Type{
			Group:      group,
			Version:    version.Version,
			Kind:       resource.ResponseKind.Kind,
			Plural:     resource.Resource,
			Namespaced: resource.Scope == discoveryv2.ScopeNamespace,
			shortNames: resource.ShortNames,
		})
	}
}

// Type returns the type of a kind, if the cluster has it.
func (c *Client) Type(group, kind string) (Type, bool) {
	if i := slices.IndexFunc(c.types, func(t Type) bool { return t.Kind == kind && t.Group == group }); i >= 0 {
		return c.types[i], true
	}
	return Type{}, false
}

// TypeNamed takes a name as kubectl does: "deploy", "Deployment" or "clusters.postgresql.cnpg.io".
func (c *Client) TypeNamed(text string) (Type, error) {
	name, group, qualified := strings.Cut(strings.ToLower(text), ".")
	for _, t := range c.types {
		if (name == t.Plural || name == strings.ToLower(t.Kind) || slices.Contains(t.shortNames, name)) &&
			(!qualified || group == t.Group || group == t.Version+"."+t.Group) {
			return t, nil
		}
	}
	return Type{}, fmt.Errorf("the cluster has no type %q", text)
}
