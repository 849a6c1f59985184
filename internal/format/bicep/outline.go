package bicep

import (
	"iter"
	"slices"
)

// span is tokens that follow one another. Its methods find the outline of Bicep, which is all that is needed to follow
// references and to give lines. They make no sense of expressions: the compiler does that.
type span []token

// outer yields the index of each token that is in no bracket of the span. It leaves out closing brackets.
func (s span) outer() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < len(s); i += s[i].length {
			if !yield(i) {
				return
			}
		}
	}
}

// has reports whether there is a word or a mark with this text at an index, which may be outside the span.
func (s span) has(i int, text string) bool { return i >= 0 && i < len(s) && s[i].is(text) }

// group returns the bracket at an index, and all up to the one that closes it.
func (s span) group(i int) span { return s[i:min(i+s[i].length, len(s))] }

// inside returns what stands between the brackets, if the whole span is one group that opens so. Otherwise it returns nil.
func (s span) inside(bracket string) span {
	if len(s) < 2 || !s.has(0, bracket) || s[0].length != len(s) {
		return nil
	}
	return s[1 : len(s)-1]
}

// beginsPart reports whether the token at an index begins an item, a property or a declaration, by starting its line.
// A conditional and a loop may go on over several lines.
func (s span) beginsPart(i int) bool {
	goesOn := s.has(i, "?") || s.has(i, ":") || s.has(i-1, "?") || s.has(i-1, ":")
	return s[i].startsLine && !goesOn
}

// parts cuts the inside of a list or an object into its items or its properties.
func (s span) parts() (parts []span) {
	start := 0
	cut := func(end, next int) {
		if end > start {
			parts = append(parts, s[start:end])
		}
		start = next
	}
	for i := range s.outer() {
		if s.has(i, ",") {
			cut(i, i+1)
		} else if s.beginsPart(i) {
			cut(i, i)
		}
	}
	cut(len(s), len(s))
	return parts
}

// isKey reports whether the token at an index is the key of a property.
func (s span) isKey(i int) bool {
	isName := s[i].kind == word || s[i].kind == plainString
	return isName && s.has(i+1, ":") && (i == 0 || s.has(i-1, "{") || s.has(i-1, ",") || s.beginsPart(i))
}

// properties returns those of an object that have a plain key, each from its key on. It returns nil for any other value.
func (s span) properties() map[string]span {
	var properties map[string]span
	for _, part := range s.inside("{").parts() {
		if !part.isKey(0) {
			continue
		}
		if properties == nil {
			properties = map[string]span{}
		}
		properties[part[0].text] = part
	}
	return properties
}

// value returns what follows the key of a property, which may be nil.
func (s span) value() span { return s[min(len(s), 2):] }

// body returns the object at the end of "if (…) {…}" or of "[for … : {…}]". For any other value it returns the span itself.
func (s span) body() span {
	clause := s
	if loop := s.inside("["); loop.has(0, "for") {
		clause = loop
	} else if !s.has(0, "if") {
		return s
	}
	last := 0
	for i := range clause.outer() {
		last = i
	}
	isConditional := slices.ContainsFunc(slices.Collect(clause.outer()), func(i int) bool { return clause.has(i, "?") })
	if !clause.has(last, "{") || isConditional {
		return s
	}
	return clause[last:]
}

// declaration is one at the top of a file, from its keyword on.
type declaration struct{ span }

var keywords = []string{
	"param", "var", "resource", "module", "output", "type", "func", "import", "extension", "provider",
	"metadata", "targetScope", "using", "extends", "test", "assert",
}

// declarations leaves out decorators.
func (s span) declarations() (all []declaration) {
	start := -1
	cut := func(end int) {
		if start >= 0 {
			all = append(all, declaration{s[start:end]})
		}
		start = -1
	}
	for i := range s.outer() {
		switch {
		case !s[i].startsLine:
		case s.has(i, "@"):
			cut(i)
		case s[i].kind == word && slices.Contains(keywords, s[i].text) && !s.has(i-1, ":") && !s.has(i-1, "="):
			cut(i)
			start = i
		}
	}
	cut(len(s))
	return all
}

func (d declaration) keyword() string { return d.span[0].text }

// name returns "" if nothing follows the keyword.
func (d declaration) name() string {
	if len(d.span) < 2 {
		return ""
	}
	return d.span[1].text
}

// stringAt returns the plain string at an index, or nil.
func (s span) stringAt(i int) *token {
	if i < 0 || i >= len(s) || s[i].kind != plainString {
		return nil
	}
	return &s[i]
}

// assigned returns what follows the "=", or nil.
func (d declaration) assigned() span {
	for i := range d.outer() {
		if d.has(i, "=") {
			return d.span[i+1:]
		}
	}
	return nil
}

// path returns the string with which the declaration names another file or something in a registry, or nil.
func (d declaration) path() *token {
	switch d.keyword() {
	case "module", "test":
		return d.stringAt(2)
	case "using", "extends", "extension", "provider":
		return d.stringAt(1)
	case "import":
		if d.has(len(d.span)-2, "from") {
			return d.stringAt(len(d.span) - 1)
		}
	}
	return nil
}

// calls yields each call of one of some functions, from its namespace, if it has one, to its closing bracket.
// It does not look inside such a call.
func (s span) calls(functions []string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for i := 0; i < len(s); i++ {
			if s[i].kind != word || !slices.Contains(functions, s[i].text) || !s.has(i+1, "(") {
				continue
			}
			start, end := i, i+1+len(s.group(i+1))
			if s.has(i-1, ".") && i >= 2 {
				start = i - 2
			}
			if !yield(s[start:end]) {
				return
			}
			i = end - 1
		}
	}
}
