package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// MaxBytes is the size of the largest input that is read.
const MaxBytes = 256 << 20

// StdinName is the name of standard input in messages.
const StdinName = "<stdin>"

// File is one input, as text.
type File struct {
	Name string
	// Text is UTF-8, without a byte order mark.
	Text []byte
	// Live says that the text is a cluster's answer, whose lines mean nothing to the user.
	Live bool
	// Walked says that the file was found in a folder, and so may have nothing to do with probes.
	Walked bool

	// encoding is the one that the file's byte order mark names, or nil.
	encoding encoding.Encoding
	// info is nil for a stream.
	info fs.FileInfo
}

var encodingByMark = map[string]encoding.Encoding{
	"\xef\xbb": unicode.UTF8BOM,
	"\xff\xfe": unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM),
	"\xfe\xff": unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM),
}

// Open reads the file at path.
func Open(path string) (*File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, pathError(path, err)
	}
	defer f.Close()
	return Read(path, f)
}

// OpenRegular is [Open] for a path that the user has not named. It refuses a pipe or a device, which could hang.
func OpenRegular(path string) (*File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, pathError(path, err)
	}
	if !info.Mode().IsRegular() {
		return nil, Errorf(Position{File: path}, "not a regular file")
	}
	return Open(path)
}

// Read reads a stream to its end.
func Read(name string, r io.Reader) (*File, error) {
	var info fs.FileInfo
	tooLarge := Errorf(Position{File: name}, "larger than the limit of %d MiB", MaxBytes>>20)
	if f, ok := r.(*os.File); ok {
		if stat, err := f.Stat(); err == nil && stat.Mode().IsRegular() {
			if stat.Size() > MaxBytes {
				return nil, tooLarge
			}
			info = stat
		}
	}
	raw, err := readAll(io.LimitReader(r, MaxBytes+1), info)
	if err != nil {
		return nil, pathError(name, err)
	}
	if len(raw) > MaxBytes {
		return nil, tooLarge
	}
	file, err := New(name, raw)
	if err != nil {
		return nil, err
	}
	file.info = info
	return file, nil
}

// readAll allocates once if info gives the size.
func readAll(r io.Reader, info fs.FileInfo) ([]byte, error) {
	if info == nil {
		return io.ReadAll(r)
	}
	raw := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err := raw.ReadFrom(r)
	return raw.Bytes(), err
}

// New makes a File of bytes. It refuses bytes that are not text, and text
// with an unresolved merge conflict.
func New(name string, raw []byte) (*File, error) {
	mark := raw[:min(len(raw), 2)]
	f := &File{Name: name, Text: raw, encoding: encodingByMark[string(mark)]}
	if f.encoding != nil {
		// Decoding replaces what it cannot read, and writing that back would lose the original bytes.
		f.Text, _ = f.encoding.NewDecoder().Bytes(raw)
		if again, err := f.encode(f.Text); err != nil || !bytes.Equal(again, raw) {
			at := f.Position(max(bytes.IndexRune(f.Text, utf8.RuneError), 0))
			return nil, Errorf(at, "not valid in the encoding that its byte order mark names")
		}
	}
	if bytes.HasPrefix(raw, []byte("PK\x03\x04")) {
		return nil, &Error{
			Position: Position{File: name},
			Message:  "not a text file: it is a zip archive",
			Hint:     "if it is a saved plan, give the output of terraform show -json",
		}
	}
	if i := bytes.IndexByte(f.Text, 0); i >= 0 {
		return nil, Errorf(f.Position(i), "not a text file: it has a NUL byte")
	}
	if !utf8.Valid(f.Text) {
		i := firstInvalidByte(f.Text)
		return nil, &Error{
			Position: f.Position(i),
			Message:  fmt.Sprintf("not UTF-8 text: it has the byte 0x%02X", f.Text[i]),
			Hint:     "save it as UTF-8",
		}
	}
	if i := conflictMarker(f.Text); i >= 0 {
		return nil, &Error{Position: f.Position(i), Message: "unresolved merge conflict marker", Hint: "finish the merge first"}
	}
	return f, nil
}

// firstInvalidByte returns the offset at which a text stops being UTF-8.
func firstInvalidByte(text []byte) int {
	offset := 0
	for {
		r, size := utf8.DecodeRune(text[offset:])
		if r == utf8.RuneError && size <= 1 {
			return offset
		}
		offset += size
	}
}

// conflictMarker returns the offset of the first line that opens a merge conflict, or -1.
func conflictMarker(text []byte) int {
	for from := 0; ; from++ {
		i := bytes.Index(text[from:], []byte("<<<<<<<"))
		if i < 0 {
			return -1
		}
		from += i
		if from == 0 || text[from-1] == '\n' {
			return from
		}
	}
}

// encode turns text into bytes of the file's encoding, byte order mark included.
func (f *File) encode(text []byte) ([]byte, error) {
	return f.encoding.NewEncoder().Bytes(text)
}

// Position returns the place of an offset in Text. It reads all the text before the offset.
func (f *File) Position(offset int) Position {
	before := f.Text[:offset]
	lineStart := startOfLine(f.Text, offset)
	return Position{
		File:   f.Name,
		Line:   bytes.Count(before, []byte("\n")) + 1,
		Column: utf8.RuneCount(before[lineStart:]) + 1,
	}
}

// pathError drops the operation and the repeated path from an error of package os.
func pathError(path string, err error) *Error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return Errorf(Position{File: path}, "%v", err)
}
