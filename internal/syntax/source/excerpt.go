package source

import (
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/probesmith/probesmith/internal/support/secret"
)

// Excerpt is a line of a file, parted around the text that it is quoted for.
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
	start, end := marked.Start, marked.Start
	for start > 0 && !isBreak(text[start-1]) && (marked.Start-start < excerptReach || !utf8.RuneStart(text[start])) {
		start--
	}
	for end < len(text) && !isBreak(text[end]) && (end-marked.Start < 2*excerptReach || !utf8.RuneStart(text[end])) {
		end++
	}
	marked.End = min(max(marked.End, marked.Start), end)

	masked := func(from, to int) string {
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
	e := Excerpt{masked(start, marked.Start), masked(marked.Start, marked.End), masked(marked.End, end), utf8.RuneCount(text[marked.Start:marked.End])}
	if start > 0 && !isBreak(text[start-1]) {
		e.Before = "..." + e.Before
	}
	if end < len(text) && !isBreak(text[end]) {
		e.After += "..."
	}
	return e
}

func isBreak(c byte) bool { return c == '\n' || c == '\r' }
