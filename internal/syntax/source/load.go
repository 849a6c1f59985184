package source

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Batch is the files that a list of arguments leads to.
type Batch struct {
	Files []*File
	// Errors has one entry for each input that could not be read.
	Errors []error
}

// Load reads files, folders and "-" for stdin, in order. In a folder it reads
// the files with one of the extensions given, outside hidden folders.
func Load(paths []string, stdin io.Reader, extensions ...string) (batch Batch) {
	for _, entry := range List(paths, extensions...) {
		file, err := entry.Open(stdin)
		if err != nil {
			batch.Errors = append(batch.Errors, err)
			continue
		}
		batch.Files = append(batch.Files, file)
	}
	return batch
}

// List returns what [Load] would read.
func List(paths []string, extensions ...string) []Entry {
	hasExtension := func(name string) bool { return slices.Contains(extensions, strings.ToLower(filepath.Ext(name))) }
	isPassedOver := func(entry Entry) bool { return entry.Hidden != "" || entry.Kind == LinkedFolder }
	return slices.DeleteFunc(Search{Wants: hasExtension}.Find(paths), isPassedOver)
}

// Open reads a file, or standard input.
func (e *Entry) Open(stdin io.Reader) (*File, error) {
	switch e.Kind {
	case StdinEntry:
		return Read(StdinName, stdin)
	case ClosedFolder:
		return nil, e.Err
	}
	file, err := Open(e.Path)
	if err != nil {
		return nil, err
	}
	file.Walked = !e.Named
	return file, nil
}

// Scan reports whether a test holds for some stretch of a file that is too large,
// or too broken, to be read as text. Stretches overlap, so that no word is cut in
// two. They have no NUL bytes, so that UTF-16 reads as ASCII.
func Scan(path string, holds func([]byte) bool) (bool, error) {
	f, err := os.Open(path)
	if err != nil {
		return false, pathError(path, err)
	}
	defer f.Close()
	const stretch, overlap = 1 << 20, 256
	buffer := make([]byte, stretch+overlap)
	for offset := int64(0); ; offset += stretch {
		size, err := f.ReadAt(buffer, offset)
		if holds(bytes.ReplaceAll(buffer[:size], []byte{0}, nil)) {
			return true, nil
		}
		if errors.Is(err, io.EOF) {
			return false, nil
		}
		if err != nil {
			return false, pathError(path, err)
		}
	}
}
