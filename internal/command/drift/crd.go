package drift

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// CRDs compares the probe fields of each CRD from a file with those of the cluster's.
func CRDs(crds []*operator.CRD) (findings []model.Finding) {
	for _, file := range crds {
		i := slices.IndexFunc(crds, func(other *operator.CRD) bool { return other.Live && other.Name == file.Name })
		if file.Live || i < 0 {
			continue
		}
		installed := crds[i]
		add := func(place *operator.Place, field engine.Field, at source.Position, what string, expected, actual model.Quantity) {
			f := finding(&installedCRDDiffers, fmt.Sprintf("%s is %s in this file, and %s in the cluster", what, expected, actual), expected, actual)
			f.Position, f.Field = cmp.Or(at, file.Position), string(field)
			f.Workload = model.Workload{Kind: "CustomResourceDefinition", Name: file.Name}
			if len(place.Kinds) == 1 {
				f.Probe = place.Kinds[0].String()
			}
			findings = append(findings, f)
		}
		for j := range installed.Places {
			if place := &installed.Places[j]; file.PlaceAt(place.Version, place.Path) == nil {
				add(place, "", file.Position, place.Version+" "+place.Path, presence(false), presence(true))
			}
		}
		for j := range file.Places {
			place := &file.Places[j]
			other, name := installed.PlaceAt(place.Version, place.Path), place.Version+" "+place.Path
			if other == nil {
				add(place, "", file.Position, name, presence(true), presence(false))
				continue
			}
			if place.HasHandler != other.HasHandler {
				add(place, engine.FieldHandler, file.Position, "the handler of "+name, presence(place.HasHandler), presence(other.HasHandler))
			}
			for _, f := range engine.NumberFields() {
				ours, inFile := place.Numbers[f]
				theirs, inCluster := other.Numbers[f]
				if inFile != inCluster {
					add(place, f, ours.Position, name+"."+string(f), presence(inFile), presence(inCluster))
					continue
				}
				compare := func(what string, a, b *int64) {
					if quantity(a) != quantity(b) {
						add(place, f, ours.Position, fmt.Sprintf("the %s of %s.%s", what, name, f), quantity(a), quantity(b))
					}
				}
				compare("default", ours.Default, theirs.Default)
				compare("minimum", ours.Minimum, theirs.Minimum)
				compare("maximum", ours.Maximum, theirs.Maximum)
				compare("described default", ours.Described, theirs.Described)
			}
		}
	}
	return findings
}

func presence(present bool) model.Quantity {
	if present {
		return model.Words("present")
	}
	return model.Quantity{}
}

func quantity(value *int64) model.Quantity {
	if value == nil {
		return model.Quantity{}
	}
	return model.Number(*value)
}
