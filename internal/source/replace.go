package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace writes edits back to their files. It first writes every new file
// beside the old one, so that a full disk or a cancelled ctx changes nothing,
// and then renames each into place. Files with no splices are not touched.
func Replace(ctx context.Context, edits []Edit) error {
	type staged struct{ name, temporary, target string }
	var pending []staged
	defer func() {
		for _, s := range pending {
			_ = os.Remove(s.temporary)
		}
	}()

	for _, edit := range edits {
		if len(edit.Splices) == 0 {
			continue
		}
		target := realPath(edit.File.Name)
		temporary, err := stage(edit, target)
		if temporary != "" {
			pending = append(pending, staged{edit.File.Name, temporary, target})
		}
		if err == nil {
			err = context.Cause(ctx)
		}
		if err != nil {
			failure := pathError(edit.File.Name, err)
			failure.Message = "cannot write: " + failure.Message
			failure.Hint = "no file was changed"
			return failure
		}
	}
	for done := 0; len(pending) > 0; done++ {
		if err := os.Rename(pending[0].temporary, pending[0].target); err != nil {
			return &Error{
				Position{File: pending[0].name},
				"cannot replace: " + errors.Unwrap(err).Error(),
				fmt.Sprintf("%d files before it were changed; it and those after it were not", done),
			}
		}
		pending = pending[1:]
	}
	return nil
}

// stage writes the new file beside target, and returns its name even if writing fails.
func stage(edit Edit, target string) (string, error) {
	read := edit.File.info
	if read == nil {
		return "", errors.New("not a regular file")
	}
	if now, err := os.Stat(target); err != nil {
		return "", err
	} else if now.Size() != read.Size() || !now.ModTime().Equal(read.ModTime()) {
		return "", errors.New("it has changed since it was read")
	}

	f, err := os.CreateTemp(filepath.Dir(target), ".probesmith-*.tmp")
	if err != nil {
		return "", err
	}
	defer f.Close()
	if err := edit.Write(f); err != nil {
		return f.Name(), err
	}
	keepOwner(f, read)
	if err := f.Chmod(read.Mode() & (fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky)); err != nil {
		return f.Name(), err
	}
	if err := f.Sync(); err != nil {
		return f.Name(), err
	}
	return f.Name(), f.Close()
}
