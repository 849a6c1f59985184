package kustomize

import (
	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Outputs is what all the builds of an input come to. An object in one build may refer to an object in another.
type Outputs struct {
	// Files holds the manifests of each build. They are not on disk.
	Files []*format.File
	taken map[string]bool
}

// OutputsOf is empty until the input's kustomizations have been read, which is before its other YAML is.
func OutputsOf(in *format.Input) *Outputs {
	return format.Once(in, func() *Outputs { return &Outputs{} })
}

// StandFor reports whether a file reaches the cluster through a build, and so maybe not as it is written.
func (o *Outputs) StandFor(file *format.File) bool { return o.taken[file.Real] }

func (s *schedule) publishOutputs() {
	outputs := Outputs{taken: s.taken}
	for _, b := range succeeded(s.done) {
		outputs.Files = append(outputs.Files, &format.File{File: &source.File{Name: b.position().File, Text: b.manifests}})
	}
	*OutputsOf(s.in) = outputs
}
