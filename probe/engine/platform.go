package engine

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
	// Lacks holds each field of a handler that it does not have, and the sentence that says so.
	Lacks map[Field]string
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
