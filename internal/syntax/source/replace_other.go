//go:build !linux

package source

import (
	"io/fs"
	"os"
)

// moveIntoPlace writes over the old file. Outside Linux an ACL cannot be copied
// to a new file with the standard library, and this keeps it.
func moveIntoPlace(staged, target string) error {
	content, err := os.ReadFile(staged)
	if err != nil {
		return err
	}
	f, err := os.OpenFile(target, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	// Removing the staged copy first frees the room that the file may grow by.
	if err := os.Remove(staged); err != nil {
		return err
	}
	if _, err := f.Write(content); err != nil {
		return err
	}
	if err := f.Truncate(int64(len(content))); err != nil {
		return err
	}
	return f.Close()
}

// copyAttributes has nothing to do, since the old file stays.
func copyAttributes(*os.File, string, fs.FileInfo) error { return nil }
