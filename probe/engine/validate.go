package engine

import "fmt"

var noContainer = &Container{}

// Validate returns what is wrong with the rule as one for a probe of kind k,
// whichever container it meets. Paths lead from the rule.
func (r *Rule) Validate(k Kind) []Diagnostic {
	if r == nil {
		return nil
	}
	c := checker{Resolved: Resolved{Kind: k, Written: Written{Actions: r.Actions()}, platform: kubernetes, container: noContainer}}
	c.checkHandlers()
	for _, f := range NumberFields() {
		if value, set := r.Get(f); set {
			c.checkNumber(f, string(f), value)
		}
	}
	c.checkStrategy(r)
	c.checkFrom(r)
	c.checkGoals(r)
	if r.IfHandler != "" && r.IfHandler.Fields() == nil {
		c.invalid("ifHandler", fmt.Sprintf("ifHandler is %q, and must be exec, httpGet, tcpSocket or grpc", r.IfHandler), "")
	}
	return c.faults
}

func (c *checker) invalid(path, message, hint string) {
	c.fail(CodeInvalidValue, "", path, message, hint)
}

func (c *checker) checkStrategy(r *Rule) {
	if spelled, known := patchStrategies[r.Patch]; r.Patch != "" && !known {
		c.invalid("$patch", fmt.Sprintf("$patch is %q, and must be replace, delete or merge", r.Patch), "")
		return
	} else if known && r.Strategy != "" && r.Strategy != spelled {
		c.invalid("$patch", fmt.Sprintf("$patch: %s contradicts strategy: %s", r.Patch, r.Strategy), "keep one")
	}

	sets := len(c.Actions) > 0 || r.Timing != (Timing{}) || r.From != "" || r.BudgetSeconds != nil ||
		r.AtLeast.timing() != (Timing{}) || r.AtMost.timing() != (Timing{})
	path := "strategy"
	if r.Strategy == "" {
		path = "$patch"
	}
	strategy := r.EffectiveStrategy()
	switch strategy {
	case Merge, Replace:
	case Remove:
		if sets {
			c.invalid(path, "removing a probe takes no other field but ifHandler", "")
		}
	case AddIfMissing:
		if r.From == "" && (len(c.Actions) == 0 || !c.Actions[0].complete()) {
			c.invalid(path, "AddIfMissing needs from, or a handler with its port or command", "")
		}
		if r.IfHandler != "" {
			c.invalid("ifHandler", "AddIfMissing never applies with ifHandler, because a missing probe has no handler", "")
		}
	default:
		c.invalid(path, fmt.Sprintf("strategy is %q, and must be Merge, Replace, AddIfMissing or Remove", r.Strategy), "")
	}
	if r.Exec != nil && len(r.Exec.Command) == 0 && (r.Exec.Command != nil || strategy == Replace) {
		c.invalid("exec.command", "exec needs a command", "give the program and its arguments as a list")
	}
}

func (c *checker) checkFrom(r *Rule) {
	if r.From == "" {
		return
	}
	switch source, ok := ParseKind(r.From); {
	case !ok:
		c.invalid("from", fmt.Sprintf("from is %q, and must be livenessProbe, readinessProbe or startupProbe", r.From), "")
	case r.From != source.Key():
		c.invalid("from", fmt.Sprintf("from is %q, and must be a probe's whole key", r.From), "write "+source.Key())
	case source == c.Kind:
		c.invalid("from", "a probe cannot be copied from itself", "")
	}
	if len(c.Actions) > 0 {
		c.invalid("from", fmt.Sprintf("from takes the place of a handler, and %s is given too", c.Actions[0].Type),
			"to change a part of the copy, do so in a later entry")
	}
}

func (c *checker) checkGoals(r *Rule) {
	if r.BudgetSeconds != nil {
		if *r.BudgetSeconds < 1 {
			c.invalid("budgetSeconds", fmt.Sprintf("budgetSeconds is %d, and must be at least 1", *r.BudgetSeconds), "")
		}
		if r.FailureThreshold != nil {
			c.invalid("budgetSeconds", "budgetSeconds takes the place of failureThreshold, which is given too", "keep one")
		}
	}
	if r.AtLeast == nil && r.AtMost == nil {
		return
	}
	for _, f := range TimingFields() {
		value, set := r.Get(f)
		low, hasLow := r.AtLeast.timing().Get(f)
		high, hasHigh := r.AtMost.timing().Get(f)
		if hasLow {
			c.checkNumber(f, "atLeast."+string(f), low)
		}
		if hasHigh && (f != FieldSuccessThreshold || high < 1) {
			c.checkNumber(f, "atMost."+string(f), high)
		}
		switch {
		case hasLow && hasHigh && low > high:
			c.invalid("atMost."+string(f), fmt.Sprintf("%s cannot be at least %d and at most %d", f, low, high), "")
		case set && ((hasLow && value < low) || (hasHigh && value > high)):
			c.invalid(string(f), fmt.Sprintf("%s is %d, which breaks the bound beside it", f, value), "keep the value or the bound")
		}
	}
}
