// Package kinds is the one list of the Kubernetes kinds that hold whole pod templates.
package kinds

import "slices"

// Kind is one whose pods get the probes of its template, and no others. In any other object, a container is only a part.
type Kind struct {
	Group, Name string
	// BuiltIn says that Kubernetes itself serves it, at version v1 of the group.
	BuiltIn bool
	// NeedsSelector says that the API server refuses the object without spec.selector.
	NeedsSelector bool
	// SpecPath leads to the pod spec. It is set for the kinds that a pod's owners can lead to.
	SpecPath string
	// MadeBy names the kinds that make this one from a template of their own.
	MadeBy []string
	// RunsToEnd says that its pods finish, and are not replaced.
	RunsToEnd bool
	// Stateless says that it owns pods, and that any of them can stand in for another.
	Stateless bool
	// Rare says that few clusters have any, so it is listed only when an owner reference names it.
	Rare bool
	// MachinePath is set for a kind that has no containers. It leads to the spec that has the probes themselves.
	MachinePath string
}

// TemplateSpecPath is where most kinds have their pod spec.
const TemplateSpecPath = "spec.template.spec"

// KnativeGroup is the API group of Knative's workloads.
const KnativeGroup = "serving.knative.dev"

// CloudRunGroup is the API group of Cloud Run's jobs and worker pools. Its services have Knative's.
const CloudRunGroup = "run.googleapis.com"

// KubeVirtGroup is the API group of KubeVirt's machines.
const KubeVirtGroup = "kubevirt.io"

const kruiseGroup = "apps.kruise.io"

// all has, of several kinds with one name, the usual one first.
var all = []Kind{
	{Name: "Pod", BuiltIn: true},
	{Name: "Deployment", Group: "apps", BuiltIn: true, NeedsSelector: true, SpecPath: TemplateSpecPath},
	{Name: "StatefulSet", Group: "apps", BuiltIn: true, NeedsSelector: true, SpecPath: TemplateSpecPath},
	{Name: "DaemonSet", Group: "apps", BuiltIn: true, NeedsSelector: true, SpecPath: TemplateSpecPath, Stateless: true},
	{
		Name:          "ReplicaSet",
		Group:         "apps",
		BuiltIn:       true,
		NeedsSelector: true,
		SpecPath:      TemplateSpecPath,
		MadeBy:        []string{"Deployment", "Rollout"},
		Stateless:     true,
	},
	{Name: "Job", Group: "batch", BuiltIn: true, SpecPath: TemplateSpecPath, MadeBy: []string{"CronJob"}, RunsToEnd: true},
	{Name: "CronJob", Group: "batch", BuiltIn: true, SpecPath: "spec.jobTemplate." + TemplateSpecPath, RunsToEnd: true},
	{
		Name:      "ReplicationController",
		BuiltIn:   true,
		SpecPath:  TemplateSpecPath,
		MadeBy:    []string{"DeploymentConfig"},
		Stateless: true,
		Rare:      true,
	},
	{Name: "PodTemplate", BuiltIn: true, Rare: true},

	{Name: "Deployment", Group: "extensions"},
	{Name: "ReplicaSet", Group: "extensions"},
	{Name: "DaemonSet", Group: "extensions"},
	{Name: "DeploymentConfig", Group: "apps.openshift.io", SpecPath: TemplateSpecPath},
	{Name: "DeploymentConfig"},
	{Name: "Rollout", Group: "argoproj.io", NeedsSelector: true, SpecPath: TemplateSpecPath},
	{Name: "Experiment", Group: "argoproj.io"},
	{Name: "StatefulSet", Group: kruiseGroup, NeedsSelector: true},
	{Name: "DaemonSet", Group: kruiseGroup, NeedsSelector: true},
	{Name: "CloneSet", Group: kruiseGroup, NeedsSelector: true},
	{Name: "BroadcastJob", Group: kruiseGroup},
	{Name: "AdvancedCronJob", Group: kruiseGroup},
	{Name: "SidecarSet", Group: kruiseGroup},
	{Name: "Job", Group: "batch.volcano.sh"},
	{Name: "ScaledJob", Group: "keda.sh"},
	{Name: "JobSet", Group: "jobset.x-k8s.io"},
	{Name: "LeaderWorkerSet", Group: "leaderworkerset.x-k8s.io"},
	{Name: "ClusterServiceVersion", Group: "operators.coreos.com"},
	{Name: "Service", Group: KnativeGroup},
	{Name: "Configuration", Group: KnativeGroup},
	{Name: "Revision", Group: KnativeGroup},
	{Name: "Job", Group: CloudRunGroup},
	{Name: "WorkerPool", Group: CloudRunGroup},
	{Name: "VirtualMachine", Group: KubeVirtGroup, MachinePath: TemplateSpecPath},
	{Name: "VirtualMachineInstance", Group: KubeVirtGroup, MachinePath: "spec"},
	{Name: "VirtualMachineInstanceReplicaSet", Group: KubeVirtGroup, MachinePath: TemplateSpecPath},
	{Name: "VirtualMachinePool", Group: "pool." + KubeVirtGroup, MachinePath: "spec.virtualMachineTemplate." + TemplateSpecPath},
}

// Find returns the kind of that name in an API group, or nil.
func Find(group, name string) *Kind {
	for i := range all {
		if all[i].Name == name && all[i].Group == group {
			return &all[i]
		}
	}
	return nil
}

var unknown = &Kind{}

// Named returns the usual kind of that name. For a name that is not in the list, all its fields are zero.
func Named(name string) *Kind {
	for i := range all {
		if all[i].Name == name {
			return &all[i]
		}
	}
	return unknown
}

// BuiltIn returns the kinds that Kubernetes itself serves.
func BuiltIn() []Kind {
	return slices.DeleteFunc(slices.Clone(all), func(k Kind) bool { return !k.BuiltIn })
}
