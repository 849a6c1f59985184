package engine

import "time"

// Platform is a place where probes run, as a table of what it fills in and what it accepts.
type Platform struct {
	Name     string
	Defaults Defaults
	// Handlers lists the types that it can run.
	Handlers []HandlerType
	// NamedPorts says whether httpGet and tcpSocket may name their port.
	NamedPorts bool
	// ZeroIsDefault says whether a written 0 is taken as absent in the five timings.
	ZeroIsDefault bool
	// ProbesFromNode says that attempts come from the node, where a local host is not the pod.
	ProbesFromNode bool
	// ImplicitStartSeconds is the time to start that it is sure to give a container with no startup probe, or 0.
	ImplicitStartSeconds int64
	// Lacks holds each field of a handler that it does not have, and the sentence that says so.
	Lacks map[Field]string

	// The functions say what a table cannot. Each may be nil.

	// Complete returns a probe's handlers as the platform runs them, such as with a port filled in. It must not change the probe.
	Complete func(probe *Resolved, container *Container) []Action
	// Check returns the faults that only this platform knows.
	Check func(probe *Resolved, container *Container) []PlatformFault
	// Stretch returns the timings with what the platform adds to them.
	Stretch func(probe *Resolved, written Schedule) Schedule
	// OwnTimeout returns how long an attempt may take where timeoutSeconds does not decide that, and otherwise 0.
	OwnTimeout func(probe *Resolved) time.Duration
	// Warn returns what to beware of in a change that it takes. before or after may be nil.
	Warn func(before, after *Resolved) []PlatformFault
}

// PlatformFault is something that a platform refuses in a probe, or would not honour.
type PlatformFault struct {
	Code  Code
	Field Field
	// Path leads from the probe to what is wrong.
	Path string
	// Subject is the value that is wrong. A fault that a change gives another subject counts as a new one.
	Subject       string
	Message, Hint string
	// Tolerated says that the platform takes the object all the same.
	Tolerated bool
}

// Kubernetes returns the table of the Kubernetes API server. In a program that
// is built with an older k8s.io/api, it lacks the fields that those types cannot hold.
func Kubernetes() *Platform {
	platform := newKubernetesTable()
	platform.Lacks = missingAlphaFields()
	return platform
}

// These tables are shared, and must not be changed.
var (
	kubernetes = Kubernetes()
	// newestKubernetes has every field. Rules are validated against it, since a rule may clear a field that it could not set.
	newestKubernetes = newKubernetesTable()
)

func newKubernetesTable() *Platform {
	liveness := Settings{
		PeriodSeconds:                 Setting{Default: 10, Min: 1},
		TimeoutSeconds:                Setting{Default: 1, Min: 1},
		SuccessThreshold:              Setting{Default: 1, Min: 1, Max: 1},
		FailureThreshold:              Setting{Default: 3, Min: 1},
		TerminationGracePeriodSeconds: Setting{Min: 1},
	}
	readiness := liveness
	readiness.SuccessThreshold.Max = 0
	readiness.TerminationGracePeriodSeconds = Setting{Unsupported: true}
	handlers := HandlerTypes()
	return &Platform{
		Name:           "kubernetes",
		Defaults:       Defaults{Liveness: liveness, Readiness: readiness, Startup: liveness},
		Handlers:       handlers[:],
		NamedPorts:     true,
		ZeroIsDefault:  true,
		ProbesFromNode: true,
	}
}

func (p *Platform) takesPortName(t HandlerType) bool { return p.NamedPorts && t != HandlerGRPC }
