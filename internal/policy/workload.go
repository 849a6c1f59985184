package policy

import (
	"cmp"
	"slices"
	"strings"
)

// Workload names the top object that holds a pod's template.
type Workload struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

func (w Workload) String() string {
	if w.Namespace == "" {
		return w.Kind + "/" + w.Name
	}
	return w.Kind + "/" + w.Namespace + "/" + w.Name
}

// Compare orders workloads by namespace, name and kind.
func (w Workload) Compare(other Workload) int {
	return cmp.Or(cmp.Compare(w.Namespace, other.Namespace), cmp.Compare(w.Name, other.Name), cmp.Compare(w.Kind, other.Kind))
}

// Slug returns the words of a text in lower case, joined by hyphens, which any kind of name may hold.
func Slug(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }), "-")
}

// templateHolders maps a kind that is made from a template to the kinds that hold such a template.
var templateHolders = map[string][]string{
	"ReplicaSet":            {"Deployment", "Rollout"},
	"ReplicationController": {"DeploymentConfig"},
	"Job":                   {"CronJob"},
}

// ControllerOf looks up the controller of an object. known is false if the
// object was not found, and controller is zero if the object has none.
type ControllerOf func(Workload) (controller Workload, known bool)

// WorkloadOf climbs from an object with a pod spec to the top object that holds
// that spec. controller is the object's own, or zero.
func WorkloadOf(object, controller Workload, podLabels map[string]string, controllerOf ControllerOf) Workload {
	if object.Kind == "Pod" && controller.Kind != "" {
		object, controller = controller, Workload{}
		if templateHolders[object.Kind] != nil {
			var known bool
			if controller, known = controllerOf(object); !known {
				controller = deploymentOf(object, podLabels)
			}
		}
	}
	if slices.Contains(templateHolders[object.Kind], controller.Kind) {
		return controller
	}
	return object
}

// deploymentOf goes by the name that a Deployment gives its ReplicaSets: its own, and the template's hash.
func deploymentOf(replicaSet Workload, podLabels map[string]string) Workload {
	hash := podLabels["pod-template-hash"]
	if name, ok := strings.CutSuffix(replicaSet.Name, "-"+hash); ok && hash != "" && replicaSet.Kind == "ReplicaSet" {
		return Workload{Kind: "Deployment", Namespace: replicaSet.Namespace, Name: name}
	}
	return Workload{}
}

// IsBuiltIn reports whether a kind is one of Kubernetes' own workloads.
func IsBuiltIn(kind string) bool {
	switch kind {
	case "Pod", "ReplicaSet", "ReplicationController", "Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob":
		return true
	}
	return false
}
