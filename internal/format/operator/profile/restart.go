package profile

// Restart says how a workload's pods are replaced.
type Restart struct {
	Method RestartMethod `json:"method,omitempty"`
	// Annotation and Value are for the methods that annotate. An empty Value is the time.
	Annotation string `json:"annotation,omitempty"`
	Value      string `json:"value,omitempty"`
	// Reaches names, by patterns, the resource's workloads that RestartAnnotateResource restarts.
	// By default they are those that have the same annotation.
	Reaches []string `json:"reaches,omitempty"`
	// Primary holds the labels of a pod that goes last.
	Primary map[string]string `json:"primary,omitempty"`
	// KeepsPrimaryWhen holds conditions on the resource. Under any of them, the annotation does not replace the primary.
	KeepsPrimaryWhen []string      `json:"keepsPrimaryWhen,omitempty"`
	Unready          UnreadyMethod `json:"unready,omitempty"`
}

// UnreadyMethod is what to do with a stale pod that is not ready. An annotation may never replace such a pod.
type UnreadyMethod string

// The methods. The default is UnreadyDelete.
const (
	UnreadyDelete UnreadyMethod = "Delete"
	UnreadyLeave  UnreadyMethod = "Leave"
)

// RestartsAll reports whether the method replaces every pod that it reaches, at the owner's pace.
func (m RestartMethod) RestartsAll() bool {
	return m == RestartAnnotateResource || m == RestartAnnotateWorkload || m == RestartAnnotateTemplate
}

// RestartMethod is a way to replace pods.
type RestartMethod string

// The methods. With none, the pods are only reported.
const (
	RestartEvict            RestartMethod = "Evict"
	RestartAnnotatePod      RestartMethod = "AnnotatePod"
	RestartAnnotateResource RestartMethod = "AnnotateResource"
	RestartAnnotateWorkload RestartMethod = "AnnotateWorkload"
	RestartAnnotateTemplate RestartMethod = "AnnotateTemplate"
)
