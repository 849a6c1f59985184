package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/probesmith/probesmith/internal/support/lazy"
)

// Unknown stands in a word's text for each part whose value cannot be told. No argument can hold it.
const Unknown = "\x00"

// longestWord keeps a script that doubles a variable from using up the memory.
const longestWord = 1 << 16

// Word is an argument after its expansions.
type Word struct {
	Text  string
	place place
}

// IsKnown reports whether the whole of a text is known.
func IsKnown(text string) bool { return !strings.Contains(text, Unknown) }

// place is where a word ends in the probe's command. It is zero for a word that is written elsewhere.
type place struct {
	argument int
	// end is an offset in that argument, or wholeArgument.
	end int
}

const wholeArgument = -1

// IsInScript reports whether the word is written in the command's script after -c.
func (w Word) IsInScript() bool { return w.place.end > 0 }

// InsertAfter returns the command with more words after this one, or nil if the word is not written in the command.
// In a script they are inserted as they are, with no quotes.
func (w Word) InsertAfter(command []string, more ...string) []string {
	at := w.place
	switch at.end {
	case 0:
		return nil
	case wholeArgument:
		return slices.Insert(slices.Clone(command), at.argument+1, more...)
	}
	edited := slices.Clone(command)
	script := command[at.argument]
	edited[at.argument] = script[:at.end] + " " + strings.Join(more, " ") + script[at.end:]
	return edited
}

// Texts returns the text of each word.
func Texts(words []Word) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = word.Text
	}
	return texts
}

// Reference matches $(NAME), which the kubelet expands. Its group is the name.
var Reference = lazy.Regexp(`\$\(([A-Za-z_][\w.-]*)\)`)

// expandReferences leaves a script as it is, so that offsets in it stay. Its references are expanded as it is read.
func (r *reader) expandReferences(argument string) string {
	if !strings.Contains(argument, "$(") || strings.ContainsAny(argument, " \n") {
		return argument
	}
	return Reference().ReplaceAllStringFunc(argument, func(reference string) string {
		return r.environment(reference[len("$(") : len(reference)-len(")")])
	})
}

// environment returns the value of one of the container's variables. One that is not listed may be set by the image.
func (r *reader) environment(name string) string {
	if r.variables == nil && r.setup != nil {
		r.variables = r.setup.Variables()
	}
	if variable, found := r.variables.Find(name); found && variable.IsKnown {
		return variable.Value
	}
	return Unknown
}

func (r *reader) variable(name string, f *frame) string {
	if index, err := strconv.Atoi(name); err == nil {
		if index >= 0 && index < len(f.arguments) {
			return f.arguments[index]
		}
		return ""
	}
	if value, isSet := f.variables[name]; isSet {
		return value
	}
	if f.parent.sets(name) {
		return Unknown // which variables are exported is not followed
	}
	return r.environment(name)
}

// fields returns the arguments that a word becomes. Only a word that is one unquoted variable is split.
func (r *reader) fields(word *syntax.Word, f *frame, in context) []Word {
	if isAllArguments(word.Parts) {
		const bytesPerWord = 32
		if !r.afford(len(f.arguments) * bytesPerWord) {
			return []Word{{Text: Unknown}}
		}
		return wordsOf(f.arguments[min(1, len(f.arguments)):])
	}
	text := r.text(word.Parts, f, in)
	if _, isVariable := word.Parts[0].(*syntax.ParamExp); isVariable && len(word.Parts) == 1 {
		if fields := strings.Fields(text); len(fields) != 1 {
			return wordsOf(fields)
		}
	}
	return []Word{{Text: text, place: f.placeOf(word, in)}}
}

// placeOf returns where a word ends in the probe's command. It is zero if no word can safely be added there.
func (f *frame) placeOf(word *syntax.Word, in context) place {
	end := int(word.End().Offset())
	if f.inlineArgument == 0 || in.inBackquotes || end > len(f.inline) {
		return place{}
	}
	if strings.HasSuffix(f.inline[:end], `\`) {
		return place{} // it would escape the space
	}
	return place{argument: f.inlineArgument, end: end}
}

func wordsOf(texts []string) []Word {
	words := make([]Word, len(texts))
	for i, text := range texts {
		words[i].Text = text
	}
	return words
}

// isAllArguments is true for $@ and "$@".
func isAllArguments(parts []syntax.WordPart) bool {
	if len(parts) != 1 {
		return false
	}
	switch part := parts[0].(type) {
	case *syntax.DblQuoted:
		return isAllArguments(part.Parts)
	case *syntax.ParamExp:
		return part.Param != nil && part.Param.Value == "@" && isPlain(part) && part.Exp == nil
	}
	return false
}

func (r *reader) text(parts []syntax.WordPart, f *frame, in context) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(r.text(part.Parts, f, in))
		case *syntax.ParamExp:
			text.WriteString(r.parameter(part, f, in))
		case *syntax.CmdSubst:
			text.WriteString(r.substitute(part, f, in))
		default:
			r.consult(part, f, in)
			text.WriteString(Unknown)
		}
		if text.Len() > longestWord {
			break
		}
	}
	if !r.afford(text.Len()) || text.Len() > longestWord {
		return Unknown
	}
	return text.String()
}

// isPlain reports whether an expansion takes the whole of a variable's value.
func isPlain(p *syntax.ParamExp) bool {
	return !p.Excl && !p.Length && p.Index == nil && p.Slice == nil && p.Repl == nil
}

func (r *reader) parameter(p *syntax.ParamExp, f *frame, in context) string {
	if p.Param == nil || !isPlain(p) {
		return Unknown
	}
	value := r.variable(p.Param.Value, f)
	if p.Exp == nil {
		return value
	}
	switch p.Exp.Op {
	case syntax.DefaultUnsetOrNull, syntax.AssignUnsetOrNull, syntax.DefaultUnset:
		if value == "" && p.Exp.Word != nil {
			return r.text(p.Exp.Word.Parts, f, in)
		}
		return value
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		r.run.CanFail = true
		return value
	}
	return Unknown
}

// substitute reads the commands in $(…), and returns what they print where that can be told.
func (r *reader) substitute(s *syntax.CmdSubst, f *frame, in context) string {
	if name := onlyWord(s.Stmts); name != "" && f.inlineArgument > 0 {
		if value := r.environment(name); IsKnown(value) {
			return value // the kubelet has expanded it before the shell starts
		}
	}
	in.inBackquotes = in.inBackquotes || (s.Backquotes && strings.Contains(f.inline, `\`))
	in.outputIsRead = true
	in.shellWaits = true
	in.use = max(in.use, Consulted)
	first := len(r.run.Calls)
	r.statements(s.Stmts, f, in)
	if calls := r.run.Calls[first:]; len(calls) == 1 && calls[0].Program == "dirname" && len(calls[0].Args) == 1 {
		if file := calls[0].Args[0].Text; IsKnown(file) {
			return path.Dir(file)
		}
	}
	return Unknown
}

// onlyWord returns the text of statements that are one literal word, or "".
func onlyWord(statements []*syntax.Stmt) string {
	if len(statements) != 1 {
		return ""
	}
	call, isCall := statements[0].Cmd.(*syntax.CallExpr)
	if !isCall || len(call.Args) != 1 {
		return ""
	}
	return call.Args[0].Lit()
}
