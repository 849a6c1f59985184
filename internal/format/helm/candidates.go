package helm

import (
	"slices"
	"strconv"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/probesmith/probesmith/internal/format/assembled"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// eachValue visits the values, but for the copies of the global ones that subcharts have.
func (r *rendering) eachValue(visit func(key document.Path, value any)) {
	walkValues(r.values, make(document.Path, 0, 16), func(key document.Path, value any) bool {
		if last := key[len(key)-1]; len(key) > 1 && last.Key == globalKey && r.isChartKey(key[:len(key)-1]) {
			return false
		}
		visit(key, value)
		return true
	})
}

// inProbes returns the text of each scalar in a probe, and of each list as JSON. With onlyUntraced, it leaves out those with a known value.
func (t *tracer) inProbes(onlyUntraced bool) map[string]bool {
	texts := map[string]bool{}
	for _, o := range t.printed() {
		o.Walk(func(path document.Path, at document.Place) bool {
			f := assembled.Field{Object: o, Path: path}
			kind := document.TypeOf(at.Value)
			if _, _, inProbe := f.Stanza(); !inProbe || kind == document.Map || (onlyUntraced && t.known(f) != nil) {
				return true
			}
			if kind == document.List {
				texts[document.JSON(at.Value)] = true
				return path[len(path)-1].Key != string(engine.FieldCommand)
			}
			texts[strings.ToLower(document.Text(at.Value))] = true
			return true
		})
	}
	return texts
}

// matching returns the candidate that a value is, if it reads as something in a probe.
func matching(key document.Path, value any, inProbes map[string]bool) (candidate, bool) {
	c := candidate{key: key, form: asText}
	text := strings.ToLower(textOf(value))
	if _, err := strconv.Atoi(text); err == nil {
		c.form = asNumber
	}
	if list, isList := value.([]any); isList && len(list) > 0 && textOf(list[0]) != "" {
		c.form = asList
		text = document.JSON(nodeOf(list))
	}
	if text == "" || !inProbes[text] || key[len(key)-1].InList {
		return candidate{}, false
	}
	c.key = slices.Clone(key)
	return c, true
}

// likely returns the tables and the strings that have a probe's shape, and the matching values that are named after a probe or lie in one.
func (t *tracer) likely() (candidates []candidate) {
	inProbes := t.inProbes(false)
	var inShape document.Path
	t.eachValue(func(key document.Path, value any) {
		if form, hasShape := shapeOf(value); hasShape {
			inShape = slices.Clone(key)
			candidates = append(candidates, candidate{key: inShape, form: form})
			return
		}
		if !mentionsProbe(key) && (inShape == nil || !key.StartsWith(inShape)) {
			return
		}
		if c, matches := matching(key, value, inProbes); matches {
			candidates = append(candidates, c)
		} else if _, isNumber := value.(float64); isNumber && !key[len(key)-1].InList {
			candidates = append(candidates, candidate{key: slices.Clone(key), form: asNumber}) // the template may add to it
		}
	})
	return candidates
}

// shapeOf reports whether a value has a key that only a probe has.
func shapeOf(value any) (form, bool) {
	switch value := value.(type) {
	case values:
		for name := range value {
			if isProbeKey(name) && name != string(engine.FieldGracePeriod) {
				return asTree, true
			}
		}
	case string:
		for line := range strings.Lines(value) {
			if name, _, isKey := strings.Cut(line, ":"); isKey && isProbeKey(name) {
				return asYAML, true
			}
		}
	}
	return 0, false
}

// unlikely returns every other value that reads as a field which has no value yet.
func (t *tracer) unlikely() (candidates []candidate) {
	untraced := t.inProbes(true)
	t.eachValue(func(key document.Path, value any) {
		if c, matches := matching(key, value, untraced); matches && !t.tried[key.String()] {
			candidates = append(candidates, c)
		}
	})
	return candidates
}

// unset returns the keys that templates look up for a field, and that have no value.
func (t *tracer) unset() (candidates []candidate) {
	var tables []document.Path
	t.eachValue(func(key document.Path, value any) {
		_, isTable := value.(values)
		if _, namesKind := clue.KindIn(key[len(key)-1].Key); isTable && namesKind && !isEmpty(value) {
			tables = append(tables, slices.Clone(key))
		}
	})
	add := func(key document.Path, f engine.Field) {
		// An empty list is no unset field, and a telltale in its place would break the manifests.
		value := valueAt(t.values, key)
		if _, isList := value.([]any); isList || !isEmpty(value) || t.tried[key.String()] {
			return
		}
		t.tried[key.String()] = true
		c := candidate{key: key, form: asText}
		if f.IsNumber() || f == engine.FieldPort {
			c.form = asNumber
		}
		candidates = append(candidates, c)
	}
	for _, u := range t.templateUses() {
		f := u.field()
		switch {
		case f == "", !f.IsNumber() && !mentionsProbe(u.key):
		case u.isRooted:
			add(u.key, f)
		case u.key[len(u.key)-1].Key == string(f):
			// The template was handed some table. It is likely one that is named after a probe.
			for _, table := range tables {
				add(slices.Concat(table, u.key[max(len(u.key)-2, 0):]), f)
			}
		}
	}
	return withoutPrefixes(candidates)
}

// withoutPrefixes drops a candidate that must be a table, since another lies in it.
func withoutPrefixes(candidates []candidate) []candidate {
	return slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool {
		isBelow := func(other candidate) bool { return len(other.key) > len(c.key) && other.key.StartsWith(c.key) }
		return slices.ContainsFunc(candidates, isBelow)
	})
}

// slots returns the keys with no value that may come out as a field, or as something above it: a whole probe, as a rule.
func (r *rendering) slots(f assembled.Field) (found []setting) {
	var candidates []candidate
	add := func(key document.Path) {
		isNew := !slices.ContainsFunc(candidates, func(c candidate) bool { return slices.Equal(c.key, key) })
		if isNew && isEmpty(valueAt(r.values, key)) && !isScalarField(key[len(key)-1].Key) && mayBeFor(key, f) {
			candidates = append(candidates, candidate{key: slices.Clone(key), form: asTree})
		}
	}
	r.eachValue(func(key document.Path, _ any) {
		if mentionsProbe(key) || key[len(key)-1].Key == f.Path[len(f.Path)-1].Key {
			add(key)
		}
	})
	for _, u := range r.templateUses() {
		if u.isRooted && (strings.HasSuffix(u.near, "Probe") || mentionsProbe(u.key)) {
			add(u.key)
		}
	}
	// One slot may hide another, and a table may be a switch for what is beside it. So each is tried alone.
	for _, c := range candidates {
		for _, form := range []form{asTree, asYAML} {
			t := &tracer{rendering: r, links: map[assembled.Address][]candidate{}, tried: map[string]bool{}, rendersLeft: 1}
			t.try([]candidate{{key: c.key, form: form}})
			if settings := t.known(f); settings != nil {
				found = append(found, settings[0])
				break
			}
			if valueAt(r.values, c.key) != "" {
				break
			}
		}
	}
	return found
}

// mayBeFor is false for a key that is named after another probe than the one that a field is in.
func mayBeFor(key document.Path, f assembled.Field) bool {
	_, wanted, inProbe := f.Stanza()
	for _, step := range slices.Backward(key) {
		if k, namesKind := clue.KindIn(step.Key); namesKind && inProbe {
			return k == wanted
		}
	}
	return true
}

// switches returns an assignment for each truth value that, turned over, changes a field.
func (r *rendering) switches(f assembled.Field) (found []Assignment) {
	var keys []document.Path
	add := func(key document.Path) {
		if mayBeFor(key, f) && !slices.ContainsFunc(keys, func(seen document.Path) bool { return slices.Equal(seen, key) }) {
			keys = append(keys, slices.Clone(key))
		}
	}
	r.eachValue(func(key document.Path, value any) {
		if _, isSwitch := value.(bool); isSwitch && mentionsProbe(key) {
			add(key)
		}
	})
	for _, u := range r.templateUses() {
		value := valueAt(r.values, u.key)
		if _, isSwitch := value.(bool); u.isRooted && strings.HasSuffix(u.near, "Probe") && (isSwitch || value == nil) {
			add(u.key)
		}
	}
	for _, key := range keys {
		isOn := valueAt(r.values, key) == true
		changed := copyValues(r.values)
		r.set(changed, key, !isOn)
		objects, _ := r.experiment(changed, false)
		other, isThere := f.In(objects)
		isProbeOrNone := isThere && (other.Value() == nil || document.TypeOf(other.Value()) == document.Map)
		if isProbeOrNone && !f.Alike(other.Value(), r.valueOf(f)) {
			found = append(found, Assignment{Key: key, Value: nodeOf(!isOn)})
		}
	}
	return found
}

// isChartKey reports whether a key holds the values of a subchart.
func (r *rendering) isChartKey(key document.Path) (found bool) {
	eachChart(r.session.chart, nil, func(_ *chart.Chart, chartKey document.Path) { found = found || slices.Equal(chartKey, key) })
	return found
}
