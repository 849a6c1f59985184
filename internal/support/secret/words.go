package secret

import "strings"

// word is one argument of a command.
type word struct {
	span
	// nested holds the stretches inside it that may be commands of their own: what is in quotes, and in "$(…)".
	nested []span
}

// splitScript cuts a part of a text into simple commands, roughly as a shell would. It is no
// parser, because a secret must be masked also in a script that is broken or is in another language.
func splitScript(text string, part span) (commands [][]word) {
	var command []word
	for at := part.start; at < part.end; {
		switch c := text[at]; {
		case c == ' ' || c == '\t' || c == '\r':
			at++
		case c == '\\' && at+1 < part.end && text[at+1] == '\n':
			at += 2
		case strings.IndexByte(commandEnds, c) >= 0:
			commands = append(commands, command)
			command = nil
			at++
		default:
			w := readWord(text, span{at, part.end})
			command = append(command, w)
			at = w.end
		}
	}
	return append(commands, command)
}

const commandEnds = "\n;|&()"

// readWord reads the word at the start of rest.
func readWord(text string, rest span) word {
	w := word{span: span{rest.start, rest.start}}
	for w.end < rest.end {
		switch c := text[w.end]; {
		case c == '\\':
			w.end += 2
		case c == '"' || c == '\'' || c == '`':
			w.nest(w.end+1, closingQuote(text, span{w.end + 1, rest.end}, c))
		case c == '$' && strings.HasPrefix(text[w.end:rest.end], "$("):
			w.nest(w.end+2, closingBracket(text, span{w.end + 2, rest.end}))
		case c == ' ' || c == '\t' || c == '\r' || strings.IndexByte(commandEnds, c) >= 0:
			return w
		default:
			w.end++
		}
	}
	w.end = min(w.end, rest.end)
	return w
}

// nest notes a stretch inside the word, and goes on after the character that closes it.
func (w *word) nest(start, end int) {
	w.nested = append(w.nested, span{start, end})
	w.end = end + 1
}

// closingQuote returns the end of rest if the quote is never closed.
func closingQuote(text string, rest span, quote byte) int {
	for at := rest.start; at < rest.end; at++ {
		if text[at] == quote {
			return at
		}
		if text[at] == '\\' && quote != '\'' {
			at++
		}
	}
	return rest.end
}

func closingBracket(text string, rest span) int {
	depth := 0
	for at := rest.start; at < rest.end; at++ {
		switch {
		case text[at] == '(':
			depth++
		case text[at] == ')' && depth == 0:
			return at
		case text[at] == ')':
			depth--
		}
	}
	return rest.end
}

// unquoted returns a stretch without the quotes around it, which may be escaped.
func unquoted(text string, s span) span {
	for _, quote := range [...]string{`"`, `'`, `\"`} {
		inner, opens := strings.CutPrefix(text[s.start:s.end], quote)
		inner, closes := strings.CutSuffix(inner, quote)
		if opens && closes && !strings.Contains(inner, quote) {
			return span{s.start + len(quote), s.end - len(quote)}
		}
	}
	return s
}
