package policy

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/syntax/strict"
)

// decoder reads a policy.
type decoder struct {
	strict.Decoder
	// notAPolicy says that the object is no policy at all.
	notAPolicy bool
}

func newDecoder() *decoder { return &decoder{Decoder: strict.Decoder{Noun: "a policy"}} }

// errors returns the faults of decoding and of validation, in the order of the file.
func (d *decoder) errors(p *Policy) []error {
	var errs []error
	for _, err := range d.locatedFaults(p) {
		errs = append(errs, err)
	}
	return errs
}

// locatedFaults is errors with the errors' own type. Validation is silent on a part that did not decode.
func (d *decoder) locatedFaults(p *Policy) []*source.Error {
	faults := d.Faults
	if !d.notAPolicy {
		for _, f := range p.Validate() {
			if !slices.ContainsFunc(d.Faults, func(known strict.Fault) bool { return overlaps(known, f) }) {
				faults = append(faults, f)
			}
		}
	}
	return strict.Locate(faults, p.locate)
}

// overlaps reports whether one fault is at, above or below the other.
func overlaps(a, b strict.Fault) bool {
	within := func(inner, outer string) bool {
		rest, ok := strings.CutPrefix(inner, outer)
		return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
	}
	return within(a.Path, b.Path) || within(b.Path, a.Path)
}
