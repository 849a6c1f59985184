package main

import (
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

func TestTheWholeFileIsParsed(t *testing.T) {
	for _, tt := range []struct {
		name, text string
		parses     bool
	}{
		{"a.yaml", "a: 1\n---\nb: 2\n", true},
		{"a.yaml", "a: 1\n---\nb: [\n", false},
		{"a.tf", "a = 1\nb = 2\n", true},
		{"a.tf", "a = 1\nb = [\n", false},
	} {
		testkit.Equal(t, tt.text, tt.parses, parse(tt.name, []byte(tt.text)) == nil)
	}
}
