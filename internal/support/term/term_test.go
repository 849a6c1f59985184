package term_test

import (
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/support/term"
	"github.com/probesmith/probesmith/internal/testkit"
)

func TestSafeEscapesWhatATerminalWouldActOn(t *testing.T) {
	for text, want := range map[string]string{
		"plain é 世界":      "plain é 世界",
		"a\x1b[2Jb\x7f":   `a\x1b[2Jb\x7f`,
		"a\r\nb\tc":       `a\r\nb\tc`,
		"é\u202eb\u2028c": `é\u202eb\u2028c`,
		"a\xffb":          `a\ufffdb`,
	} {
		testkit.Equal(t, text, want, term.Safe(text))
	}
}

func TestWidthCountsColumns(t *testing.T) {
	for text, want := range map[string]int{"": 0, "abc": 3, "世界": 4, "e\u0301": 1} {
		testkit.Equal(t, text, want, term.Width(text))
	}
}

func TestWrapAtTenColumns(t *testing.T) {
	for text, want := range map[string]string{
		"":                    "",
		"exactly 10":          "exactly 10",
		"one two three four":  "one two|three four",
		"/var/lib/data/file":  "/var/lib/|data/file",
		"abcdefghijklm":       "abcdefghij|klm",
		"世界世界世":               "世界世界世",
		"世界世界世界":              "世界世界世|界",
		"abcdefghije\u0301 z": "abcdefghij|e\u0301 z",
	} {
		testkit.Equal(t, text, want, strings.Join(term.Wrap(text, 10), "|"))
	}
}

func TestPaint(t *testing.T) {
	testkit.Equal(t, "on", "\x1b[31mx\x1b[0m", term.Palette(true).Paint(term.Red, "x"))
	testkit.Equal(t, "no text", "", term.Palette(true).Paint(term.Red, ""))
	testkit.Equal(t, "off", "x", term.Palette(false).Paint(term.Red, "x"))
}

func TestOnlyATerminalGetsColourAndProgress(t *testing.T) {
	var out strings.Builder
	testkit.Equal(t, "colour", false, term.PaletteFor(&out))
	progress := term.StartProgress(&out, "reading", 2)
	progress.Add(1)
	progress.Stop()
	testkit.Equal(t, "output", "", out.String())
}
