package helm

import (
	"errors"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/strvals"

	"github.com/probesmith/probesmith/internal/format/assembled"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Parameter is one value in the manner of helm's --set, which stands in an object.
type Parameter struct {
	// Name is a key such as "server.livenessProbe.timeoutSeconds".
	Name, Value string
	// IsString keeps the value from being taken for a number or a truth value.
	IsString bool
	Doc      *document.Document
	// Path leads to the value in Doc. Draft takes its edits, and is nil if it cannot be edited.
	Path  document.Path
	Draft *document.Draft
}

// parameterLayer sets one key.
type parameterLayer struct {
	Parameter
	values values
}

// ParameterLayer returns the layer of one parameter.
func ParameterLayer(p Parameter) (Layer, error) {
	all, err := p.parse(p.Value)
	if err != nil {
		place, _ := placeIn(p.Doc, p.Path)
		return nil, source.Errorf(place.Position, "Helm cannot set the parameter %s", p.Name)
	}
	return &parameterLayer{Parameter: p, values: all}, nil
}

// parse takes a comma for text, unless the value is a list in braces.
func (p *Parameter) parse(value string) (values, error) {
	if !strings.HasPrefix(value, "{") || !strings.HasSuffix(value, "}") {
		value = strings.NewReplacer(`\,`, `\,`, ",", `\,`).Replace(value)
	}
	if p.IsString {
		return strvals.ParseString(p.Name + "=" + value)
	}
	return strvals.Parse(p.Name + "=" + value)
}

func (l *parameterLayer) Values() values { return l.values }

func (l *parameterLayer) Locate(key document.Path) (assembled.Place, bool) {
	place, _ := placeIn(l.Doc, l.Path)
	return assembled.Place{Position: place.Position}, Sets(l, key)
}

var errOnlyOneScalar = errors.New("a parameter takes only a number or a word in the place of its own")

func (l *parameterLayer) With(assignments []Assignment) (*EditedLayer, error) {
	isOwn := func(a Assignment) bool {
		_, isTable := valueAt(l.values, a.Key).(values)
		return !isTable && a.Value != nil && document.TypeOf(a.Value) < document.List
	}
	if l.Draft == nil || slices.ContainsFunc(assignments, func(a Assignment) bool { return !isOwn(a) }) {
		return nil, errOnlyOneScalar
	}
	text := document.Text(assignments[len(assignments)-1].Value)
	all, err := l.parse(text)
	commit := func() []source.Edit {
		assign(l.Draft, nil, []Assignment{{Key: l.Path, Value: document.NewString(text)}})
		return nil
	}
	return &EditedLayer{Values: all, Commit: commit}, err
}
