package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/probesmith/probesmith/internal/azure"
	"github.com/probesmith/probesmith/internal/support/term"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// writeStream prints edited files. One is printed byte for byte, in its own
// encoding. Several become one YAML stream, or one Terraform file, in UTF-8.
func writeStream(w io.Writer, edits []source.Edit) error {
	// Terraform and YAML cannot share a stream, so a kind in which nothing changes is left out.
	var changed [2]bool
	var kinds [2][]source.Edit
	for _, edit := range edits {
		kind := 0
		if azure.IsTerraform(edit.File) {
			kind = 1
		}
		kinds[kind], changed[kind] = append(kinds[kind], edit), changed[kind] || len(edit.Splices) > 0
	}
	terraform := changed[1] || kinds[0] == nil
	if edits = kinds[0]; terraform {
		edits = kinds[1]
	}
	if changed[0] && changed[1] {
		return errors.New("Terraform files and manifests cannot be printed together; use -w or --diff") //nolint:staticcheck // it starts with a name
	}
	if len(edits) == 1 {
		return edits[0].Write(w)
	}
	out := bufio.NewWriterSize(w, 1<<16)
	stream := document.NewStream(out)
	for _, edit := range edits {
		if terraform {
			out.Write(append(edit.Text(), '\n'))
		} else {
			stream.Add(edit.Text())
		}
	}
	return out.Flush()
}

func writeDiffs(w io.Writer, edits []source.Edit) error {
	out, palette, onTerminal := bufio.NewWriter(w), term.PaletteFor(w), term.IsTerminal(w)
	styles := map[byte]term.Style{'+': term.Green, '-': term.Red, '@': term.Cyan}
	for _, edit := range edits {
		diff := edit.Diff()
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
	ctx, stop := interruptible(ctx)
	defer stop()
	return source.Replace(ctx, edits)
}
