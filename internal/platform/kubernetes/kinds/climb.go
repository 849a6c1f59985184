package kinds

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
)

// ControllerOf looks up the controller of an object. known is false if the
// object was not found, and controller is zero if the object has none.
type ControllerOf func(model.Workload) (controller model.Workload, known bool)

// WorkloadOf climbs from an object with a pod spec to the top object that holds
// that spec. controller is the object's own, or zero.
func WorkloadOf(object, controller model.Workload, podLabels map[string]string, controllerOf ControllerOf) model.Workload {
	if object.Kind == "Pod" && controller.Kind != "" {
		object, controller = controller, model.Workload{}
		if Named(object.Kind).MadeBy != nil {
			var known bool
			controller, known = controllerOf(object)
			if !known {
				controller = deploymentOf(object, podLabels)
			}
		}
	}
	if slices.Contains(Named(object.Kind).MadeBy, controller.Kind) {
		return controller
	}
	return object
}

// deploymentOf goes by the name that a Deployment gives its ReplicaSets: its own, and the template's hash.
func deploymentOf(replicaSet model.Workload, podLabels map[string]string) model.Workload {
	hash := podLabels["pod-template-hash"]
	if name, ok := strings.CutSuffix(replicaSet.Name, "-"+hash); ok && hash != "" && replicaSet.Kind == "ReplicaSet" {
		return model.Workload{Kind: "Deployment", Namespace: replicaSet.Namespace, Name: name}
	}
	return model.Workload{}
}
