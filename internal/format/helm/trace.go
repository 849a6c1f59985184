package helm

import (
	"slices"
	"strconv"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/probesmith/probesmith/internal/format/assembled"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// To find the value behind a field, the tracer gives many candidates a telltale each, renders once,
// and looks where the telltales come out. Names only decide which candidates are tried first.

// globalKey holds the values that Helm hands to every subchart.
const globalKey = "global"

// form is how a value comes out.
type form uint8

const (
	// asNumber, asText and asList are values that come out as one field.
	asNumber form = iota
	asText
	asList
	// asTree is a table that comes out whole, and asYAML a string that does, as YAML.
	asTree
	asYAML
)

// candidate is a key that may come out in some form. One that has is a link.
type candidate struct {
	key  document.Path
	form form
	// added is what the template adds to a number, as for a timeout that must outlast its command's.
	added int
}

func (c candidate) isWhole() bool { return c.form == asTree || c.form == asYAML }

// tracer holds what experiments have shown about one rendering.
type tracer struct {
	*rendering
	links map[assembled.Address][]candidate
	// rounds are the experiments that are still to be made, likeliest first.
	rounds []func() []candidate
	// tried holds the key of each candidate so far.
	tried map[string]bool
	// rendersLeft bounds the search for the candidates that make a template fail.
	rendersLeft int
}

func (r *rendering) trace() *tracer {
	if r.tracer == nil {
		t := &tracer{rendering: r, links: map[assembled.Address][]candidate{}, tried: map[string]bool{}, rendersLeft: 60}
		t.rounds = []func() []candidate{t.likely, t.unset, t.unlikely}
		r.tracer = t
	}
	return r.tracer
}

// setting is the way from a value to a field: rest leads from where the value comes out to the field.
type setting struct {
	candidate
	rest document.Path
}

// valuesKey returns the key to show. That of a string is the string's own.
func (s *setting) valuesKey() document.Path {
	if s.form == asYAML {
		return s.key
	}
	return slices.Concat(s.key, s.rest)
}

// settingOf returns the value that sets a field, or would, or nil. It makes only the experiments that it needs.
func (t *tracer) settingOf(f assembled.Field) *setting {
	for {
		if found := t.known(f); found != nil {
			return &found[0]
		}
		if len(t.rounds) == 0 {
			return nil
		}
		round := t.rounds[0]
		t.rounds = t.rounds[1:]
		t.try(round())
	}
}

// known returns what the experiments so far have shown to set a field, nearest first.
func (t *tracer) known(f assembled.Field) (found []setting) {
	own, isThere := f.In(t.printed())
	if !isThere {
		return nil
	}
	printedDepth := len(own.Path)
	for printedDepth > 0 && own.Up(printedDepth).Value() == nil {
		printedDepth--
	}
	for depth := len(own.Path); depth > 0; depth-- {
		for _, link := range t.links[own.Up(depth).Address()] {
			// A table does not account for what the template prints beside it.
			isBeside := link.form == asTree && printedDepth > depth &&
				valueAt(t.values, slices.Concat(link.key, own.Path[depth:printedDepth])) == nil
			if depth == len(own.Path) || link.form == asYAML || (link.form != asNumber && link.form != asText && !isBeside) {
				found = append(found, setting{candidate: link, rest: own.Path[depth:]})
			}
		}
	}
	return found
}

// try makes one experiment. Where that fails, it tries each half of the candidates by itself.
func (t *tracer) try(candidates []candidate) {
	if len(candidates) == 0 || t.rendersLeft <= 0 {
		return
	}
	t.rendersLeft--
	changed := copyValues(t.values)
	for i, c := range candidates {
		t.tried[c.key.String()] = true
		t.set(changed, c.key, c.telltale(i, valueAt(changed, c.key)))
	}
	objects, err := t.experiment(changed, false)
	if err == nil {
		t.collect(objects, candidates)
	} else if half := len(candidates) / 2; half > 0 {
		t.try(candidates[:half])
		t.try(candidates[half:])
	}
}

// set gives a global value to every subchart too, as Helm does.
func (r *rendering) set(all values, key document.Path, value any) {
	if key[0].Key != globalKey {
		setValue(all, key, value)
		return
	}
	eachChart(r.session.chart, nil, func(_ *chart.Chart, chartKey document.Path) {
		setValue(all, slices.Concat(chartKey, key), copyValue(value))
	})
}

// A number is small, since it may count replicas that a template loops over. The gaps leave room for what a template adds.
const (
	firstTelltale = 211
	telltaleGap   = 13
	mostAdded     = telltaleGap / 2
	telltaleWord  = "probesmith"
)

// telltale returns what takes the place of the candidate's value.
func (c candidate) telltale(index int, value any) any {
	number := firstTelltale + index*telltaleGap
	word := telltaleWord + strconv.Itoa(number)
	switch c.form {
	case asNumber:
		if _, isText := value.(string); isText && value != "" {
			return strconv.Itoa(number)
		}
		return float64(number)
	case asText:
		return word
	case asList:
		return []any{word}
	case asYAML:
		text, _ := value.(string)
		return strings.TrimLeft(strings.TrimRight(text, " \n")+"\n", "\n") + word + ": 1\n"
	default:
		table, isTable := value.(values)
		if !isTable {
			table = values{}
		}
		table[word] = 1.0
		return table
	}
}

// candidateOf returns the one whose telltale a text is.
func candidateOf(text string, candidates []candidate) (candidate, bool) {
	digits, hasWord := strings.CutPrefix(strings.ToLower(text), telltaleWord)
	number, err := strconv.Atoi(digits)
	aboveLeast := number - (firstTelltale - mostAdded)
	i := aboveLeast / telltaleGap
	if err != nil || aboveLeast < 0 || i >= len(candidates) {
		return candidate{}, false
	}
	c := candidates[i]
	if c.form == asNumber {
		c.added = aboveLeast%telltaleGap - mostAdded
		return c, !hasWord
	}
	return c, hasWord && aboveLeast%telltaleGap == mostAdded
}

// collect notes where each telltale has come out.
func (t *tracer) collect(objects []*assembled.Object, candidates []candidate) {
	for _, o := range objects {
		o.Walk(func(path document.Path, at document.Place) bool {
			f := assembled.Field{Object: o, Path: path}
			if c, found := candidateOf(document.Text(at.Key), candidates); found && c.isWhole() {
				t.link(f.Up(len(path)-1), c)
			} else if c, found := candidateOf(document.Text(at.Value), candidates); found && c.form == asList {
				t.link(f.Up(len(path)-1), c)
			} else if found && !c.isWhole() && t.accountsFor(f, c) {
				t.link(f, c)
			}
			return true
		})
	}
}

func (t *tracer) link(f assembled.Field, c candidate) {
	t.links[f.Address()] = append(t.links[f.Address()], c)
}

// accountsFor is false where a number in the manifests only happens to be a telltale, or is worked out in some other way.
func (t *tracer) accountsFor(f assembled.Field, c candidate) bool {
	printed := document.Text(t.valueOf(f))
	value := valueAt(t.values, c.key)
	if isEmpty(value) {
		return c.added == 0 && printed != document.Text(f.Value())
	}
	if number, err := strconv.Atoi(textOf(value)); err == nil && c.added != 0 {
		return printed == strconv.Itoa(number+c.added)
	}
	return strings.EqualFold(printed, textOf(value))
}

// textOf returns a scalar as a template prints it, and "" for any other value.
func textOf(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case int64:
		return strconv.FormatInt(value, 10)
	}
	return ""
}
