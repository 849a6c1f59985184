package engine

import "k8s.io/apimachinery/pkg/util/validation/field"

// Layer is the kind of place that a value comes from.
type Layer string

// The layers.
const (
	// LayerPlatformDefault marks a value that the platform fills in.
	LayerPlatformDefault Layer = "platform-default"
	// LayerOwnerDefault marks a value that the container's owner, such as an operator, fills in.
	LayerOwnerDefault Layer = "owner-default"
	// LayerWritten marks a value that the user wrote.
	LayerWritten Layer = "written"
	// LayerDerived marks a value that the container's owner works out from a parameter.
	LayerDerived Layer = "derived"
	// LayerPolicy marks a value that a policy sets.
	LayerPolicy Layer = "policy"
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

// Source returns the source of a value that the step sets. key leads from its rule to what sets the value.
func (s *Step) Source(key string) Source {
	return Source{Layer: s.Layer, Step: s, Key: key}
}
