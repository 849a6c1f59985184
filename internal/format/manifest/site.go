package manifest

import (
	"cmp"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// Site is the [model.Site] of a container in a pod spec.
type Site struct {
	Object *Object
	Node   *document.Node

	pod       *Pod
	list      string
	index     int
	draft     *document.Draft
	container *model.Container
}

func (s *Site) path() document.Path {
	if s.pod.isMachine {
		return s.pod.Path
	}
	return s.pod.Path.Key(s.list).Index(s.index)
}

// locate returns what to point at for a path from a probe. With no such probe, that is the container's name.
func (s *Site) locate(k engine.Kind, path string, part model.Part) *document.Node {
	if key, value := document.Entry(s.Node, k.Key()); key != nil && part != model.Name {
		return document.Place{Key: key, Value: value}.Locate(path, part == model.Value)
	}
	if key, value := document.Entry(s.Node, "name"); key != nil {
		return document.Place{Key: key, Value: value}.ValueOrHead()
	}
	return s.Node
}

// Position implements [model.Site].
func (s *Site) Position(k engine.Kind, path string) source.Position {
	return s.Object.Doc.Position(s.locate(k, path, model.Key))
}

// Quote implements [model.Site].
func (s *Site) Quote(k engine.Kind, path string, part model.Part) (source.Position, source.Excerpt) {
	n := s.locate(k, path, part)
	return s.Object.Doc.Position(n), s.Object.Doc.Quote(n)
}

// Origin implements [model.Site].
func (s *Site) Origin(p *engine.Resolved, f engine.Field) model.Origin {
	return model.OriginAt(s, p, f)
}

// namedPath leads from the object to the container, by its name.
func (s *Site) namedPath() string { return s.pod.Path[len(s.Object.Path):].String() + s.item() }

// item continues a path from the pod spec to the container.
func (s *Site) item() string {
	switch {
	case s.pod.isMachine:
		return ""
	case s.container.Name == "":
		return "." + document.Path{}.Key(s.list).Index(s.index).String()
	}
	return "." + s.list + "[name=" + s.container.Name + "]"
}

// SetAt implements [model.Site].
func (s *Site) SetAt(k engine.Kind) model.SetAt {
	at := model.SetAt{Kind: s.Object.Kind, Name: s.Object.Name, Path: s.namedPath() + "." + k.Key()}
	if top := s.pod.Top; top != nil {
		at.Kind = top.Kind
		at.Name = top.Name
		at.Path = ""
		at.Note = top.Note
		if top.SpecPath != "" {
			at.Path = top.SpecPath + s.item() + "." + k.Key()
		}
	}
	return at
}

// Write implements [model.Site].
func (s *Site) Write(r *engine.Resolution) (refusals []engine.Diagnostic) {
	for _, k := range engine.Kinds() {
		if !r.Changed(k) {
			continue
		}
		if refusal, refused := RefuseOverwrite(s.container.Probes[k], r, k, s.container.Name); refused {
			refusals = append(refusals, refusal)
			continue
		}
		container := s.draft.Open(s.path())
		if r.After[k] == nil {
			container.Delete(k.Key())
			continue
		}
		written := probeyaml.Write(document.Get(s.Node, k.Key()), s.container.Probes[k], &r.After[k].Written)
		container.SetAt(placeForProbe(container), k.Key(), written)
	}
	return refusals
}

// RefuseOverwrite returns a refusal if the change to a probe would lose a placeholder that before has. before may be nil.
func RefuseOverwrite(before *engine.Written, r *engine.Resolution, k engine.Kind, container string) (engine.Diagnostic, bool) {
	var after *engine.Written
	if r.After[k] != nil {
		after = &r.After[k].Written
	}
	lost, found := probeyaml.Overwritten(before, after)
	if !found {
		return engine.Diagnostic{}, false
	}
	return engine.Diagnostic{
		Code:      model.CodeNotSettable,
		Severity:  engine.SeverityError,
		Container: container,
		Kind:      k,
		Path:      lost.Path,
		Message:   cmp.Or(lost.Path, "the probe") + " is a placeholder that is filled in later, so patch does not overwrite it",
		Hint:      "change the placeholder's value, or patch the manifest after it has been filled in",
		Cause:     r.Cause(k, lost.Field),
	}, true
}

// placeForProbe returns the index after the container's last probe, or else its end.
func placeForProbe(container document.MapBuilder) int {
	last := -1
	for _, k := range engine.Kinds() {
		last = max(last, container.Index(k.Key()))
	}
	if last < 0 {
		return container.Len()
	}
	return last + 1
}

// Repairs implements [model.Site].
func (s *Site) Repairs(k engine.Kind, allowed func(engine.Code) bool) []model.Repair {
	fixed, paths := probeyaml.Repair(document.Get(s.Node, k.Key()), allowed)
	if paths == nil {
		return nil
	}
	apply := func() { s.draft.Open(s.path()).Set(k.Key(), fixed) }
	return []model.Repair{{Paths: paths, Apply: apply}}
}
