package baseline

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Draft is a baseline that is about to be written.
type Draft struct {
	// Old holds the entries that it has now.
	Old  []Entry
	name string
	// file is nil if there is none yet.
	file *source.File
}

// OpenDraft refuses a path at which there is anything but a baseline or an empty file, so that a slip overwrites nothing.
func OpenDraft(name string) (*Draft, error) {
	info, err := os.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) && name != "-" {
		return &Draft{name: name}, nil
	}
	if name == "-" || (err == nil && !info.Mode().IsRegular()) {
		return nil, source.Errorf(source.Position{File: name}, "a baseline must be a regular file, not a folder, a link or a stream")
	}
	d := &Draft{name: name}
	d.file, err = source.Open(name)
	if err == nil && len(bytes.TrimSpace(d.file.Text)) > 0 {
		d.Old, err = Read(d.file)
	}
	if located, isLocated := errors.AsType[*source.Error](err); isLocated {
		located.Hint = "the file was not overwritten; give another name, or delete the file to start again"
	}
	return d, err
}

// Write replaces the old entries, and returns the number of distinct entries that it has written.
func (d *Draft) Write(ctx context.Context, entries []Entry) (int, error) {
	text, count, err := Text(entries)
	switch {
	case err != nil:
		return 0, err
	case d.file == nil:
		return count, create(d.name, text)
	}
	if bytes.Contains(d.file.Text, []byte("\r\n")) {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	if bytes.Equal(text, d.file.Text) {
		return count, nil
	}
	whole := source.Splice{End: len(d.file.Text), Text: string(text)}
	return count, source.Replace(ctx, []source.Edit{{File: d.file, Splices: []source.Splice{whole}}})
}

// create leaves no file behind if it cannot write all of it.
func create(name string, text []byte) error {
	err := os.WriteFile(name, text, 0o666)
	if inner, isAboutPath := errors.AsType[*fs.PathError](err); isAboutPath {
		_ = os.Remove(name)
		return source.Errorf(source.Position{File: name}, "cannot write: %v", inner.Err)
	}
	return err
}
