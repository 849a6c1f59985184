// Package operators lists operator profiles, and drafts new ones.
package operators

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/go-json-experiment/json"

	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/support/term"
)

// Takes is what an operator's resource can change of a probe.
type Takes string

// From the least to the most.
const (
	TakesNothing  Takes = "nothing"
	TakesTimings  Takes = "timings"
	TakesHandlers Takes = "timings and handlers"
)

// Operator is one profile in short.
type Operator struct {
	Name string `json:"name"`
	// Takes is the most that any of its kinds takes.
	Takes          Takes  `json:"takes"`
	Care           string `json:"care,omitempty"`
	profile.Source `json:",inline"`
	BuiltIn        bool   `json:"builtIn"`
	Kinds          []Kind `json:"kinds"`
}

// Kind is one of an operator's resources.
type Kind struct {
	Kind     string               `json:"kind"`
	Group    string               `json:"group"`
	Takes    Takes                `json:"takes"`
	Verified profile.Verification `json:"verified,omitempty"`
}

// Listing has the user's profiles first.
type Listing []Operator

// List sums up every profile.
func List(catalog *profile.Catalog) (listing Listing) {
	for _, p := range catalog.All() {
		o := Operator{Name: p.Name, Takes: TakesNothing, Care: p.Care, Source: p.Source, BuiltIn: !slices.Contains(catalog.Given, p)}
		for _, resource := range p.Resources() {
			if catalog.Profile(resource.Group, resource.Kind) != p {
				continue // a file of the user's has taken its place
			}
			kind := Kind{Kind: resource.Kind, Group: resource.Group, Takes: takenBy(resource), Verified: resource.Verified}
			o.Kinds = append(o.Kinds, kind)
			o.Takes = most(o.Takes, kind.Takes)
		}
		if o.Kinds != nil {
			listing = append(listing, o)
		}
	}
	return listing
}

func most(a, b Takes) Takes {
	order := []Takes{TakesNothing, TakesTimings, TakesHandlers}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}

// takenBy goes by a resource that sets nothing.
func takenBy(resource *profile.Resource) Takes {
	takes := TakesNothing
	for _, template := range resource.Workloads {
		for _, c := range template.Fill(template.Scope(nil, nil, nil)).Containers {
			for _, p := range c.Places {
				switch {
				case !p.IsWritable():
				case p.ChangesHandlers() && (p.HandlerTypes == nil || p.Mode() != profile.HandlerStacks):
					takes = TakesHandlers
				default:
					takes = most(takes, TakesTimings)
				}
			}
		}
	}
	return takes
}

// KindNames returns each name once, with a mark on those that were only read although their operator was run.
func (o *Operator) KindNames() (names []string) {
	for i, kind := range o.Kinds {
		switch {
		case slices.ContainsFunc(o.Kinds[:i], func(earlier Kind) bool { return earlier.Kind == kind.Kind }):
		case kind.Verified != o.Verified:
			names = append(names, kind.Kind+" ("+strings.ToLower(string(kind.Verified))+")")
		default:
			names = append(names, kind.Kind)
		}
	}
	return names
}

// Verification says how the profile was checked, as in "run at 06cda8e8e1".
func (o *Operator) Verification() string {
	how := cmp.Or(strings.ToLower(string(o.Verified)), "not said")
	if o.Commit == "" {
		return how
	}
	return how + " at " + o.Commit
}

// Text writes a table.
func (l Listing) Text(w io.Writer) error {
	const kindsWidth = 44
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "OPERATOR\tTAKES\tVERIFIED\tKINDS")
	for i := range l {
		o := &l[i]
		start := fmt.Sprintf("%s\t%s\t%s\t", term.Safe(o.Name), o.Takes, term.Safe(o.Verification()))
		for _, line := range term.Wrap(term.Safe(strings.Join(o.KindNames(), ", ")), kindsWidth) {
			fmt.Fprintln(table, start+line)
			start = "\t\t\t"
		}
	}
	return table.Flush()
}

// JSON writes one object.
func (l Listing) JSON(w io.Writer) error {
	text, err := json.Marshal(map[string]Listing{"profiles": l})
	if err != nil {
		return err
	}
	_, err = w.Write(append(text, '\n'))
	return err
}
