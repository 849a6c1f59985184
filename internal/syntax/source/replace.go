package source

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Replace writes edits back to their files: all of them, or none. It first
// writes every new file beside the old one, so that a full disk or a cancelled
// ctx changes nothing, and then moves each into place. If a move fails, it puts
// back the files before it. Files with no splices are not touched.
func Replace(ctx context.Context, edits []Edit) error {
	var files []*replacement
	defer func() {
		for _, r := range files {
			r.discard()
		}
	}()
	for _, edit := range edits {
		if len(edit.Splices) == 0 {
			continue
		}
		r := &replacement{file: edit.File, target: RealPath(edit.File.Name)}
		files = append(files, r)
		if err := r.prepare(ctx, edit); err != nil {
			return writeError(edit.File, err, nothingChanged)
		}
	}
	for i, r := range files {
		if err := r.commit(); err != nil {
			return writeError(r.file, err, putBack(files[:i]))
		}
	}
	return nil
}

const nothingChanged = "no file was changed"

func writeError(file *File, err error, hint string) error {
	if link, ok := errors.AsType[*os.LinkError](err); ok {
		err = link.Err
	}
	failure := pathError(file.Name, err)
	failure.Message = "cannot write: " + failure.Message
	failure.Hint = hint
	return failure
}

// putBack restores files that have been replaced, and returns a hint that names any that it could not.
func putBack(replaced []*replacement) string {
	var stillChanged []string
	for _, r := range replaced {
		if r.restore() != nil {
			stillChanged = append(stillChanged, r.file.Name)
		}
	}
	if stillChanged == nil {
		return nothingChanged
	}
	return "these files were changed and could not be put back: " + strings.Join(stillChanged, ", ")
}

// replacement is one file on its way to new content.
type replacement struct {
	file *File
	// target is the file's path with links followed.
	target string
	// staged is the path of the new content beside target, or is empty.
	staged string
}

// checkWritable keeps a rename from getting round the file's own permissions.
func (r *replacement) checkWritable() error {
	read := r.file.info
	if read == nil {
		return errors.New("not a regular file")
	}
	now, err := os.Stat(r.target)
	if err != nil {
		return err
	}
	if now.Size() != read.Size() || !now.ModTime().Equal(read.ModTime()) {
		return errors.New("it has changed since it was read")
	}
	// The mode is tested by itself, because root may open any file.
	if now.Mode().Perm()&0o222 == 0 {
		return errors.New("the file is read-only")
	}
	f, err := os.OpenFile(r.target, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return f.Close()
}

// prepare does all that can fail before the file itself is touched.
func (r *replacement) prepare(ctx context.Context, edit Edit) error {
	if err := r.checkWritable(); err != nil {
		return err
	}
	if err := r.stage(edit); err != nil {
		return err
	}
	return context.Cause(ctx)
}

// stage writes the new content to a temporary file beside the target.
func (r *replacement) stage(edit Edit) error {
	f, err := os.CreateTemp(filepath.Dir(r.target), ".probesmith-*.tmp")
	if err != nil {
		return err
	}
	defer f.Close()
	r.staged = f.Name()
	if err := edit.Write(f); err != nil {
		return err
	}
	if err := copyAttributes(f, r.target, r.file.info); err != nil {
		return err
	}
	if err := f.Sync(); err != nil {
		return err
	}
	return f.Close()
}

func (r *replacement) commit() error {
	if err := moveIntoPlace(r.staged, r.target); err != nil {
		return err
	}
	r.staged = ""
	return nil
}

// restore gives the file the content and the time that it had when it was read.
func (r *replacement) restore() error {
	if err := r.stage(Edit{File: r.file}); err != nil {
		return err
	}
	if err := r.commit(); err != nil {
		return err
	}
	return os.Chtimes(r.target, time.Time{}, r.file.info.ModTime())
}

func (r *replacement) discard() {
	if r.staged != "" {
		_ = os.Remove(r.staged)
	}
}
