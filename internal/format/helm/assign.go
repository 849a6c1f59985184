package helm

import (
	"errors"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format/assembled"
	"github.com/probesmith/probesmith/internal/platform/kubernetes"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// difference is one field in which a probe is not yet what it should be. wanted is nil if it is to go.
type difference struct {
	field  assembled.Field
	wanted *node
}

// differences goes into maps that both have, and takes anything else whole.
func differences(f assembled.Field, have, wanted *node) (all []difference) {
	if document.TypeOf(have) == document.Map && document.TypeOf(wanted) == document.Map {
		for _, key := range assembled.Keys(have, wanted) {
			all = append(all, differences(f.Below(document.Path{}.Key(key)), document.Get(have, key), document.Get(wanted, key))...)
		}
		return all
	}
	switch {
	case document.TypeOf(wanted) == document.Null && document.TypeOf(have) == document.Null:
		return nil
	case document.TypeOf(wanted) == document.Null:
		return []difference{{field: f}}
	case have != nil && document.Equal(have, wanted):
		return nil
	}
	return []difference{{field: f, wanted: document.Plain(wanted)}}
}

// towards returns the assignments that the known values offer for a change, and the first field that no value sets.
// Only a render tells whether they make the change.
func (r *rendering) towards(change *assembled.Change) (assignments []Assignment, unset *assembled.Field) {
	inStrings := map[string][]Assignment{}
	var stringKeys []document.Path
	for _, d := range differences(change.Field, r.valueOf(change.Field), change.After) {
		found := r.trace().settingOf(d.field)
		fallback, hasDefault := defaultOf(d.field)
		isDefaultAlready := hasDefault && d.wanted == nil && document.Equal(r.valueOf(d.field), fallback)
		switch {
		case isDefaultAlready && change.Before == nil: // a new probe may spell out a default
		case found == nil:
			if unset == nil && !isDefaultAlready {
				unset = &d.field
			}
		case found.form == asYAML && len(found.rest) > 0:
			if inStrings[found.key.String()] == nil {
				stringKeys = append(stringKeys, found.key)
			}
			inStrings[found.key.String()] = append(inStrings[found.key.String()], Assignment{Key: found.rest, Value: d.wanted})
		case d.wanted == nil && hasDefault && !r.comesFromTable(d.field):
			assignments = append(assignments, found.assignment(fallback)) // the template prints the key whatever its value
		default:
			assignments = append(assignments, found.assignment(d.wanted))
		}
	}
	for _, key := range stringKeys {
		text, _ := valueAt(r.values, key).(string)
		if edited, err := editYAMLString(text, inStrings[key.String()]); err == nil {
			assignments = append(assignments, Assignment{Key: key, Value: document.NewBlock(edited)})
		}
	}
	return assignments, unset
}

// assignment gives the field a value, or with nil takes it out.
func (s *setting) assignment(value *node) Assignment {
	if number, isNumber := document.Int(value); isNumber && s.added != 0 {
		value = document.NewInt(number - int64(s.added))
	}
	if s.form != asYAML || value == nil {
		return Assignment{Key: slices.Concat(s.key, s.rest), Value: value}
	}
	text := document.YAML(value)
	if len(s.rest) > 0 {
		text, _ = editYAMLString("", []Assignment{{Key: s.rest, Value: value}})
	}
	return Assignment{Key: s.key, Value: document.NewBlock(text)}
}

func (r *rendering) comesFromTable(f assembled.Field) bool {
	return slices.ContainsFunc(r.trace().known(f), func(s setting) bool { return s.isWhole() })
}

// defaultOf returns Kubernetes' default for a timing or the scheme of a workload's probe.
func defaultOf(f assembled.Field) (*node, bool) {
	stanza, k, inProbe := f.Stanza()
	if !inProbe {
		return nil, false
	}
	if _, isWorkloads := stanza.WorkloadsProbe(); !isWorkloads {
		return nil, false
	}
	switch field := engine.Field(f.Path[len(f.Path)-1].Key); {
	case field == engine.FieldScheme:
		return document.NewString("HTTP"), true
	case field.IsNumber() && field != engine.FieldGracePeriod:
		return document.NewInt(kubernetes.Platform{}.Table().Defaults.Setting(k, field).Default), true
	}
	return nil, false
}

// analogies returns, for a probe that is absent, values that are like those of another probe of its container.
func (r *rendering) analogies(change *assembled.Change) (all [][]Assignment) {
	wanted, isProbe := change.WorkloadsProbe()
	if !isProbe || change.After == nil {
		return nil
	}
	container := change.Up(len(change.Path) - 1)
	for _, k := range engine.Kinds() {
		sibling := container.Below(document.Path{}.Key(k.Key()))
		if k == wanted || r.valueOf(sibling) == nil {
			continue
		}
		found := r.trace().settingOf(sibling)
		if found == nil || found.form != asTree {
			continue
		}
		key := found.valuesKey()
		at := slices.IndexFunc(key, func(step document.Step) bool { return strings.Contains(step.Key, k.String()) })
		if at < 0 {
			continue
		}
		newKey := key[:at].Key(strings.Replace(key[at].Key, k.String(), wanted.String(), 1))
		value := document.Plain(change.After)
		if at+1 < len(key) {
			draft := document.NewDraft(nodeOf(valueAt(r.values, key[:at+1])))
			assign(draft, nil, []Assignment{{Key: key[at+1:], Value: value}})
			value = draft.Root()
		}
		all = append(all, []Assignment{{Key: newKey, Value: value}})
	}
	return all
}

// branches returns assignments that may make a template print another handler. Such a template
// tests a value, such as a path or a command, and prints the handler that needs it if it is set.
func (r *rendering) branches(change *assembled.Change) (all []Assignment) {
	for _, u := range r.templateUses() {
		handler := document.Get(change.After, u.near)
		if !u.isRooted || document.TypeOf(handler) != document.Map || !isEmpty(valueAt(r.values, u.key)) || !mayBeFor(u.key, change.Field) {
			continue
		}
		for _, value := range document.Entries(handler) {
			all = append(all, Assignment{Key: u.key, Value: document.Plain(value)})
		}
	}
	return all
}

var errNoTarget = errors.New("there is no values file to edit")

// editLayers hands each assignment to its layer.
func (r *Release) editLayers(assignments []Assignment) (map[Layer]*EditedLayer, error) {
	if len(assignments) == 0 {
		return nil, nil
	}
	if r.Target == nil {
		return nil, errNoTarget
	}
	byLayer := map[Layer][]Assignment{}
	for _, a := range assignments {
		layer := r.layerFor(a.Key)
		if err := r.checkHidden(layer, a); err != nil {
			return nil, err
		}
		for _, needed := range r.inLayer(layer, a) {
			if !slices.ContainsFunc(byLayer[layer], needed.isSeededBy) {
				byLayer[layer] = append(byLayer[layer], needed.Assignment)
			}
		}
	}
	edited := map[Layer]*EditedLayer{}
	for layer, own := range byLayer {
		var err error
		edited[layer], err = layer.With(own)
		if err != nil {
			return nil, err
		}
	}
	return edited, nil
}

func (r *Release) layerFor(key document.Path) Layer {
	for _, layer := range slices.Backward(r.Layers) {
		if valueAt(layer.Values(), key) == nil {
			continue
		}
		if slices.Contains(r.AlsoEdits, layer) {
			return layer
		}
		break
	}
	return r.Target
}

// needed is an assignment that a layer needs. A seed copies a list, and is made only once.
type needed struct {
	Assignment
	isSeed bool
}

func (n needed) isSeededBy(earlier Assignment) bool { return n.isSeed && n.Key.StartsWith(earlier.Key) }

// inLayer returns what a layer needs for an assignment. Helm does not merge lists, so a layer needs the whole of one
// to change an item. To take out a key that something beneath sets, it needs a null.
func (r *Release) inLayer(layer Layer, a Assignment) (all []needed) {
	inList := firstListStep(a.Key)
	if inList >= 0 && valueAt(layer.Values(), a.Key[:inList]) == nil {
		list := a.Key[:inList]
		all = append(all, needed{Assignment: Assignment{Key: list, Value: nodeOf(valueAt(r.base.values, list))}, isSeed: true})
	}
	if a.Value == nil && inList < 0 && r.maySetBeneath(layer, a.Key) {
		a.Value = document.NewNull()
	}
	return append(all, needed{Assignment: a})
}

// firstListStep returns -1 for a key that goes through no list.
func firstListStep(key document.Path) int {
	return slices.IndexFunc(key, func(step document.Step) bool { return step.InList })
}

func (r *Release) maySetBeneath(layer Layer, key document.Path) bool {
	return valueAt(r.beneath(layer), key) != nil || r.hiddenBeneath(layer, key) != nil
}

// beneath returns the values that there would be without a layer and those above it.
func (r *Release) beneath(layer Layer) values {
	if r.valuesBeneath[layer] != nil {
		return r.valuesBeneath[layer]
	}
	stack := r.allLayers()
	above := stack[slices.Index(stack, layer):]
	without, err := r.coalesce(func(l Layer) Contents {
		if slices.Contains(above, l) {
			return mapContents{}
		}
		return l
	})
	if err != nil {
		return nil
	}
	if r.valuesBeneath == nil {
		r.valuesBeneath = map[Layer]values{}
	}
	r.valuesBeneath[layer] = without.values()
	return r.valuesBeneath[layer]
}
