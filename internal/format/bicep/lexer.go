package bicep

import (
	"strings"
	"unicode/utf8"
)

type tokenKind uint8

const (
	// word is a name, a keyword or a number.
	word tokenKind = iota
	// plainString has no interpolation.
	plainString
	// stringPiece is what stands before, between or after the interpolations of a string.
	stringPiece
	// mark is one character of punctuation, or the "${" that starts an interpolation.
	mark
)

// token is one of a file's. Comments and white space make none.
type token struct {
	kind tokenKind
	// text is without the quotes of a plain string, whose escapes stay as they are written.
	text         string
	start, end   int
	line, column int
	startsLine   bool
	// length counts the tokens of the group that an opening bracket starts, with both brackets. For any other token it is 1.
	length int
}

// is reports whether the token is a word or a mark with this text.
func (t *token) is(text string) bool { return t.text == text && (t.kind == word || t.kind == mark) }

// quoting is how a string is written.
type quoting struct {
	quote string
	// hole starts an interpolation. It is empty for a string that can have none.
	hole string
}

// opening is a bracket that is not closed yet.
type opening struct {
	index int
	// inString is set for the start of an interpolation.
	inString *quoting
}

// lexer finds the tokens of any text. It leaves all faults to the compiler.
type lexer struct {
	text   string
	offset int
	tokens []token
	open   []opening
	// counted is the offset that line and column are for.
	counted, line, column int
	lastLine              int
}

func lex(text string) span {
	l := &lexer{text: text, line: 1, column: 1}
	for l.offset < len(text) {
		l.step()
	}
	for _, unclosed := range l.open {
		l.tokens[unclosed.index].length = len(l.tokens) - unclosed.index
	}
	return l.tokens
}

func (l *lexer) step() {
	rest := l.text[l.offset:]
	afterDollars := strings.TrimLeft(rest[:min(len(rest), 64)], "$")
	switch c := rest[0]; {
	case c == ' ' || c == '\t' || c == '\r' || c == '\n':
		l.offset++
	case strings.HasPrefix(rest, "//"), c == '#':
		l.skipPast("\n", 1)
	case strings.HasPrefix(rest, "/*"):
		l.skipPast("*/", 2)
	case strings.HasPrefix(afterDollars, "'''"):
		l.multiLineString(strings.Index(rest, "'''"))
	case c == '\'':
		l.stringFrom(l.offset+1, &quoting{quote: "'", hole: "${"}, plainString)
	case isWordByte(c):
		end := 1
		for end < len(rest) && isWordByte(rest[end]) {
			end++
		}
		l.emit(word, rest[:end], l.offset+end)
	default:
		_, size := utf8.DecodeRuneInString(rest)
		l.punctuation(rest[:size])
	}
}

func isWordByte(c byte) bool {
	return c == '_' || ('0' <= c && c <= '9') || ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z')
}

func (l *lexer) skipPast(closer string, openerLength int) {
	_, rest, _ := strings.Cut(l.text[l.offset+openerLength:], closer)
	l.offset = len(l.text) - len(rest)
}

// multiLineString takes one that has so many dollar signs before it. It takes as many to start an interpolation.
func (l *lexer) multiLineString(dollars int) {
	q := &quoting{quote: "'''"}
	if dollars > 0 {
		q.hole = strings.Repeat("$", dollars) + "{"
	}
	l.stringFrom(l.offset+dollars+len(q.quote), q, plainString)
}

// stringFrom takes a string up to its end or its next interpolation. kind is that of the token if the string ends.
func (l *lexer) stringFrom(contentStart int, q *quoting, kind tokenKind) {
	isOneLine := q.quote == "'"
	for at := contentStart; at < len(l.text); at++ {
		switch rest := l.text[at:]; {
		case isOneLine && rest[0] == '\\':
			at++
		case isOneLine && rest[0] == '\n':
			l.emit(stringPiece, "", at)
			return
		case q.hole != "" && strings.HasPrefix(rest, q.hole):
			l.emit(stringPiece, "", at)
			l.open = append(l.open, opening{index: len(l.tokens), inString: q})
			l.emit(mark, "${", at+len(q.hole))
			return
		case strings.HasPrefix(rest, q.quote) && (isOneLine || !strings.HasPrefix(rest, "''''")):
			l.emit(kind, l.text[contentStart:at], at+len(q.quote))
			return
		}
	}
	l.emit(stringPiece, "", len(l.text))
}

func (l *lexer) punctuation(character string) {
	l.emit(mark, character, l.offset+len(character))
	switch character {
	case "(", "[", "{":
		l.open = append(l.open, opening{index: len(l.tokens) - 1})
	case ")", "]", "}":
		if len(l.open) == 0 {
			return
		}
		closed := l.open[len(l.open)-1]
		l.open = l.open[:len(l.open)-1]
		l.tokens[closed.index].length = len(l.tokens) - closed.index
		if closed.inString != nil {
			l.stringFrom(l.offset, closed.inString, stringPiece)
		}
	}
}

// emit adds the token that goes from the offset up to end.
func (l *lexer) emit(kind tokenKind, text string, end int) {
	l.countTo(l.offset)
	l.tokens = append(l.tokens, token{
		kind:       kind,
		text:       text,
		start:      l.offset,
		end:        end,
		line:       l.line,
		column:     l.column,
		startsLine: l.line > l.lastLine,
		length:     1,
	})
	l.offset = end
	l.countTo(end)
	l.lastLine = l.line
}

func (l *lexer) countTo(offset int) {
	for _, character := range l.text[l.counted:offset] {
		l.column++
		if character == '\n' {
			l.line++
			l.column = 1
		}
	}
	l.counted = offset
}
