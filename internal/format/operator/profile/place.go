package profile

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/probesmith/probesmith/probe/engine"
)

// Place is where a resource sets probes. It has one of Path, Keys and Patch.
// In a path, {probe} is "liveness" and so on, and "[name=x]" picks a list's item.
type Place struct {
	// Path leads to a stanza in the shape of a probe.
	Path string `json:"path,omitempty"`
	// Keys holds a path for each number, or for an exec handler's command, that stands by itself.
	Keys map[engine.Field]string `json:"keys,omitempty"`
	// Patch leads to a JSON patch, which may be in a string. It is read, and never written.
	Patch string `json:"patch,omitempty"`
	// Container is the JSON pointer of the container in what the patch is applied to.
	Container string `json:"container,omitempty"`

	Settings `json:",inline"`
}

// Settings says what a place takes, and how the operator merges it.
type Settings struct {
	// Probes lists the probes that have a stanza. By default all three do.
	Probes []string `json:"probes,omitzero"`
	// Fields lists the numbers that a stanza takes. By default it takes all six.
	Fields []engine.Field `json:"fields,omitzero"`
	// OtherKeys are the operator's own keys in a stanza.
	OtherKeys []string `json:"otherKeys,omitempty"`
	// Handler is what the operator does with a handler. By default it ignores it.
	Handler HandlerMode `json:"handler,omitempty"`
	// HandlerTypes lists the types of handler that are taken. By default all are.
	HandlerTypes []engine.HandlerType `json:"handlerTypes,omitzero"`
	// Stacks lists, for the mode Evicts, the types that stand beside the operator's handler even so.
	Stacks []engine.HandlerType `json:"stacks,omitempty"`
	// Completes holds, by type, what the operator puts into a handler that lacks it.
	Completes engine.Handler `json:"completes,omitzero"`
	// GapHandlers holds, by probe, the handler that a stanza with none gets in the place of the operator's own.
	GapHandlers map[string]engine.Handler `json:"gapHandlers,omitempty"`
	// Adds says that a stanza can add a probe.
	Adds bool `json:"adds,omitzero"`
	// IgnoresZero lists the numbers for which 0 keeps the operator's default.
	IgnoresZero []engine.Field `json:"ignoresZero,omitempty"`
	// Replaces says that a stanza drops all of the defaults.
	Replaces bool `json:"replaces,omitzero"`
	// ReplacesWithHandler says that a stanza drops the defaults only if it has a handler.
	ReplacesWithHandler bool `json:"replacesWithHandler,omitzero"`
	// Gaps are the defaults that apply once the others are dropped.
	Gaps engine.Settings `json:"gaps,omitzero"`
	// RemovedBy holds values, by their paths, that switch the probe off.
	RemovedBy map[string]jsontext.Value `json:"removedBy,omitempty"`
	// Needs holds values, by their paths, that are written beside a stanza if the resource lacks them.
	Needs map[string]jsontext.Value `json:"needs,omitempty"`
	// Schemaless says that the API server takes anything in a stanza.
	Schemaless bool `json:"schemaless,omitzero"`
	// Excludes is a path that the operator refuses together with a stanza.
	Excludes string `json:"excludes,omitempty"`
	// Fallback says that the place is written to only for what the other places cannot say.
	Fallback bool `json:"fallback,omitzero"`
	// Inherited says that the stanza is another container's. What is ignored of it here is no fault.
	Inherited bool `json:"inherited,omitzero"`
	// Hazard says what goes wrong if the resource has a stanza here, as in "the operator crashes".
	Hazard string `json:"hazard,omitempty"`
	// Blocked, unless it is empty, says why nothing may be written here.
	Blocked string `json:"blocked,omitempty"`
	// KeepsRemoved says that the operator decodes a patched pod over the old one, so that only a null takes anything out.
	KeepsRemoved bool `json:"keepsRemoved,omitzero"`
	// Documented says that the operator's manual gives its real defaults, whatever the descriptions in its CRD say.
	Documented bool `json:"documented,omitzero"`
}

// HandlerMode is what an operator does with a handler in a stanza.
type HandlerMode string

// The modes.
const (
	// HandlerFixed ignores the stanza's handler.
	HandlerFixed HandlerMode = ""
	// HandlerWhole puts the stanza's handler in the place of the operator's.
	HandlerWhole HandlerMode = "Whole"
	// HandlerRequired is HandlerWhole, but a stanza without a handler leaves the probe with none.
	HandlerRequired HandlerMode = "Required"
	// HandlerEvicts merges by field, and another type evicts the operator's.
	HandlerEvicts HandlerMode = "Evicts"
	// HandlerStacks merges by field, and another type stands beside the operator's.
	HandlerStacks HandlerMode = "Stacks"
	// HandlerNeedsNull is HandlerStacks, but a null for the old handler, together with "$patch: replace", removes it.
	HandlerNeedsNull HandlerMode = "NeedsNull"
	// HandlerStrategic is HandlerStacks, but a null removes any key, and "$patch: replace" replaces the probe.
	HandlerStrategic HandlerMode = "Strategic"
	// HandlerUnknown says that nobody knows how a stanza is merged. Only the complete probe, with its old handler, is written.
	HandlerUnknown HandlerMode = "Unknown"
)

// HandlerModes lists the modes that have a name.
var HandlerModes = []HandlerMode{
	HandlerWhole, HandlerRequired, HandlerEvicts, HandlerStacks, HandlerNeedsNull, HandlerStrategic, HandlerUnknown,
}

// IsFor reports whether the place has settings for a probe.
func (p *Place) IsFor(k engine.Kind) bool {
	return p.Probes == nil || slices.Contains(p.Probes, k.String())
}

// Mode returns how handlers are merged. The operations of a patch work as a strategic merge does.
func (p *Place) Mode() HandlerMode {
	switch {
	case p.Patch != "":
		return HandlerStrategic
	case p.Keys[engine.FieldCommand] != "":
		return HandlerWhole
	case p.Keys != nil:
		return HandlerFixed
	}
	return p.Handler
}

// TakesNumber reports whether the place has a field for a number.
func (p *Place) TakesNumber(f engine.Field) bool {
	if p.Keys != nil {
		return p.Keys[f] != ""
	}
	return p.Patch != "" || p.Fields == nil || slices.Contains(p.Fields, f)
}

// Uses reports whether the operator uses this value of a number.
func (p *Place) Uses(f engine.Field, value int64) bool {
	return p.TakesNumber(f) && (value != 0 || p.Patch != "" || !slices.Contains(p.IgnoresZero, f))
}

// TakesHandler reports whether the operator uses a handler of this type.
func (p *Place) TakesHandler(t engine.HandlerType) bool {
	switch {
	case p.Mode() == HandlerFixed:
		return false
	case p.Keys != nil:
		return t == engine.HandlerExec
	}
	return p.HandlerTypes == nil || slices.Contains(p.HandlerTypes, t)
}

// ChangesHandlers reports whether the place is known to change a handler.
func (p *Place) ChangesHandlers() bool { return p.Mode() != HandlerFixed && p.Mode() != HandlerUnknown }

// IsWritable reports whether a change may go there.
func (p *Place) IsWritable() bool { return p.Patch == "" && p.Hazard == "" && !p.Inherited }
