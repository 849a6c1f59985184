package pipeline

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Print writes edited files. One is written byte for byte, in its own encoding. Several become one text, in UTF-8.
// Two formats cannot share that text, so a format in which nothing changes is left out.
func (in *Input) Print(w io.Writer, edits []source.Edit) error {
	f, edits, err := in.toPrint(edits)
	if err != nil || len(edits) == 0 {
		return err
	}
	if len(edits) == 1 {
		return edits[0].Write(w)
	}
	out := bufio.NewWriterSize(w, 1<<16)
	if joiner, joins := f.(format.Joiner); joins {
		joiner.Join(out, edits)
		return out.Flush()
	}
	for _, edit := range edits {
		out.Write(append(edit.Text(), '\n'))
	}
	return out.Flush()
}

// toPrint returns the format in which something changes, or else the first that has a file, and the edits of its files.
func (in *Input) toPrint(edits []source.Edit) (format.Format, []source.Edit, error) {
	formatOf := make(map[*source.File]int, len(in.files))
	for _, file := range in.files {
		formatOf[file.File.File] = file.format
	}
	byFormat := make([][]source.Edit, len(in.formats))
	var changed []int
	for _, edit := range edits {
		i, isInput := formatOf[edit.File]
		if !isInput {
			i = max(in.claim(&format.File{File: edit.File}).format, 0)
		}
		byFormat[i] = append(byFormat[i], edit)
		if len(edit.Splices) > 0 && !slices.Contains(changed, i) {
			changed = append(changed, i)
		}
	}
	slices.Sort(changed)
	if len(changed) > 1 {
		first, second := in.formats[changed[0]], in.formats[changed[1]]
		return nil, nil, fmt.Errorf("%s files and %s cannot be printed together; use -w or --diff", second.Name(), first.Name())
	}
	if len(changed) == 1 {
		return in.formats[changed[0]], byFormat[changed[0]], nil
	}
	for i, group := range byFormat {
		if group != nil {
			return in.formats[i], group, nil
		}
	}
	return nil, nil, nil
}
