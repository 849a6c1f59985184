package tfconfig

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// sharedValue is a large variable or local of a root module, and the steps that it took.
type sharedValue struct {
	value         cty.Value
	isWhollyKnown bool
	steps         int
}

// shared returns what workOut gives for a key such as "var.apps". Each part of a root has a module
// of its own, so the root keeps a costly value for the other parts. Each of those is still charged for it.
func (m *Module) shared(key string, at hcl.Range, workOut func() cty.Value) cty.Value {
	const leastStepsToShare = 200
	if m.caller != nil {
		return workOut()
	}
	if stored, isStored := m.root.values.Load(key); isStored {
		// A watch has to see what goes into an unknown value.
		if found := stored.(sharedValue); found.isWhollyKnown || m.watch == nil {
			m.spend(found.steps, at)
			return found.value
		}
	}
	stepsBefore := m.steps
	value := workOut()
	if steps := m.steps - stepsBefore; steps >= leastStepsToShare && !m.hasStopped() {
		m.root.values.Store(key, sharedValue{value: value, isWhollyKnown: value.IsWhollyKnown(), steps: steps})
	}
	return value
}
