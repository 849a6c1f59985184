// Package source reads the user's files and writes them back.
package source

import (
	"cmp"
	"fmt"
	"strconv"
)

// Position is a place in a file. Lines and columns count from 1, and columns
// count characters; zero means not known.
type Position struct {
	File         string
	Line, Column int
}

func (p Position) String() string {
	text := p.File
	if p.Line > 0 {
		text += ":" + strconv.Itoa(p.Line)
		if p.Column > 0 {
			text += ":" + strconv.Itoa(p.Column)
		}
	}
	return text
}

// Compare orders positions by file, line and column.
func (p Position) Compare(other Position) int {
	return cmp.Or(cmp.Compare(p.File, other.File), p.Line-other.Line, p.Column-other.Column)
}

// Error is a fault in the user's input.
type Error struct {
	Position
	Message string
	// Hint says what to do about it, and may be empty.
	Hint string
}

// Errorf returns an Error with no hint.
func Errorf(at Position, format string, args ...any) *Error {
	return &Error{Position: at, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string {
	if e.File == "" {
		return e.Message
	}
	return fmt.Sprint(e.Position, ": ", e.Message)
}
