package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// Faults returns, as errors, whatever the platform would refuse in the probe,
// and whatever means that it can never work.
func (r *Resolved) Faults() []Diagnostic {
	return r.diagnostics(r.findFaults())
}

// CheckNumbers returns an error for each number that is set and that Kubernetes,
// or the container's [Defaults], do not allow on a probe of kind k.
func (c *Container) CheckNumbers(k Kind, timing Timing) []Diagnostic {
	numbers := newChecker(Resolved{Kind: k, container: c})
	numbers.checkTiming(&timing)
	return numbers.diagnostics(numbers.faults)
}

// checker collects the faults of a probe, or of the values in a rule.
type checker struct {
	Resolved
	faults []fault
}

func newChecker(r Resolved) checker {
	r.platform = r.platformTable()
	r.container = cmp.Or(r.container, noContainer)
	return checker{Resolved: r}
}

// add notes a fault that the platform lets through.
func (c *checker) add(f fault) {
	c.faults = append(c.faults, f)
}

// reject notes a fault for which the platform refuses the object.
func (c *checker) reject(f fault) {
	f.rejected = true
	c.add(f)
}

func (r *Resolved) findFaults() []fault {
	if r == nil {
		return nil
	}
	c := newChecker(*r)
	c.checkGaps()
	c.checkRole()
	completed := r.CompletedActions()
	if len(completed) == 0 && !r.Unknown(FieldHandler) {
		c.reject(fault{
			check:   checkNoHandler,
			code:    CodeNoHandler,
			field:   FieldHandler,
			message: "the probe has no handler",
			hint:    "give one of exec, httpGet, tcpSocket and grpc",
		})
	}
	c.checkHandlers()
	c.checkPlatformsOwn(r)
	for i := range completed {
		c.checkNeeds(&completed[i])
	}
	for _, f := range NumberFields() {
		value, set := r.explicit(f)
		if set {
			c.checkNumber(f, string(f), value)
		}
	}
	return c.faults
}

// checkGaps passes on the faults that the probe's reader found.
func (c *checker) checkGaps() {
	for _, gap := range c.Gaps {
		if gap.Code == "" {
			continue
		}
		c.reject(fault{
			check:   checkGap,
			code:    gap.Code,
			field:   gap.Field,
			subject: gap.Path,
			path:    gap.Path,
			message: gap.Message,
			hint:    gap.Hint,
		})
	}
}

func (c *checker) checkPlatformsOwn(r *Resolved) {
	if c.platform.Check == nil {
		return
	}
	for _, f := range c.platform.Check(r, c.container) {
		c.add(fault{
			check:    checkPlatformsOwn,
			code:     f.Code,
			field:    f.Field,
			subject:  f.Subject,
			path:     f.Path,
			message:  f.Message,
			hint:     f.Hint,
			rejected: !f.Tolerated,
		})
	}
}

func (c *checker) checkRole() {
	switch c.container.Role {
	case RoleInit:
		c.reject(fault{
			check:   checkRole,
			code:    CodeNotAllowed,
			message: "an init container may not have probes unless it is a sidecar",
			hint:    "remove the probe, or give the container restartPolicy: Always",
		})
	case RoleEphemeral:
		c.reject(fault{
			check:   checkRole,
			code:    CodeNotAllowed,
			message: "an ephemeral container may not have probes",
			hint:    "remove the probe",
		})
	}
}

// checkTiming checks each number that is set. A zero counts as set.
func (c *checker) checkTiming(timing *Timing) {
	for _, f := range NumberFields() {
		value, set := timing.Get(f)
		if set {
			c.checkNumber(f, string(f), value)
		}
	}
}

// checkNumber holds a number to the limits of both the platform and the container's owner.
func (c *checker) checkNumber(f Field, path string, value int64) {
	platform := c.platform.Defaults.setting(c.Kind, f)
	owner := c.container.Defaults.setting(c.Kind, f)
	floor := max(platform.Min, owner.Min)
	ceiling := min(platform.ceiling(f), owner.ceiling(f))
	unsupported := platform.Unsupported || owner.Unsupported
	if !unsupported && floor <= value && value <= ceiling {
		return
	}

	found := fault{
		check: checkNumberRange,
		code:  CodeInvalidValue,
		field: f,
		path:  path,
	}
	if f == FieldGracePeriod {
		found.code = CodeGraceInvalid
	}
	if unsupported {
		// Every value is equally wrong, so the fault has no subject.
		found.check = checkFieldUnsupported
		found.hint = "remove it"
		found.message = fmt.Sprintf("%s may not be set on a %s probe", f, c.Kind)
		if platform.Unsupported && c.platform.Name != kubernetes.Name {
			found.message = fmt.Sprintf("%s takes no %s on a %s probe", c.platform.Name, f, c.Kind)
		}
		c.reject(found)
		return
	}

	found.subject = strconv.FormatInt(value, 10)
	switch {
	case f == FieldSuccessThreshold && ceiling == 1 && value > 1:
		found.code = CodeSuccessThreshold
		found.message = fmt.Sprintf("%s is %d, and must be 1 on a %s probe", f, value, c.Kind)
		found.hint = "set successThreshold to 1, or leave it out"
	case value < floor:
		found.message = fmt.Sprintf("%s is %d, and must be at least %d", f, value, floor)
		found.hint = "raise the value, or leave the field out"
	default:
		found.message = fmt.Sprintf("%s is %d, and must be at most %d", f, value, ceiling)
		found.hint = "lower it"
		if f == FieldInitialDelay && c.Kind != Readiness {
			found.hint += "; a startup probe with budgetSeconds gives more time to start"
		}
	}
	c.reject(found)
}

// hasFaultAt reports whether a fault has been found at a path.
func (c *checker) hasFaultAt(path string) bool {
	return slices.ContainsFunc(c.faults, func(f fault) bool { return f.path == path })
}
