package cli

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/probesmith/probesmith/internal/document"
	"github.com/probesmith/probesmith/internal/source"
	"github.com/probesmith/probesmith/internal/term"
)

// writeStream prints edited files. One is printed byte for byte, in its own
// encoding. Several become one YAML stream in UTF-8.
func writeStream(w io.Writer, edits []source.Edit) error {
	if len(edits) == 1 {
		return edits[0].Write(w)
	}
	out := bufio.NewWriterSize(w, 1<<16)
	stream := document.NewStream(out)
	for _, edit := range edits {
		stream.Add(edit.Text())
	}
	return out.Flush()
}

func writeDiffs(w io.Writer, edits []source.Edit) error {
	out, palette, onTerminal := bufio.NewWriter(w), term.PaletteFor(w), term.IsTerminal(w)
	styles := map[byte]term.Style{'+': term.Green, '-': term.Red, '@': term.Cyan}
	for _, edit := range edits {
		diff, err := edit.Diff()
		if err != nil {
			return err
		}
		if !onTerminal {
			out.WriteString(diff)
			continue
		}
		for line := range strings.Lines(diff) {
			text := term.Safe(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
			if style, marked := styles[line[0]]; marked {
				text = palette.Paint(style, text)
			}
			out.WriteString(text + "\n")
		}
	}
	return out.Flush()
}

// replaceFiles holds off signals, so that an interrupt leaves all files changed or none.
func replaceFiles(ctx context.Context, edits []source.Edit) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	return source.Replace(ctx, edits)
}
