package helm

import (
	"errors"
	"slices"

	"helm.sh/helm/v4/pkg/strvals"

	"github.com/probesmith/probesmith/internal/format/assembled"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Parameter is a value in an object that becomes an argument of Helm's --set.
type Parameter struct {
	// Name is a key such as "server.livenessProbe.timeoutSeconds".
	Name string
	// Value is as it is written. Expand, if set, turns it into what follows the "=" of --set.
	Value  string
	Expand func(written string) string
	// IsString makes it an argument of --set-string, which takes no value for a number or a truth value.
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
	layer := &parameterLayer{Parameter: p}
	var err error
	layer.values, err = layer.MergeOver(values{})
	return layer, err
}

func (l *parameterLayer) Values() values { return l.values }

// MergeOver differs from a values file in that it can set one item of a list, as in "containers[1].name".
func (l *parameterLayer) MergeOver(beneath values) (values, error) {
	value := l.Value
	if l.Expand != nil {
		value = l.Expand(value)
	}
	parseInto := strvals.ParseInto
	if l.IsString {
		parseInto = strvals.ParseIntoString
	}
	// The library's message may quote the value.
	if parseInto(l.Name+"="+value, beneath) != nil {
		place, _ := placeIn(l.Doc, l.Path)
		return nil, &source.Error{
			Position: place.Position,
			Message:  "Helm cannot set the value " + l.Name,
			Hint:     "write the name and the value as for helm --set",
		}
	}
	return beneath, nil
}

func (l *parameterLayer) Locate(key document.Path) (assembled.Place, bool) {
	place, _ := placeIn(l.Doc, l.Path)
	return assembled.Place{Position: place.Position}, Sets(l, key)
}

var errOnlyOneScalar = errors.New("a parameter sets that value, and a parameter can only be changed to another number or string")

func (l *parameterLayer) With(assignments []Assignment) (*EditedLayer, error) {
	isBeyondIt := func(a Assignment) bool {
		_, isTable := valueAt(l.values, a.Key).(values)
		return isTable || a.Value == nil || document.TypeOf(a.Value).IsCollection()
	}
	if l.Draft == nil || slices.ContainsFunc(assignments, isBeyondIt) {
		return nil, errOnlyOneScalar
	}
	changed := l.Parameter
	changed.Value = document.Text(assignments[len(assignments)-1].Value)
	edited, err := ParameterLayer(changed)
	commit := func() []source.Edit {
		assign(l.Draft, nil, []Assignment{{Key: l.Path, Value: document.NewString(changed.Value)}})
		return nil
	}
	return &EditedLayer{Contents: edited, Commit: commit}, err
}
