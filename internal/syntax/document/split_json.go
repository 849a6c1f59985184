package document

import (
	"iter"

	"github.com/go-json-experiment/json/jsontext"
)

// Members yields a span for each value of a JSON object with its key, or for each item of an array with "".
// It builds no tree, and yields nothing for a span that is neither.
func (s *Span) Members() iter.Seq2[string, Span] {
	return func(yield func(string, Span) bool) {
		if !s.IsWellFormed() {
			return
		}
		text := s.Text()
		decoder := newJSONDecoder(text)
		container := decoder.PeekKind()
		if container != '{' && container != '[' {
			return
		}
		_, _ = decoder.ReadToken() // [Split] has seen that the text is well formed
		member := *s
		for hasMember(decoder) {
			key := ""
			if container == '{' {
				token, _ := decoder.ReadToken()
				key = token.String()
			}
			value, _ := decoder.ReadValue()
			end := s.Start + int(decoder.InputOffset())
			member = member.startingAt(end - len(value))
			member.End = end
			if !yield(key, member) {
				return
			}
		}
	}
}

func hasMember(decoder *jsontext.Decoder) bool {
	next := decoder.PeekKind()
	return next != '}' && next != ']' && next != 0
}

// Member follows keys through nested JSON objects, and takes the first of two equal keys. The span is empty if a key is missing.
func (s *Span) Member(keys ...string) Span {
	if len(keys) == 0 {
		return *s
	}
	for key, member := range s.Members() {
		if key == keys[0] {
			return member.Member(keys[1:]...)
		}
	}
	return s.startingAt(s.Start)
}
