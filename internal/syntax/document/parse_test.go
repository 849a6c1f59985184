package document_test

import (
	"bufio"
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/probesmith/probesmith/internal/syntax/document"
)

func TestErrorsNameThePlaceAndTheCause(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("a0: &a0 [x, x, x, x, x, x, x, x, x]\n")
	for i := 1; i < 30; i++ {
		fmt.Fprintf(&bomb, "a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	halfBomb := "---\na: &a [" + strings.Repeat("x,", 1000) + "]\nb: [" + strings.Repeat("*a,", 600) + "]\n"

	for text, want := range map[string]string{
		"a: 1\n---\nb:\n  - x\n y: 1\n":       "f.yaml:5:2: invalid YAML: did not find expected key",
		"a: 1\nb: \"x\nc: 1\n":                "f.yaml:2:4: invalid YAML: found unexpected end of stream",
		"a:\n\tb: 1\n":                        "f.yaml:2:1: invalid YAML",
		"a: &x 1\n---\nb: *x\n":               "f.yaml:3:4: invalid YAML: unknown anchor",
		"a: 1\nb: é\x01\n":                    "f.yaml:2:5: invalid YAML: control characters",
		"{\n  \"a\": 1\n  \"b\": 2\n}":        "f.yaml:3:3: invalid JSON",
		"a: &x [*x]":                          "f.yaml:1:8: alias *x is inside its own anchor",
		"a: 1\n<<<<<<< HEAD\nb: 1\n=======\n": "f.yaml:2:1: unresolved merge conflict",
		"a: 1\nb: \x00":                       "f.yaml:2:4: not a text file",
		"a: 1\nb: caf\xe9\n":                  "f.yaml:2:7: not UTF-8",
		"\xff\xfea\x00\x00\xd8":               "f.yaml:1:2: not valid in the encoding",
		bomb.String():                         "f.yaml:7:10: aliases expand to more than the limit",
		halfBomb + halfBomb:                   "f.yaml:5:1: aliases expand to more than the limit",

		strings.Repeat("[", 1001) + strings.Repeat("]", 1001):   "f.yaml:1:1001: nested deeper than the limit",
		strings.Repeat("[", 50000) + strings.Repeat("]", 50000): "nested deeper than the limit",
		strings.Repeat("- ", 50000) + "x":                       "nested deeper than the limit",
	} {
		if _, _, err := parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: error %v, want %q", text, err, want)
		}
	}
	for _, text := range []string{strings.Repeat("[", 1000) + strings.Repeat("]", 1000), strings.Repeat("- ", 1000) + "x", halfBomb} {
		if _, _, err := parse(text); err != nil {
			t.Errorf("%.60q is within the limits: %v", text, err)
		}
	}
}

func TestSplit(t *testing.T) {
	for text, want := range map[string]string{
		"":                                       "-",
		"# c\n---\nk: a\n--- # c\n---\n\nk: b":   "a 3:4, b 7:4",
		"k: a\n...\n%YAML 1.1\n---\nk: b\n...\n": "a 1:4, b 5:4",
		"k: a\r\n---\r\nk: b\r\n":                "a 1:4, b 3:4",
		"k: a\n---\n\ufeffk: b\n\ufeff---\nk: c\n":          "a 1:4, b 3:4, c 5:4",
		"k: a\r---\rk: b\r":                                 "a 1:4, b 3:4",
		"s: |\n  ---\nk: a\n--- {k: b}\n":                   "a 3:4, b 4:9",
		"{\"k\": \"é\"} {\"k\": \"b\"}\n{\n\"k\": \"c\"}\n": "é 1:7, b 1:18, c 3:6",
		"{\"k\": \"a\"}\n---\n{k: b}":                       "a 1:7, b 3:5",
	} {
		_, docs, err := parse(text)
		if err != nil {
			t.Errorf("%q: %v", text, err)
		}
		var got []string
		for _, doc := range docs {
			if k := document.Get(doc.Root, "k"); k == nil {
				got = append(got, "-")
			} else {
				got = append(got, fmt.Sprintf("%s %d:%d", k.Value, doc.Position(k).Line, doc.Position(k).Column))
			}
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

// kubectl reads YAML with sigs.k8s.io/yaml.
func TestValuesAreReadAsKubectlReadsThem(t *testing.T) {
	const scalars = `010 0o10 08 1_0 1e3 5.0 5.5 0x1F 0b11 +5 -0 .5 y No on OFF true "yes" ~ null Null
		2020-01-01 1:20 5s '5' 1.2.3 0x 1e 1_`
	for _, text := range strings.Fields(scalars) {
		asJSON, err := yaml.YAMLToJSON([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		ours, _ := document.ParseValue(text)
		theirs, _ := document.ParseValue(string(asJSON))
		a, aWhole := document.Int(ours)
		b, bWhole := document.Int(theirs)
		if document.TypeOf(ours) != document.TypeOf(theirs) || aWhole != bWhole || (aWhole && a != b) {
			t.Errorf("%s is read as %s (%d), and kubectl makes it %s", text, document.TypeOf(ours), a, asJSON)
		}
	}
	merges := "p: &p {a: 1, b: 1}\nq: &q {a: 2, c: 2}\nx: {a: 3, <<: *p}\nw: {<<: [*p, *q], c: 3}\nz: {<<: *p, <<: *q, b: 4, b: 5}"
	asJSON, err := yaml.YAMLToJSON([]byte(merges))
	if err != nil {
		t.Fatal(err)
	}
	ours, _ := document.ParseValue(merges)
	if theirs, _ := document.ParseValue(string(asJSON)); !document.Equal(ours, theirs) {
		t.Errorf("read as %s, and kubectl makes it %s", document.JSON(ours), asJSON)
	}
}

func TestStreamKeepsDocumentsApart(t *testing.T) {
	var out strings.Builder
	buffered := bufio.NewWriter(&out)
	stream := document.NewStream(buffered)
	for _, text := range []string{`{"a":1}{"b":1}`, "c: 1", "", "# c\n---\nd: 1\n", "%YAML 1.1\n---\ne: 1\n", "f: 1\n"} {
		stream.Add([]byte(text))
	}
	if err := buffered.Flush(); err != nil {
		t.Fatal(err)
	}
	if want := "---\n{\"a\":1}\n---\n{\"b\":1}\n---\nc: 1\n# c\n---\nd: 1\n...\n%YAML 1.1\n---\ne: 1\n---\nf: 1\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
