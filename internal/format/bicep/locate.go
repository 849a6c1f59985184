package bicep

import (
	"strings"

	"github.com/probesmith/probesmith/internal/format/arm"
	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// place is where a node of a compiled template is written.
type place struct {
	file *file
	// at is its key, or its first token. It is nil for the file as a whole.
	at *token
	// value is what the node was compiled from. It is nil for a node that has taken the place of the one around it.
	value span
}

// locator is the [arm.Text] of a compiled template. The template has the outline of the Bicep, so it walks the two side by side.
type locator struct {
	places map[*document.Node]place
	// keys caches, for an expression, the keys of the objects in it by their text.
	keys map[*document.Node]map[string][]*token
}

func newLocator(template *document.Node, entry *file) *locator {
	l := &locator{places: map[*document.Node]place{}, keys: map[*document.Node]map[string][]*token{}}
	l.matchTemplate(template, entry)
	l.inherit(template, place{file: entry})
	return l
}

func (l *locator) matchTemplate(template *document.Node, f *file) {
	modules := map[string]*file{}
	for _, module := range f.links {
		if module.isModule() {
			modules[module.name()] = module.target
		}
	}
	sections := map[string]map[string]*document.Node{}
	for _, name := range []string{"parameters", "variables", "resources", "outputs"} {
		sections[name] = membersOf(document.Get(template, name))
	}
	for _, d := range f.declarations {
		declared := place{file: f, at: &d.span[0], value: d.assigned()}
		switch name := d.name(); {
		case d.keyword() == "var" || (d.keyword() == "param" && f.isParameters()):
			l.match(sections["variables"][name], declared)
		case d.keyword() == "param":
			l.matchWrapped(sections["parameters"][name], "defaultValue", declared)
		case d.keyword() == "output":
			l.matchWrapped(sections["outputs"][name], "value", declared)
		case d.keyword() == "resource":
			l.match(sections["resources"][name], declared)
		case d.keyword() == "module":
			l.matchModule(sections["resources"][name], declared, modules[name])
		}
	}
}

// membersOf returns the values of a map by their keys, and with them each copy loop by the name of the key that it makes.
func membersOf(n *document.Node) map[string]*document.Node {
	members := map[string]*document.Node{}
	for key, value := range document.Entries(n) {
		members[document.Text(key)] = value
	}
	for _, loop := range document.Items(document.Get(n, "copy")) {
		members[document.TextAt(loop, "name")] = loop
	}
	return members
}

func isLoop(n *document.Node, written span) bool {
	return written.inside("[").has(0, "for") && document.Get(n, "input") != nil && document.Get(n, "count") != nil
}

// match notes the place of a node, which may be nil, and those of its parts.
func (l *locator) match(n *document.Node, p place) {
	if n == nil {
		return
	}
	l.places[n] = p
	body := p.value.body()
	if isLoop(n, p.value) {
		l.match(document.Get(n, "input"), place{file: p.file, at: p.at, value: body})
		return
	}
	if items := document.Items(n); items != nil {
		l.matchItems(items, p)
		return
	}
	if document.TypeOf(n) != document.Map {
		return
	}
	properties := body.properties()
	for key := range document.Entries(n) {
		if property := properties[document.Text(key)]; property != nil {
			l.places[key] = placeOfProperty(p.file, property)
		}
	}
	for name, member := range membersOf(n) {
		if property := properties[name]; property != nil {
			l.match(member, placeOfProperty(p.file, property))
		}
	}
}

func placeOfProperty(f *file, property span) place {
	return place{file: f, at: &property[0], value: property.value()}
}

func (l *locator) matchItems(items []*document.Node, list place) {
	written := list.value.inside("[").parts()
	if len(written) != len(items) {
		return
	}
	for i, item := range items {
		l.match(item, place{file: list.file, at: &written[i][0], value: written[i]})
	}
}

// matchWrapped is for a value that the template keeps under a key of a map, or in an expression that makes such a map.
func (l *locator) matchWrapped(wrapper *document.Node, key string, p place) {
	if wrapper != nil {
		l.places[wrapper] = p
		l.match(membersOf(wrapper)[key], p)
	}
}

// matchModule takes the file of the module, which is nil for one in a registry.
func (l *locator) matchModule(deployment *document.Node, declared place, module *file) {
	if deployment == nil {
		return
	}
	l.places[deployment] = declared
	arguments := declared.value.body().properties()["params"].value().properties()
	for name, wrapper := range membersOf(document.Get(deployment, "properties", "parameters")) {
		if property := arguments[name]; property != nil {
			l.matchWrapped(wrapper, "value", placeOfProperty(declared.file, property))
		}
	}
	if nested := document.Get(deployment, "properties", "template"); nested != nil && module != nil {
		l.matchTemplate(nested, module)
	}
}

// inherit gives each node that has no place that of the node around it.
func (l *locator) inherit(n *document.Node, around place) {
	if own, has := l.places[n]; has {
		around = place{file: own.file, at: own.at}
	} else {
		l.places[n] = around
	}
	for _, part := range n.Content {
		l.inherit(part, around)
	}
}

// find returns the place of a spot. A key in an expression is found by counting: the compiler keeps the order of the text.
func (l *locator) find(spot arm.Spot) (p place, isExact bool) {
	p = l.places[spot.Node]
	if spot.Key == "" || p.value == nil {
		return p, p.value != nil
	}
	if l.keys[spot.Node] == nil {
		l.keys[spot.Node] = keysIn(p.value)
	}
	candidates := l.keys[spot.Node][spot.Key]
	if len(candidates) != spot.Count {
		return p, false
	}
	p.at = candidates[spot.Index]
	return p, true
}

func keysIn(s span) map[string][]*token {
	keys := map[string][]*token{}
	for i := 1; i < len(s); i++ {
		if s.isKey(i) {
			keys[s[i].text] = append(keys[s[i].text], &s[i])
		}
	}
	return keys
}

// Locate implements [arm.Text].
func (l *locator) Locate(spot arm.Spot) (source.Position, bool) {
	switch p, isExact := l.find(spot); {
	case p.file == nil: // it is in a parameter file, or in a string of JSON
		return source.Position{}, false
	case p.at == nil:
		return source.Position{File: p.file.Name}, false
	default:
		return p.file.position(p.at), isExact
	}
}

// harmlessValue matches what may follow a key on a line that is shown: a number, a name or an opening bracket, and no string.
var harmlessValue = lazy.Regexp(`\A: *([\w.]+|[{[])? *\z`)

// Quote implements [arm.Text].
func (l *locator) Quote(spot arm.Spot) source.Excerpt {
	p, isExact := l.find(spot)
	if !isExact || !p.at.startsLine {
		return source.Excerpt{}
	}
	line := source.Quote(p.file.Text, source.Range{Start: p.at.start, End: p.at.end}, nil)
	if strings.TrimSpace(line.Before) != "" || !harmlessValue().MatchString(line.After) {
		return source.Excerpt{}
	}
	return line
}

// Mention implements [arm.Text]. The names that the compiler makes up have a "$" or a dot.
func (*locator) Mention(section, name string) string {
	switch {
	case strings.ContainsAny(name, "$."):
		return ""
	case section == "parameters":
		return "param " + name
	}
	return "var " + name
}
