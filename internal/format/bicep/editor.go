package bicep

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// editor makes the copy of a file that the compiler is shown. Each line keeps its number.
type editor struct {
	file    *file
	splices []source.Splice
	// added is declarations for the end of the file.
	added string
}

func (e *editor) replaceToken(t *token, text string) { e.replace(span{*t}, text) }

// replace puts a text in the place of some tokens. A comment after it holds their line breaks.
func (e *editor) replace(s span, text string) {
	if breaks := bytes.Count(e.file.textOf(s), []byte("\n")); breaks > 0 {
		text += "/*" + strings.Repeat("\n", breaks) + "*/"
	}
	e.splices = append(e.splices, source.Splice{Start: s[0].start, End: s[len(s)-1].end, Text: text})
}

// text applies the replacements. One that lies inside another is dropped.
func (e *editor) text() []byte {
	slices.SortStableFunc(e.splices, func(a, b source.Splice) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	var out []byte
	done := 0
	for _, splice := range e.splices {
		if splice.Start < done {
			continue
		}
		out = append(out, withoutLoads(e.file.Text[done:splice.Start])...)
		out = append(out, splice.Text...)
		done = splice.End
	}
	out = append(out, withoutLoads(e.file.Text[done:])...)
	return append(out, withoutLoads([]byte(e.added))...)
}

// withoutLoads misspells the functions that read files. Every call of one has been replaced, so this changes only comments and the
// like. It makes sure of that, should the compiler ever see code where the lexer here sees none.
func withoutLoads(text []byte) []byte {
	for _, name := range loadFunctions {
		text = bytes.ReplaceAll(text, []byte(name), []byte("L"+name[1:]))
	}
	return text
}

// leaveOut has a declaration call an empty module.
func (e *editor) leaveOut(module *link) {
	e.replaceToken(module.path(), "'"+emptyModule+"'")
	body := module.assigned().body()
	if body.inside("{") != nil {
		e.replace(body, "{ name: "+unknownValue+" }")
	}
}

// hideOutputs makes unknown what is taken of the modules with these names.
func (e *editor) hideOutputs(isLeftOut map[string]bool) {
	tokens := e.file.tokens
	for i := range tokens {
		if tokens[i].kind != word || !isLeftOut[tokens[i].text] || tokens.has(i-1, ".") {
			continue
		}
		if end := endOfMember(tokens, i+1); end > 0 {
			e.replace(tokens[i:end], unknownValue)
		}
	}
}

// endOfMember returns the index after ".outputs" or ".name", which may have an index, "!" and "?" before it.
// It returns 0 for anything else.
func endOfMember(tokens span, i int) int {
	if tokens.has(i, "[") && !tokens[i].startsLine {
		i += tokens[i].length
	}
	if tokens.has(i, "!") {
		i++
	}
	if !tokens.has(i, ".") {
		return 0
	}
	i++
	if tokens.has(i, "?") {
		i++
	}
	if !tokens.has(i, "outputs") && !tokens.has(i, "name") {
		return 0
	}
	return i + 1
}

// declareImports takes what a declaration imports for types, as it mostly is, and declares stand-ins for those.
// They are secure, since the real ones may be. The compiler refuses a stand-in for a variable or a function.
func (e *editor) declareImports(imported *link) {
	e.replace(imported.span, "")
	for _, item := range imported.group(1).inside("{").parts() {
		e.added += "\n@secure()\ntype " + item[len(item)-1].text + " = object"
	}
}

// outsideInputs are the functions with which a parameter file reads the environment or a vault.
var outsideInputs = []string{"readEnvironmentVariable", "getSecret", "externalInput", "readCliArg", "readEnvVar"}

// turnIntoVariables makes Bicep of a parameter file, with a variable for each parameter.
// What comes from outside the repository is then unknown, where the compiler would read it or fail.
func (e *editor) turnIntoVariables() {
	for _, d := range e.file.declarations {
		switch d.keyword() {
		case "using", "extends":
			e.replace(d.span, "")
		case "param":
			e.replace(d.span[:1], "var  ")
		}
	}
	for input := range e.file.tokens.calls(outsideInputs) {
		e.replace(input, unknownValue)
	}
}
