package bicep

import (
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

func fileOf(text string) *file {
	var p project
	return p.add(&source.File{Name: "absent/main.bicep", Text: []byte(text)})
}

func TestDeclarationsAreFoundOnlyInCode(t *testing.T) {
	f := fileOf(`@description('it\'s {')
param a string?
var b = '${{ x: '}' }.x} // no comment'
/* var inComment = 1 */
var c = '''
var inText = '${
''''
#disable-next-line var
var d = $$'''${ $${a} '''
var e = a == ''
  ? 1
  : 2
var unclosed = 'oops
module m 'm.bicep' = {
  type: 1
}`)
	var names []string
	for _, d := range f.declarations {
		names = append(names, d.name())
	}
	testkit.Equal(t, "names", "a b c d e unclosed m", strings.Join(names, " "))
	testkit.Equal(t, "the last place", "absent/main.bicep:14:10", f.position(f.declarations[6].path()).String())
}

func TestAListIsCutIntoItsItems(t *testing.T) {
	for text, want := range map[string]string{
		"[1, 2,3]":                         "1|2|3",
		"[\n  f(1,\n2)\n  {a: 1, b: 2}\n]": "f(1,\n2)|{a: 1, b: 2}",
		"[\n  a\n  ? 1\n  : 2\n  3\n]":     "a\n  ? 1\n  : 2|3",
		"[\n  '''a\nb''', 'c${d}e'\n]":     "'''a\nb'''|'c${d}e'",
	} {
		f := fileOf(text)
		var items []string
		for _, item := range f.tokens.inside("[").parts() {
			items = append(items, string(f.textOf(item)))
		}
		testkit.Equal(t, text, want, strings.Join(items, "|"))
	}
}

func FuzzTheCopyKeepsEachLineAndLoadsNothing(f *testing.F) {
	f.Add(testkit.Read(f, "testdata/shop/main.bicep"))
	f.Add("module a 'a' = if (b) {\n}\nvar c = a[0]!.?outputs.d + sys.loadTextContent(\n'e', '${")
	f.Fuzz(func(t *testing.T, text string) {
		var p project
		original := p.add(&source.File{Name: t.TempDir() + "/main.bicep", Text: []byte(text)})
		original.root = t.TempDir() // it may name no file at all
		p.link()
		s := &stage{attempt: firstTry}
		copied, err := s.rewrite(original)
		if err != nil {
			return
		}
		testkit.Equal(t, "lines", strings.Count(text, "\n"), strings.Count(string(copied), "\n"))
		testkit.Equal(t, "a load is left", false, strings.Contains(string(copied), "loadTextContent"))
	})
}
