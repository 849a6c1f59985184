package source

import (
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/probesmith/probesmith/internal/support/secret"
)

// Excerpt is a line of a file, split around the text that a message points at.
type Excerpt struct {
	Before, Marked, After string
	// Columns is the length of the marked text in the file, in characters.
	Columns int
}

// Range is the bytes from Start up to End.
type Range struct{ Start, End int }

// A line may be megabytes long, so only this many bytes on each side are quoted.
const excerptReach = 72

// Quote returns the line on which marked starts. secrets are sorted, do not overlap, and are masked.
func Quote(text []byte, marked Range, secrets []Range) Excerpt {
	start := excerptStart(text, marked.Start)
	end := excerptEnd(text, marked.Start)
	marked.End = min(max(marked.End, marked.Start), end)
	excerpt := Excerpt{
		Before:  maskedText(text, start, marked.Start, secrets),
		Marked:  maskedText(text, marked.Start, marked.End, secrets),
		After:   maskedText(text, marked.End, end, secrets),
		Columns: utf8.RuneCount(text[marked.Start:marked.End]),
	}
	if start > 0 && !isBreak(text[start-1]) {
		excerpt.Before = "..." + excerpt.Before
	}
	if end < len(text) && !isBreak(text[end]) {
		excerpt.After += "..."
	}
	return excerpt
}

// excerptStart goes back to the start of the line, or on a long line to the start of a character.
func excerptStart(text []byte, from int) int {
	start := from
	for start > 0 && !isBreak(text[start-1]) {
		if from-start >= excerptReach && utf8.RuneStart(text[start]) {
			break
		}
		start--
	}
	return start
}

// excerptEnd goes on to the end of the line, or on a long line to the end of a character.
func excerptEnd(text []byte, from int) int {
	end := from
	for end < len(text) && !isBreak(text[end]) {
		if end-from >= 2*excerptReach && utf8.RuneStart(text[end]) {
			break
		}
		end++
	}
	return end
}

// maskedText returns text[from:to] with a mask in the place of each secret.
func maskedText(text []byte, from, to int, secrets []Range) string {
	var out strings.Builder
	first := sort.Search(len(secrets), func(i int) bool { return secrets[i].End > from })
	for _, s := range secrets[first:] {
		if s.Start >= to || from >= to {
			break
		}
		out.Write(text[from:max(from, s.Start)])
		out.WriteString(secret.Mask)
		from = min(s.End, to)
	}
	out.Write(text[from:to])
	return out.String()
}

func isBreak(c byte) bool { return c == '\n' || c == '\r' }
