package helm

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format/assembled"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// Locate implements [assembled.Source].
func (r *Release) Locate(f assembled.Field) assembled.Place {
	if _, _, inProbe := f.Stanza(); !inProbe {
		return r.fixedPlace(r.templateOf(f.Object))
	}
	if r.isPostRendered(f) {
		return assembled.Place{Position: r.PostRenderer.Locate(f), IsFixed: true}
	}
	found := r.base.trace().settingOf(f)
	if found == nil {
		return r.fixedPlace(r.lineOf(f))
	}
	place := r.placeOf(found)
	place.ValuesKey = found.valuesKey().String()
	place.IsFixed = r.Target == nil || r.ReadOnly != nil
	return place
}

// isPostRendered reports whether the post-renderer gives a field another value than the chart does, or than hidden values might.
// A map that the chart prints too stays the chart's, whatever is changed inside it.
func (r *Release) isPostRendered(f assembled.Field) bool {
	if r.PostRenderer == nil || f.Value() == nil {
		return false
	}
	printed, isThere := f.In(r.base.beforePostRenderer())
	if !isThere || document.TypeOf(printed.Value()) == document.Map {
		return false
	}
	isPinned := slices.ContainsFunc(r.trials, func(t trial) bool { return t.isPinned(f) })
	return printed.Value() == nil || !document.Equal(printed.Value(), f.Value()) || isPinned
}

// CanReplace implements [assembled.Replacer]. To spare renders it goes by names: it looks for an empty value
// such as customLivenessProbe beside the table that sets the probe's timeout.
func (r *Release) CanReplace(probe assembled.Field) bool {
	if r.Target == nil || r.ReadOnly != nil {
		return false
	}
	if r.PostRenderer != nil {
		return true
	}
	timeout := r.base.trace().settingOf(probe.Below(document.ParsePath(string(engine.FieldTimeout))))
	if timeout == nil || len(timeout.valuesKey()) < 2 {
		return false
	}
	key := timeout.valuesKey()
	_, k, _ := probe.Stanza()
	beside, _ := valueAt(r.base.values, key[:len(key)-2]).(values)
	for name, value := range beside {
		if named, namesKind := clue.KindIn(name); namesKind && named == k && isEmpty(value) {
			return true
		}
	}
	return false
}

// placeOf returns where a value is set. For one that is set nowhere in the user's files, it returns where an edit would put it.
func (r *Release) placeOf(s *setting) assembled.Place {
	key := s.valuesKey()
	for _, layer := range slices.Backward(r.keptLayers()) {
		place, isSet := layer.Locate(key)
		if !isSet {
			continue
		}
		if text, isText := valueAt(r.base.values, key).(string); s.form == asYAML && isText {
			return placeInYAML(place, text, s.rest)
		}
		return place
	}
	if r.Target == nil {
		return assembled.Place{Position: r.Anchor, IsChartsDefault: true}
	}
	place, _ := r.Target.Locate(key)
	place.IsChartsDefault = true
	return place
}

// keptLayers returns those that the user keeps. The chart's own values are among them if the chart is in the input.
func (r *Release) keptLayers() []Layer {
	if r.Defaults != nil || (r.Chart.valuesFile != nil && r.isKept(r.Chart.valuesFile.Name)) {
		return r.allLayers()
	}
	return r.Layers
}

// isKept reports whether a file of the chart is on disk, in the folder that the user has named or under it.
func (r *Release) isKept(path string) bool {
	realPath := source.RealPath(path)
	isBesideAnchor := filepath.Base(r.Anchor.File) == chartFile && source.IsWithin(realPath, filepath.Dir(source.RealPath(r.Anchor.File)))
	return (isBesideAnchor || r.in.MayEdit(realPath)) && source.IsRegular(path)
}

// fixedPlace shows a place in a template, unless that is in no file that the user keeps.
func (r *Release) fixedPlace(at source.Position) assembled.Place {
	if at.File == "" || !r.isKept(at.File) {
		return assembled.Place{Position: r.Anchor, IsChartsDefault: true, IsFixed: true}
	}
	return assembled.Place{Position: at, IsFixed: true}
}

// templateOf returns the start of the template that prints an object, or zero if that is not known.
func (r *Release) templateOf(o *assembled.Object) source.Position {
	written := r.Chart.sources[r.base.templateAbove(o.Doc.Text(), 3)]
	if written == nil {
		return source.Position{}
	}
	return written.Position(max(bytes.Index(written.Text, []byte("kind: "+o.Kind)), 0))
}

// lineOf returns where a template prints a field that no value sets, or else its probe or its object.
func (r *Release) lineOf(f assembled.Field) source.Position {
	stanza, _, inProbe := f.Stanza()
	if !inProbe {
		return r.templateOf(f.Object)
	}
	mark, isMarked := r.marks()[stanza.Address()]
	if !isMarked {
		return r.templateOf(f.Object)
	}
	text := mark.template.Text[mark.offset:]
	if next := bytes.Index(text, []byte("Probe:")); next >= 0 {
		text = text[:next]
	}
	at := mark.offset - len(stanza.Path[len(stanza.Path)-1].Key)
	for depth := len(stanza.Path) + 1; depth <= len(f.Path) && f.Up(depth).Value() != nil; depth++ {
		key := f.Path[depth-1].Key
		if i := bytes.Index(text, []byte(key+":")); i >= 0 && key != "" {
			at = mark.offset + i
		}
	}
	return mark.template.Position(max(at, 0))
}

// mark is where the key of a probe ends in a template.
type mark struct {
	template *source.File
	offset   int
}

// marks renders once so that each probe's key tells where it is written.
func (r *Release) marks() map[assembled.Address]mark {
	if r.probeMarks != nil {
		return r.probeMarks
	}
	r.probeMarks = map[assembled.Address]mark{}
	byName := map[string]*source.File{}
	for _, written := range r.Chart.sources {
		byName[written.Name] = written
	}
	objects, _ := r.base.experiment(copyValues(r.base.values), true)
	for _, o := range objects {
		o.Walk(func(path document.Path, at document.Place) bool {
			if !strings.Contains(document.Text(at.Key), "Probe"+markSeparator) {
				return true
			}
			key, name, offset, isMarked := readMark(document.Text(at.Key))
			if template := byName[name]; isMarked && template != nil && offset <= len(template.Text) {
				probe := assembled.Field{Object: o, Path: path[:len(path)-1].Key(key)}
				r.probeMarks[probe.Address()] = mark{template: template, offset: offset}
			}
			return false
		})
	}
	return r.probeMarks
}

// SetAt implements [assembled.Source]. It names the table that holds the probe's values, if there is one.
func (r *Release) SetAt(probe assembled.Field, _ model.SetAt) model.SetAt {
	var keys []document.Path
	for _, f := range engine.TimingFields() {
		if found := r.base.trace().settingOf(probe.Below(document.Path{}.Key(string(f)))); found != nil {
			key := found.valuesKey()
			if found.form != asYAML && key[len(key)-1].Key == string(f) {
				key = key[:len(key)-1]
			}
			keys = append(keys, key)
		}
	}
	at := model.SetAt{Kind: "Chart", Name: r.Chart.Name()}
	if r.Owner != nil {
		at = model.SetAt{Kind: r.Owner.Kind, Name: r.Owner.Name}
		for i := range keys {
			keys[i] = slices.Concat(r.Owner.ValuesPath, keys[i])
		}
	}
	keys = slices.CompactFunc(keys, slices.Equal)
	switch {
	case len(keys) == 0 && r.PostRenderer != nil:
		at.Note = "No value sets this probe's timings, so probesmith patch writes a patch in postRenderers."
	case len(keys) == 0 && r.IsInstalled:
		at.Note = "No value sets this probe's timings. Use a ProbePolicy in the cluster."
	case len(keys) == 0:
		at.Note = "No value sets this probe's timings. Use the probesmith post-renderer, or a ProbePolicy in the cluster."
	case len(keys) == 1:
		at.Path = keys[0].String()
	default:
		for _, key := range keys {
			at.Candidates = append(at.Candidates, key.String())
		}
		at.Note = "Each of those values sets one field."
	}
	return at
}
