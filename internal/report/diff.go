package report

import (
	"bufio"
	"io"
	"strings"

	"github.com/probesmith/probesmith/internal/support/term"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

var diffStyles = map[byte]term.Style{'+': term.Green, '-': term.Red, '@': term.Cyan}

// Diffs writes edits as a unified diff. Off a terminal it is one that patch and git apply take.
func Diffs(w io.Writer, edits []source.Edit) error {
	out := bufio.NewWriter(w)
	palette := term.PaletteFor(w)
	onTerminal := term.IsTerminal(w)
	for _, edit := range edits {
		diff := edit.Diff()
		if !onTerminal {
			out.WriteString(diff)
			continue
		}
		for line := range strings.Lines(diff) {
			text := term.Safe(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
			if style, marked := diffStyles[line[0]]; marked {
				text = palette.Paint(style, text)
			}
			out.WriteString(text + "\n")
		}
	}
	return out.Flush()
}
