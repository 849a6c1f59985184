package format

import (
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// File is an input that has been opened.
type File struct {
	*source.File
	Setting
	// Real is its absolute path, with links followed.
	Real string
	// OtherPaths holds the other paths in the input that lead to it.
	OtherPaths []string
}

// Setting is what the folders around a file say about it.
type Setting struct {
	// Patch is nil unless the file is applied to others as a patch.
	Patch *model.PatchUse
	// InUnread says that the file belongs to something, such as a chart, that is reported as unread in its place.
	InUnread bool
	// InChart says that the file belongs to a chart which is read, and so is not read by itself.
	InChart bool
	// IsNamedFolder says that the file stands for a folder that the user has named.
	IsNamedFolder bool
	// IsArchive says that the file is no text. It is claimed by its name, and its format opens it.
	IsArchive bool
}

// Found is what the paths given lead to. A [Surveyor] may add entries, remove them, and give them a setting.
type Found struct {
	Entries []Entry
	// Unread lists what is reported in the place of the entries that have been removed.
	Unread []model.Unread
	// Named holds the real paths that the user has given.
	Named map[string]bool
	// MayAdd reports whether a file that the walk has left out may be read even so, by its real path.
	MayAdd func(path string) bool
}

// Entry is something that has been found, and is not opened yet.
type Entry struct {
	source.Entry
	Setting
}

// IsPlainFile is false for standard input, for a folder, and for a file in a hidden folder, which is only peeked at.
func (e *Entry) IsPlainFile() bool { return e.Kind == source.FileEntry && e.Hidden == "" }
