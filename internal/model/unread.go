package model

import "github.com/probesmith/probesmith/internal/syntax/source"

// Unread is something that a run saw and could not read.
type Unread struct {
	Position source.Position
	// What names it, as in "HelmRelease/db".
	What  string
	Cause *UnreadCause
	// Named says that the user gave its path, and so expects it to be read.
	Named bool
}

// UnreadCause is one reason for leaving things unread.
type UnreadCause struct {
	// Code never changes, since programs test it.
	Code string
	// Summary completes "not read: ", and Hint says what to do about it.
	Summary, Hint string
	// HasSettings says that such a thing is sure to hold probe settings. Any other only may yield probes.
	HasSettings bool
}

// Blocks reports whether a check cannot pass for clean while this is unread.
func (u *Unread) Blocks() bool { return u.Cause.HasSettings || u.Named }
