package probe

import "math"

// Defaults declares the values and ranges of the three probes.
type Defaults struct {
	Liveness  Settings `json:"liveness,omitzero"`
	Readiness Settings `json:"readiness,omitzero"`
	Startup   Settings `json:"startup,omitzero"`
}

// Settings declares the numbers of one probe.
type Settings struct {
	InitialDelaySeconds           Setting `json:"initialDelaySeconds,omitzero"`
	PeriodSeconds                 Setting `json:"periodSeconds,omitzero"`
	TimeoutSeconds                Setting `json:"timeoutSeconds,omitzero"`
	SuccessThreshold              Setting `json:"successThreshold,omitzero"`
	FailureThreshold              Setting `json:"failureThreshold,omitzero"`
	TerminationGracePeriodSeconds Setting `json:"terminationGracePeriodSeconds,omitzero"`
}

// Setting declares one number. A zero field declares nothing.
type Setting struct {
	// Default applies when nothing sets the number.
	Default int64 `json:"default,omitempty"`
	// Min and Max bound it, both included.
	Min int64 `json:"min,omitempty"`
	Max int64 `json:"max,omitempty"`
	// Unsupported means that it cannot be set at all.
	Unsupported bool `json:"unsupported,omitempty"`
}

// Setting returns the declaration for one of the [NumberFields] of one probe.
func (d *Defaults) Setting(k Kind, f Field) Setting {
	if d == nil || k >= kindCount {
		return Setting{}
	}
	s := [...]*Settings{&d.Liveness, &d.Readiness, &d.Startup}[k]
	switch f {
	case FieldInitialDelay:
		return s.InitialDelaySeconds
	case FieldPeriod:
		return s.PeriodSeconds
	case FieldTimeout:
		return s.TimeoutSeconds
	case FieldSuccessThreshold:
		return s.SuccessThreshold
	case FieldFailureThreshold:
		return s.FailureThreshold
	case FieldGracePeriod:
		return s.TerminationGracePeriodSeconds
	}
	return Setting{}
}

// ceiling is the largest value that f may take.
func (s Setting) ceiling(f Field) int64 {
	switch {
	case s.Max != 0:
		return s.Max
	case f == FieldGracePeriod:
		return math.MaxInt64
	}
	return math.MaxInt32
}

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
}

// Kubernetes returns the table of the Kubernetes API server.
func Kubernetes() *Platform {
	killing := Settings{
		PeriodSeconds:                 Setting{Default: 10, Min: 1},
		TimeoutSeconds:                Setting{Default: 1, Min: 1},
		SuccessThreshold:              Setting{Default: 1, Min: 1, Max: 1},
		FailureThreshold:              Setting{Default: 3, Min: 1},
		TerminationGracePeriodSeconds: Setting{Min: 1},
	}
	readiness := killing
	readiness.SuccessThreshold.Max = 0
	readiness.TerminationGracePeriodSeconds = Setting{Unsupported: true}
	handlers := HandlerTypes()
	return &Platform{
		Name:          "kubernetes",
		Defaults:      Defaults{Liveness: killing, Readiness: readiness, Startup: killing},
		Handlers:      handlers[:],
		NamedPorts:    true,
		ZeroIsDefault: true,
	}
}

var kubernetes = Kubernetes()

func (p *Platform) takesPortName(t HandlerType) bool { return p.NamedPorts && t != HandlerGRPC }
