package engine

import "strings"

// Kind tells the three probes of a container apart.
type Kind uint8

// The kinds of probe. They index the arrays in [Container] and [Resolution].
const (
	Liveness Kind = iota
	Readiness
	Startup
)

const kindCount = 3

// Kinds lists the kinds in index order.
func Kinds() [kindCount]Kind { return [...]Kind{Liveness, Readiness, Startup} }

// Key returns the probe's key in a container, such as "livenessProbe".
func (k Kind) Key() string {
	switch k {
	case Liveness:
		return "livenessProbe"
	case Readiness:
		return "readinessProbe"
	case Startup:
		return "startupProbe"
	}
	return "unknownProbe"
}

// String returns the short name, such as "liveness".
func (k Kind) String() string { return strings.TrimSuffix(k.Key(), "Probe") }

// ParseKind accepts both "liveness" and "livenessProbe".
func ParseKind(name string) (Kind, bool) {
	for _, k := range Kinds() {
		if name == k.Key() || name == k.String() {
			return k, true
		}
	}
	return 0, false
}
