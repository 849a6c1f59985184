package kustomize

import (
	"slices"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Outputs is what all the builds of an input come to. An object in one build may refer to an object in another.
type Outputs struct {
	// Files holds the manifests of each build. They are not on disk.
	Files []*format.File
	// BuiltElsewhere holds each Argo CD Application that an overlay outside the input builds too. It is empty in a run that only reads.
	BuiltElsewhere []*format.File
	taken          map[string]bool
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
		for _, o := range b.objects {
			if !s.in.OnlyReads && o.Kind == "Application" && s.isBuiltElsewhere(o) {
				outputs.BuiltElsewhere = append(outputs.BuiltElsewhere, &format.File{File: &source.File{Name: b.name(), Text: o.content}})
			}
		}
	}
	*OutputsOf(s.in) = outputs
}

func (s *schedule) isBuiltElsewhere(o *object) bool {
	return slices.ContainsFunc(o.layers(), func(l layer) bool { return l.text != nil && s.isUsedByOutsider(l.text.path, o.build) })
}
