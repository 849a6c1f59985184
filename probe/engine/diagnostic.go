package engine

// Severity says how much a diagnostic matters.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
	SeverityInfo    Severity = "info"
)

// Code is the stable name of a kind of diagnostic.
type Code string

// Faults of a probe: the platform refuses it, or it can never work.
const (
	CodeMultipleHandlers   Code = "multiple-handlers"
	CodeNoHandler          Code = "no-handler"
	CodeUnknownField       Code = "unknown-field"
	CodeInvalidValue       Code = "invalid-value"
	CodeSuccessThreshold   Code = "success-threshold"
	CodeGraceInvalid       Code = "probe-grace-invalid"
	CodeNotAllowed         Code = "probe-not-allowed"
	CodeGatedField         Code = "gated-field"
	CodePortNameUnresolved Code = "port-name-unresolved"
	CodeHostIsNode         Code = "host-is-node"
	CodeExecOneString      Code = "exec-one-string"
	CodeExecVarEmpty       Code = "exec-var-empty"
)

// What can go wrong with an override.
const (
	// CodeLocked is a change that the pod's lock forbids.
	CodeLocked Code = "locked"
	// CodeUnresolvable is an override that depends on something unknown, such as a bound on a value that is not in sight.
	CodeUnresolvable Code = "unresolvable"
	// CodeUnmatched is an override for a container or a probe that is not there.
	CodeUnmatched Code = "unmatched"
	// CodeShorterStart is a change that leaves the container less time to start.
	CodeShorterStart Code = "shorter-start"
	// CodeHostDropped is a new handler that cannot keep the old one's host, and so connects to the pod.
	CodeHostDropped Code = "host-dropped"
)

// Diagnostic is something to tell the user about one probe. Its texts never hold a header's value.
type Diagnostic struct {
	Code     Code
	Severity Severity
	// Rejected says that the platform would refuse the object for it.
	Rejected bool

	Container string
	Kind      Kind
	// Field is the setting concerned, if there is one.
	Field Field
	// Path leads from the probe to the fault, as in "httpGet.port". It is empty for the whole probe.
	Path string

	Message string
	// Hint says what to do about it.
	Hint string
	// Cause is the part of an override that brought it about. Its Step is nil if the input had the fault.
	Cause Source
}
