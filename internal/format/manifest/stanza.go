package manifest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// stanzaSite is the [model.Site] of the probe-shaped stanzas that stand side by side in a
// custom resource, outside any list of containers. Together they are a part of some container.
type stanzaSite struct {
	object    *Object
	draft     *document.Draft
	container *model.Container
	// stanzas is indexed by kind, and first is the earliest in the text.
	stanzas [3]*clue.Sighting
	first   *clue.Sighting
}

// stanzaPod returns a pod with a container for each group of stanzas, or nil if there are none.
func (o *Object) stanzaPod(stanzas []clue.Sighting, draft *document.Draft) *model.Pod {
	if stanzas == nil {
		return nil
	}
	part := o.partAt(slices.Concat(o.Path, stanzas[0].Path))
	part.InUnread = isInValues(stanzas[0].Path)
	pod := o.newPod(part)
	sites := map[string]*stanzaSite{}
	for i := range stanzas {
		s := &stanzas[i]
		group := groupOf(s)
		site := sites[group]
		if site == nil || site.stanzas[s.Kind] != nil {
			site = &stanzaSite{object: o, draft: draft, first: s}
			site.container = &model.Container{
				Container:    engine.Container{Name: containerNameOf(s), Lock: pod.Lock, Part: &engine.Part{}},
				Site:         site,
				AdaptFinding: site.adaptFinding,
			}
			sites[group] = site
			pod.Containers = append(pod.Containers, site.container)
		}
		site.stanzas[s.Kind] = s
		site.container.Probes[s.Kind] = o.stanzaReader(s).Read(s.Value)
	}
	return pod
}

// groupOf returns a key that is the same for the stanzas of one container. They stand in one map, under keys that
// differ only in the probe's name: a chart may have both "livenessProbe" and "customLivenessProbe".
func groupOf(s *clue.Sighting) string {
	key := strings.ToLower(s.Path[s.KeyDepth].Key)
	return s.Path[:s.KeyDepth].String() + " " + strings.Replace(key, s.Kind.String(), "", 1)
}

// containerNameOf returns the name beside a stanza in a list's item, or else the path to the map that holds the stanza.
func containerNameOf(s *clue.Sighting) string {
	holder := s.Path[:s.KeyDepth]
	isListItem := len(holder) > 0 && holder[len(holder)-1].InList
	if name := document.TextAt(s.Holder, "name"); name != "" && isListItem {
		return name
	}
	// A pattern's "*" does not match a slash.
	return strings.ReplaceAll(cmp.Or(holder.String(), "."), "/", "_")
}

func (o *Object) stanzaReader(s *clue.Sighting) probeyaml.Reader {
	reader := o.reader(slices.Concat(o.Path, s.Path), true)
	reader.Loose = true
	if isInValues(s.Path) {
		// A template may well print "5" without its quotes, or "http" in upper case.
		isPlaceholder := reader.IsExpression
		reader.IsExpression = func(f engine.Field, text string) bool {
			_, err := strconv.Atoi(text)
			isNumber := err == nil && (f.IsNumber() || f == engine.FieldPort)
			isScheme := f == engine.FieldScheme && (text == "http" || text == "https")
			return text == "" || isNumber || isScheme || isPlaceholder(f, text)
		}
	}
	return reader
}

// adaptFinding is a [model.Container.AdaptFinding]. What the API server makes of a stanza depends on a schema that is not known.
// A chart leaves out a stanza that is switched off, and takes only the handler that "type" names.
func (s *stanzaSite) adaptFinding(k engine.Kind, f *model.Finding) bool {
	f.Rejected = false
	if s.stanzas[k] == nil || !isInValues(s.stanzas[k].Path) {
		return true
	}
	enabled := document.Get(s.stanzas[k].Value, "enabled")
	isOff := document.TypeOf(enabled) == document.Bool && !document.IsTrue(enabled)
	picksHandler := document.Get(s.stanzas[k].Value, "type") != nil
	return !isOff && (!picksHandler || f.Rule != string(engine.CodeMultipleHandlers))
}

func (s *stanzaSite) locate(k engine.Kind, path string, part model.Part) *document.Node {
	if s.stanzas[k] == nil || part == model.Name {
		return s.first.Head()
	}
	return s.stanzas[k].Locate(path, part == model.Value)
}

// Position implements [model.Site].
func (s *stanzaSite) Position(k engine.Kind, path string) source.Position {
	return s.object.Doc.Position(s.locate(k, path, model.Key))
}

// Quote implements [model.Site].
func (s *stanzaSite) Quote(k engine.Kind, path string, part model.Part) (source.Position, source.Excerpt) {
	n := s.locate(k, path, part)
	return s.object.Doc.Position(n), s.object.Doc.Quote(n)
}

// Origin implements [model.Site].
func (s *stanzaSite) Origin(p *engine.Resolved, f engine.Field) model.Origin {
	return model.OriginAt(s, p, f)
}

// SetAt implements [model.Site].
func (s *stanzaSite) SetAt(k engine.Kind) model.SetAt {
	return model.SetAt{Kind: s.object.Kind, Name: s.object.Name, Path: s.stanzas[k].Path.String()}
}

// Write implements [model.Site]. The engine changes only the numbers of a part, and only where it has a stanza.
func (s *stanzaSite) Write(r *engine.Resolution) (refusals []engine.Diagnostic) {
	for _, k := range engine.Kinds() {
		if !r.Changed(k) {
			continue
		}
		if refusal, refused := RefuseOverwrite(s.container.Probes[k], r, k, s.container.Name); refused {
			refusals = append(refusals, refusal)
			continue
		}
		path := slices.Concat(s.object.Path, s.stanzas[k].Path)
		last := len(path) - 1
		written := probeyaml.Write(s.stanzas[k].Value, s.container.Probes[k], &r.After[k].Written)
		s.draft.Open(path[:last]).Set(path[last].Key, written)
	}
	return refusals
}

// Repairs implements [model.Site]. No repair has one right answer where the schema is not known.
func (*stanzaSite) Repairs(engine.Kind, func(engine.Code) bool) []model.Repair { return nil }
