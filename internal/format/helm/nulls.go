package helm

import (
	"errors"
	"slices"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/probesmith/probesmith/internal/syntax/document"
)

// A null in a chart's values.yaml takes out a default of its dependency. Helm 4.2 and later drop that null, unless the given
// values have the dependency's key. probesmith reads it as its author means it, and writes none that some Helm would drop.

// keepNulls adds to the given values the key of each dependency that needs it, and returns the keys of the nulls that this keeps.
func keepNulls(settled *chart.Chart, given values) (kept []string) {
	var dependencies []document.Path
	eachChart(settled, nil, func(c *chart.Chart, key document.Path) {
		for _, sub := range c.Dependencies() {
			if !hasRoomFor(given, key.Key(sub.Name())) {
				continue
			}
			for _, null := range nullsOver(c.Values[sub.Name()], sub.Values) {
				kept = append(kept, slices.Concat(key.Key(sub.Name()), null).String())
				dependencies = append(dependencies, key.Key(sub.Name()))
			}
		}
	})
	for _, key := range dependencies {
		if valueAt(given, key) == nil {
			setValue(given, key, values{})
		}
	}
	return kept
}

// hasRoomFor reports whether a key is absent, and nothing but tables is on the way to it.
func hasRoomFor(all values, key document.Path) bool {
	value, isThere := all[key[0].Key]
	table, isTable := value.(values)
	return !isThere || (isTable && len(key) > 1 && hasRoomFor(table, key[1:]))
}

// nullsOver returns the keys that are null above and have a value beneath.
func nullsOver(above any, beneath values) (keys []document.Path) {
	walkValues(above, nil, func(key document.Path, value any) bool {
		if value == nil && valueAt(beneath, key) != nil {
			keys = append(keys, slices.Clone(key))
		}
		_, isTable := value.(values)
		return isTable
	})
	return keys
}

var errNullIsDropped = errors.New("it needs a null for a dependency, which Helm 4.2 takes only from a values file that is given with -f")

// checkNulls refuses an edit that rests on a null which not every Helm keeps.
func (r *rendering) checkNulls() error {
	isNew := func(key string) bool { return !slices.Contains(r.base.keptNulls, key) }
	if r.base != nil && slices.ContainsFunc(r.keptNulls, isNew) {
		return errNullIsDropped
	}
	return nil
}

// noteKeptNulls tells where the probes depend on Helm's version.
func (r *Release) noteKeptNulls() {
	for _, key := range r.base.keptNulls {
		if !mentionsProbe(document.ParsePath(key)) {
			continue
		}
		note := "the chart sets " + key + " to null, which Helm 4.2 and later ignore unless your values set something in that dependency"
		for _, pod := range r.manifests.Unit.Pods {
			pod.Notes = append(pod.Notes, note)
		}
	}
}
