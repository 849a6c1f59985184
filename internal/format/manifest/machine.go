package manifest

import (
	"slices"

	"github.com/probesmith/probesmith/internal/syntax/document"
)

// machineContainer is the container of a virtual machine's pod that gets the machine's probes.
const machineContainer = "compute"

// addMachine notes the spec of a virtual machine, at a path from the object, as a pod spec that is its own only container.
func (o *Object) addMachine(path document.Path) {
	template, found := document.Place{Value: o.Node}.Follow(path[:len(path)-1])
	spec := document.Get(template.Value, "spec")
	if !found || document.TypeOf(spec) != document.Map {
		return
	}
	metadata := document.Get(template.Value, "metadata")
	o.Pods = []*Pod{{Object: o, Spec: spec, Metadata: metadata, Path: slices.Concat(o.Path, path), isMachine: true}}
}
