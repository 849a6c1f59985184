package clue

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/support/suggest"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// Sighting is something in a tree that bears on a probe.
type Sighting struct {
	Form Form
	// Place is where the sighting stands, and Path leads there from the root of the search.
	document.Place
	Path document.Path
	// Kind, Holder and KeyDepth are set for a Stanza. Holder is the map with the
	// key that names the probe, and the first KeyDepth steps of Path lead to that map.
	Kind     engine.Kind
	Holder   *document.Node
	KeyDepth int
}

// Form is how much a sighting looks like a probe.
type Form uint8

// The forms.
const (
	// Stanza has Kubernetes' shape, under a key that says which probe it is.
	Stanza Form = iota
	// Setting is named after a probe and has another shape, such as "livenessProbeTimeout: 5".
	Setting
	// Text is a string with a probe setting inside.
	Text
	// Operation is a step of a JSON patch, or a Helm parameter, that leads to a probe.
	Operation
)

// Skip says which entries of a map a search leaves out. path leads to the map.
type Skip func(path document.Path, parent *document.Node, key string, value *document.Node) bool

// Search returns the sightings below root, in the order of the text. skip may be nil.
func Search(root *document.Node, skip Skip) []Sighting {
	s := searcher{skip: skip}
	s.visit(document.Place{Value: root})
	return s.found
}

type searcher struct {
	skip  Skip
	path  document.Path
	found []Sighting
}

func (s *searcher) add(form Form, place document.Place) *Sighting {
	s.found = append(s.found, Sighting{Form: form, Place: place, Path: slices.Clone(s.path)})
	return &s.found[len(s.found)-1]
}

func (s *searcher) visit(place document.Place) {
	n := place.Value
	switch document.TypeOf(n) {
	case document.String:
		if text := document.Text(n); len(text) > len("httpGet") && ProbeSetting([]byte(text)) >= 0 {
			s.add(Text, place)
		}
	case document.List:
		for i, item := range document.Items(n) {
			s.path = append(s.path, document.Step{Index: i, InList: true})
			if isOperation(item) {
				s.add(Operation, document.Place{Value: item})
			} else {
				s.visit(document.Place{Value: item})
			}
			s.path = s.path[:len(s.path)-1]
		}
	case document.Map:
		for key, value := range document.Entries(n) {
			if s.skip != nil && s.skip(s.path, n, document.Text(key), value) {
				continue
			}
			s.path = append(s.path, document.Step{Key: document.Text(key)})
			entry := document.Place{Key: key, Value: value}
			if !s.noteEntry(n, entry) {
				s.visit(entry)
			}
			s.path = s.path[:len(s.path)-1]
		}
	}
}

// noteEntry reports whether an entry of a map is a stanza or a setting, and notes it if so.
func (s *searcher) noteEntry(holder *document.Node, entry document.Place) bool {
	key := document.Text(entry.Key)
	if !MayNameProbe([]byte(key)) {
		return false
	}
	k, namesKind := KindIn(key)
	// Other things have a startup or a readiness too, so without the word "probe" the shape must be clearer.
	saysProbe := hasProbeWord(key) || hasProbeWord(s.parentKey())
	isStanza := namesKind && isProbeShaped(entry.Value, saysProbe)
	if s.isTooDeep() {
		if isStanza {
			s.add(Setting, entry)
		}
		return isStanza
	}
	spec, _ := entry.Follow(document.Path{{Key: "spec"}})
	switch {
	case isStanza:
		s.addStanza(k, holder, entry)
	case namesKind && isProbeShaped(spec.Value, saysProbe):
		stanza := s.addStanza(k, holder, spec)
		stanza.Path = stanza.Path.Key("spec")
	case hasProbeWord(key) && isProbeShaped(entry.Value, false):
		s.add(Setting, entry)
	case namesKind && saysProbe && isSetting(entry.Value):
		s.add(Setting, entry)
	default:
		return false
	}
	return true
}

// parentKey returns the key of the map that holds the current entry, or "".
func (s *searcher) parentKey() string {
	if len(s.path) < 2 {
		return ""
	}
	return s.path[len(s.path)-2].Key
}

func (s *searcher) addStanza(k engine.Kind, holder *document.Node, place document.Place) *Sighting {
	stanza := s.add(Stanza, place)
	stanza.Kind = k
	stanza.Holder = holder
	stanza.KeyDepth = len(s.path) - 1
	return stanza
}

// longestPath bounds the path of a stanza, which every report repeats as its name.
const longestPath = 512

func (s *searcher) isTooDeep() bool {
	length := 0
	for _, step := range s.path {
		length += len(step.Key) + 1
	}
	return length > longestPath
}

func hasProbeWord(key string) bool { return strings.Contains(strings.ToLower(key), "probe") }

// KindIn returns the probe that a key such as "customLivenessProbe" or "readiness" is named after.
func KindIn(key string) (engine.Kind, bool) {
	key = strings.ToLower(key)
	for _, k := range engine.Kinds() {
		if strings.Contains(key, k.String()) {
			return k, true
		}
	}
	return 0, false
}

var timingNames = func() (names []string) {
	for _, f := range engine.TimingFields() {
		names = append(names, string(f))
	}
	return names
}()

// isProbeShaped reports whether a map has a handler or a timing. Unless its key says that it is
// a probe, a timeout alone is not enough. A schema has maps in the place of values, and so does not count.
func isProbeShaped(n *document.Node, saysProbe bool) bool {
	for key, value := range document.Entries(n) {
		name := document.Text(key)
		fields := engine.HandlerType(name).Fields()
		if fields != nil && (isHandlerShaped(value, fields) || (saysProbe && hasScalar(value))) {
			return true
		}
		if document.TypeOf(value).IsCollection() {
			continue
		}
		if slices.Contains(timingNames, name) && (saysProbe || name != string(engine.FieldTimeout)) {
			return true
		}
		if _, misspelt := suggest.Nearest(name, timingNames, 2); misspelt && saysProbe {
			return true
		}
	}
	return false
}

func isHandlerShaped(n *document.Node, fields []engine.Field) bool {
	return slices.ContainsFunc(fields, func(f engine.Field) bool {
		kind := document.TypeOf(document.Get(n, string(f)))
		return kind != document.Null && kind != document.Map
	})
}

func hasScalar(n *document.Node) bool {
	for _, value := range document.Entries(n) {
		if document.TypeOf(value).IsScalar() {
			return true
		}
	}
	return false
}

// isSetting reports whether the value of a key that is named after a probe can switch or tune that probe.
func isSetting(n *document.Node) bool {
	if kind := document.TypeOf(n); kind == document.Bool || kind == document.Number {
		return true
	}
	if text := document.Text(n); strings.HasPrefix(text, "/") {
		return true
	}
	for _, key := range [...]string{"enabled", "path", "port", "command"} {
		if kind := document.TypeOf(document.Get(n, key)); kind != document.Null && kind != document.Map {
			return true
		}
	}
	return false
}

// isOperation reports whether a list's item is {op: …, path: …/livenessProbe/…} or {name: livenessProbe.x, value: …}.
func isOperation(item *document.Node) bool {
	var path, separator string
	switch {
	case document.Get(item, "op") != nil:
		path = document.TextAt(item, "path")
		separator = "/"
	case document.Get(item, "value") != nil:
		path = document.TextAt(item, "name")
		separator = "."
	default:
		return false
	}
	for step := range strings.SplitSeq(path, separator) {
		if _, named := KindIn(step); named && strings.HasSuffix(step, "Probe") {
			return true
		}
	}
	return false
}
