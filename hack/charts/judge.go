package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// fields maps the path of each scalar, and of each empty collection, to its value. A null counts as absent.
type fields map[string]string

func (r rendering) fields() fields {
	all := fields{}
	for _, o := range r {
		all.add(o.id+" ", o.content)
		if o.hasDuplicateKey {
			all[o.id+" has a duplicate key"] = "true"
		}
	}
	return all
}

func (f fields) add(path string, value any) {
	switch value := value.(type) {
	case nil:
	case mapping:
		if len(value) == 0 {
			f[path] = "{}"
		}
		for key, child := range value {
			f.add(path+"."+key, child)
		}
	case []any:
		if len(value) == 0 {
			f[path] = "[]"
		}
		for i, child := range value {
			f.add(fmt.Sprintf("%s[%d]", path, i), child)
		}
	default:
		f[path] = fmt.Sprintf("%#v", value)
	}
}

// differingPaths returns them in order.
func differingPaths(a, b fields) []string {
	both := maps.Clone(a)
	maps.Copy(both, b)
	maps.DeleteFunc(both, func(path, _ string) bool { return a[path] == b[path] })
	return slices.Sorted(maps.Keys(both))
}

// find returns this rendering's own instance of a container of another rendering.
func (r rendering) find(other container) (c container, found bool) {
	for _, c := range r.containers() {
		if c.objectID == other.objectID && c.name == other.name {
			return c, true
		}
	}
	return container{}, false
}

// fieldsWith returns the fields that the rendering would have if one of its containers had another probe.
func (r rendering) fieldsWith(c container, kind probeKind, probe mapping) fields {
	written := c.content[kind.field()]
	defer func() { c.content[kind.field()] = written }()
	c.content[kind.field()] = probe
	return r.fields()
}

// judge compares what Helm renders after an edit with what it rendered before. It is for one goroutine.
type judge struct {
	before rendering
	// renderAgain renders the chart with its defaults.
	renderAgain func() (rendering, error)
	// random holds the paths that have differed between two renderings with the same values.
	random map[string]bool
}

func newJudge(render func() (rendering, error)) (*judge, error) {
	before, err := render()
	return &judge{before: before, renderAgain: render, random: map[string]bool{}}, err
}

// fault says what is wrong with an edit. It is "" if the probe has the intended effective values, and nothing else has changed.
func (j *judge) fault(e edit, after rendering) (string, error) {
	original, wasThere := j.before.find(e.container)
	if !wasThere {
		return "", errors.New("the container is not in every rendering with the default values")
	}
	edited, isThere := after.find(e.container)
	if !isThere {
		return "the container is gone", nil
	}
	want := j.before.fieldsWith(original, e.probe, e.want)
	got := after.fieldsWith(edited, e.probe, edited.probe(e.probe))
	paths := differingPaths(want, got)

	// A field that holds the time, or one of few random choices, may be the same twice. So the judge looks again before it blames the edit.
	const looks = 5
	for look := 0; ; look++ {
		paths = slices.DeleteFunc(paths, func(path string) bool { return j.random[path] })
		if len(paths) == 0 || look == looks {
			return describe(paths, want, got), nil
		}
		if err := j.learnRandom(); err != nil {
			return "", err
		}
	}
}

func (j *judge) learnRandom() error {
	again, err := j.renderAgain()
	if err != nil {
		return err
	}
	for _, path := range differingPaths(j.before.fields(), again.fields()) {
		j.random[path] = true
	}
	return nil
}

func describe(paths []string, want, got fields) string {
	const shown = 4
	var parts []string
	for _, path := range paths[:min(len(paths), shown)] {
		actual, intended := cmp.Or(got[path], "absent"), cmp.Or(want[path], "absent")
		parts = append(parts, fmt.Sprintf("%s is %.60s, and should be %.60s", path, actual, intended))
	}
	if len(paths) > shown {
		parts = append(parts, fmt.Sprintf("and %d more", len(paths)-shown))
	}
	return strings.Join(parts, "; ")
}
