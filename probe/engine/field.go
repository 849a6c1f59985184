package engine

import "slices"

// Field is one setting of a probe. Its value is the key that Kubernetes uses.
type Field string

// The numbers of a probe.
const (
	FieldInitialDelay     Field = "initialDelaySeconds"
	FieldPeriod           Field = "periodSeconds"
	FieldTimeout          Field = "timeoutSeconds"
	FieldSuccessThreshold Field = "successThreshold"
	FieldFailureThreshold Field = "failureThreshold"
	FieldGracePeriod      Field = "terminationGracePeriodSeconds"
)

// The handler, and the fields inside one.
const (
	FieldHandler  Field = "handler"
	FieldCommand  Field = "command"
	FieldPath     Field = "path"
	FieldPort     Field = "port"
	FieldHost     Field = "host"
	FieldScheme   Field = "scheme"
	FieldHeaders  Field = "httpHeaders"
	FieldProtocol Field = "protocol"
	FieldService  Field = "service"
	FieldMode     Field = "mode"
)

const timingCount = 5

// TimingFields lists the five timings that every probe has.
func TimingFields() [timingCount]Field {
	return [...]Field{FieldInitialDelay, FieldPeriod, FieldTimeout, FieldSuccessThreshold, FieldFailureThreshold}
}

// NumberFields lists the five timings and the grace period.
func NumberFields() [timingCount + 1]Field {
	return [...]Field{FieldInitialDelay, FieldPeriod, FieldTimeout, FieldSuccessThreshold, FieldFailureThreshold, FieldGracePeriod}
}

// IsNumber reports whether the field is one of the [NumberFields].
func (f Field) IsNumber() bool {
	numbers := NumberFields()
	return slices.Contains(numbers[:], f)
}

// IsOptional reports whether the field is one that most handlers do without, and that gets no default.
func (f Field) IsOptional() bool {
	return f == FieldHost || f == FieldHeaders || f == FieldProtocol || f == FieldMode
}
