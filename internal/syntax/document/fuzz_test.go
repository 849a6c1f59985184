package document_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// mapPaths returns the paths of up to 50 maps that a draft can open.
func mapPaths(n *document.Node, path document.Path, paths []document.Path) []document.Path {
	if len(paths) >= 50 {
		return paths
	}
	if document.TypeOf(n) == document.Map {
		paths = append(paths, path)
	}
	for key, value := range document.Entries(n) {
		if document.TypeOf(key) == document.String {
			paths = mapPaths(value, path.Key(document.Text(key)), paths)
		}
	}
	for i, item := range document.Items(n) {
		paths = mapPaths(item, path.Index(i), paths)
	}
	return paths
}

// FuzzEdit makes random changes to any text that parses. The editor checks only
// the parts that it edits, so this parses the whole file again.
func FuzzEdit(f *testing.F) {
	for i, tt := range editCases {
		f.Add(tt.before, uint64(i))
		f.Add("x: 1\n---\n"+tt.after, uint64(i))
	}
	values := []string{`1`, `x`, `""`, `"a: #b\n"`, `[]`, `{}`, `[a, "b, c"]`, `{p: 1, q: {r: [{s: t}]}}`}
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		file, docs, err := parse(text)
		if err != nil {
			return
		}
		random := rand.New(rand.NewPCG(seed, 0))
		edited := random.IntN(len(docs))
		draft := docs[edited].Draft()
		for range 1 + random.IntN(3) {
			paths := mapPaths(draft.Root(), nil, nil)
			if len(paths) == 0 {
				return
			}
			m := draft.Open(paths[random.IntN(len(paths))])
			keys := []string{"new", "other"}
			for key := range document.Entries(m.Node) {
				keys = append(keys, document.Text(key))
			}
			key := keys[random.IntN(len(keys))]
			if random.IntN(3) == 0 && m.Len() > 1 {
				m.Delete(key)
			} else {
				m.SetAt(random.IntN(m.Len()+1), key, value(t, values[random.IntN(len(values))]))
			}
		}

		splices, err := draft.Splices()
		if err != nil {
			return // a refusal loses nothing
		}
		if document.Equal(draft.Root(), docs[edited].Root) && len(splices) > 0 {
			t.Fatalf("no change, yet %+v", splices)
		}
		var written strings.Builder
		if err := (source.Edit{File: file, Splices: splices}).Write(&written); err != nil {
			t.Fatal(err)
		}
		after := written.String()
		_, again, err := parse(after)
		if err != nil || len(again) != len(docs) {
			t.Fatalf("%q became %q: %d documents, %v", text, after, len(again), err)
		}
		for i, doc := range docs {
			want := doc.Root
			if i == edited {
				want = draft.Root()
			}
			if !document.Equal(again[i].Root, want) {
				t.Fatalf("%q became %q, want %s", text, after, document.JSON(document.Plain(want)))
			}
		}
	})
}
