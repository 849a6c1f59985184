package engine

import "k8s.io/apimachinery/pkg/util/validation/field"

// Layer is the kind of place that a value comes from.
type Layer string

// The layers.
const (
	LayerPlatformDefault Layer = "platform-default"
	LayerOwnerDefault    Layer = "owner-default"
	LayerWritten         Layer = "written"
	LayerDerived         Layer = "derived"
	LayerPolicy          Layer = "policy"
	// LayerUnknown marks a value that could not be worked out.
	LayerUnknown Layer = "unknown"
)

// Step is one rule, aimed at one probe.
type Step struct {
	Kind Kind
	Rule Rule
	// Pattern says that the container was selected by a pattern. Under Merge, a
	// handler then adds no missing probe.
	Pattern bool

	// Layer and Name go into the sources of the values that the step sets.
	Layer Layer
	Name  string
	// Path is where the rule stands in the object that holds it.
	Path *field.Path
}

// Source says where a value comes from.
type Source struct {
	Layer Layer
	// Step is the step that set the value, or nil.
	Step *Step
	// Key leads from the step's rule, or else from the written probe, to what
	// set the value: "httpGet.path", "atLeast.timeoutSeconds", "from". For a
	// derived value it names the parameter.
	Key string
}

func (s *Step) source(key string) Source { return Source{Layer: s.Layer, Step: s, Key: key} }
