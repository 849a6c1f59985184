package helm

import (
	"reflect"
	"testing"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// A render proves an edit only for the values that the chart uses. This holds the editor to the others too, as Helm reads them.
func FuzzAnAssignmentChangesNoOtherValue(f *testing.F) {
	for _, text := range []string{
		"",
		"# nothing yet\r\n",
		"a:\n  b: 1 # stays\n  c: |\n    text\nd: [yes, 010, 1e3]\n",
		"x: &x {b: 1}\na:\n  <<: *x\n  c: 2\nd: *x\n",
		"a: {b: 1}\n---\nd: ~\n...\n",
		`{"a": {"c": null}, "d": "e"}`,
		"{a:}",
		"a: {b:}\n",
	} {
		f.Add(text, true)
		f.Add(text, false)
	}
	key := document.Path{}.Key("a", "b")
	f.Fuzz(func(t *testing.T, text string, removes bool) {
		assignment := Assignment{Key: key, Value: document.NewInt(7)}
		var want any = 7.0
		if removes {
			assignment.Value = nil
			want = nil
		}
		before, after, edited := editValuesFile(text, assignment)
		// Where Helm reads the key as before, or as something else than was assigned, the render refuses the edit.
		if reflect.DeepEqual(valueAt(before, key), valueAt(after, key)) || valueAt(after, key) != want {
			return
		}
		if !reflect.DeepEqual(valuesWithoutAB(before), valuesWithoutAB(after)) {
			t.Fatalf("%q becomes %q, which has other values", text, edited)
		}
		if _, _, again := editValuesFile(edited, assignment); again != edited {
			t.Fatalf("%q becomes %q, and a second run turns that into %q", text, edited, again)
		}
	})
}

// editValuesFile returns the values before and after an assignment, and the new text. It returns nothing for a refusal.
func editValuesFile(text string, assignment Assignment) (before, after values, edited string) {
	file, err := source.New("values.yaml", []byte(text))
	if err != nil {
		return nil, nil, ""
	}
	layer, err := FileLayer(file)
	if err != nil {
		return nil, nil, ""
	}
	next, err := layer.With([]Assignment{assignment})
	if err != nil {
		return nil, nil, ""
	}
	return layer.Values(), next.Values(), string(next.Commit()[0].Text())
}

// valuesWithoutAB leaves out a.b, and a too if no map with other keys is there.
func valuesWithoutAB(all values) values {
	others := copyValues(all)
	a, _ := others["a"].(values)
	delete(a, "b")
	if len(a) == 0 {
		delete(others, "a")
	}
	return others
}
