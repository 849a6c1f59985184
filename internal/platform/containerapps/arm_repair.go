package containerapps

import (
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/probe/engine"
)

// Repair implements [shape.Repairer]. It makes the repairs of a Kubernetes probe, but a quoted number is no fault here, and stays.
func (armShape) Repair(probe *node, _ engine.Kind, allowed func(engine.Code) bool) (*node, []string) {
	fixed, paths := probeyaml.Repair(probe, allowed)
	if paths == nil {
		return probe, nil
	}
	draft := document.NewDraft(fixed)
	var faults []string
	for _, text := range paths {
		path := document.ParsePath(text)
		last := len(path) - 1
		before, wasThere := document.Place{Value: probe}.Follow(path)
		after, isThere := document.Place{Value: fixed}.Follow(path)
		switch {
		case !wasThere: // it has been moved there, which is counted where it was
		case isThere && document.Equal(evaluated.AsNumber(before.Value), after.Value):
			draft.Open(path[:last]).Set(path[last].Key, before.Value)
		default:
			faults = append(faults, text)
		}
	}
	return draft.Root(), faults
}
