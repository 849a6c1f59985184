package bicep

import (
	"fmt"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/probe/engine"
)

// site is the [model.Site] of a container in Bicep. It refuses each change, and says how to make it by hand.
type site struct {
	model.Site
	container string
}

// Write implements [model.Site].
func (s site) Write(r *engine.Resolution) (refusals []engine.Diagnostic) {
	for _, k := range engine.Kinds() {
		if !r.Changed(k) {
			continue
		}
		at, setAt := s.Position(k, ""), s.SetAt(k)
		obstacle := model.Obstacle{
			Reason: "probesmith cannot edit Bicep",
			Hint: fmt.Sprintf("in %s %s, change %s at %s:%d: %s",
				setAt.Kind, setAt.Name, setAt.Path, at.File, at.Line, describeChange(r.Before[k], r.After[k])),
		}
		if setAt.Note != "" {
			obstacle.Hint += ". " + setAt.Note
		}
		refusals = append(refusals, obstacle.Refusal(s.container, k, r.Cause(k, "")))
	}
	return refusals
}

// Repairs implements [model.Site]. A repair of the compiled template would reach no file.
func (site) Repairs(engine.Kind, func(engine.Code) bool) []model.Repair { return nil }

// describeChange is [model.Difference], but that it gives every value of a new probe, since the user has to write them.
func describeChange(before, after *engine.Resolved) string {
	text := model.Difference(before, after)
	if before != nil || after == nil {
		return text
	}
	for _, action := range after.Actions {
		if action.Port != nil {
			text += ", port " + action.Port.String()
		}
		if action.Path != nil {
			text += ", path " + secret.InText(*action.Path)
		}
	}
	for _, field := range engine.NumberFields() {
		if value, isWritten := after.Get(field); isWritten {
			text += fmt.Sprintf(", %s %d", field, value)
		}
	}
	return text
}
