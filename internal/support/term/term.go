// Package term writes for a person: colour and progress on a terminal, and plain text anywhere else.
package term

import (
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"golang.org/x/term"
)

// IsTerminal reports whether a stream is a terminal that understands escape codes.
func IsTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}

// Palette colours text if it is on.
type Palette bool

// PaletteFor turns colour on for a terminal, unless NO_COLOR is set.
func PaletteFor(w io.Writer) Palette { return Palette(IsTerminal(w) && os.Getenv("NO_COLOR") == "") }

// Style is a parameter of the terminal's "select graphic rendition" code.
type Style string

// The styles.
const (
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Paint returns text in a style.
func (p Palette) Paint(style Style, text string) string {
	if !p || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Safe escapes the characters in users' text that a terminal would act on, line
// breaks and the marks that reverse the direction of text among them.
func Safe(text string) string {
	first := 0 // the first byte that is not printable ASCII; most texts have none
	for first < len(text) && text[first] >= ' ' && text[first] < 0x7f {
		first++
	}
	if !strings.ContainsFunc(text[first:], isUnsafe) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		if isUnsafe(r) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

func isUnsafe(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == utf8.RuneError
}

// Width returns the number of columns that text takes on a terminal.
func Width(text string) int {
	if isASCII(text) {
		return len(text)
	}
	return uniseg.StringWidth(text)
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// Wrap breaks text into lines of at most width columns: at a space if it can,
// and else after punctuation, as in a long path.
func Wrap(text string, width int) []string {
	var lines []string
	for len(text) > width {
		fits := bytesThatFit(text, width)
		if fits == len(text) {
			break
		}
		cut := strings.LastIndexByte(text[:fits+1], ' ')
		if cut <= 0 {
			cut = strings.LastIndexAny(text[:fits], "/.,:") + 1
		}
		if cut <= 0 {
			cut = fits
		}
		lines = append(lines, text[:cut])
		text = strings.TrimLeft(text[cut:], " ")
	}
	return append(lines, text)
}

// bytesThatFit returns the length of the longest start of text that takes at most width
// columns, and is at least one character. text has more than width bytes.
func bytesThatFit(text string, width int) int {
	fits := 0
	if isASCII(text[:width+1]) {
		fits = width // each byte takes one column
	}
	usedColumns := fits
	for state := -1; fits < len(text); {
		cluster, _, columns, next := uniseg.FirstGraphemeClusterInString(text[fits:], state)
		usedColumns += columns
		if usedColumns > width && fits > 0 {
			break
		}
		fits += len(cluster)
		state = next
	}
	return fits
}
