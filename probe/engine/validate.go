package engine

import "fmt"

// Validate returns what is wrong with the rule as one for a probe of kind k,
// whichever container it meets. Paths lead from the rule.
func (r *Rule) Validate(k Kind) []Diagnostic {
	diagnostics := r.ValidateForAnyPlatform(k)
	if len(diagnostics) > 0 || r == nil || r.Strategy != AddIfMissing || r.From != "" || r.hasCompleteHandler() {
		return diagnostics
	}
	c := newChecker(Resolved{Kind: k, platform: newestKubernetes})
	c.invalid("strategy", needsHandlerToAdd, "")
	return c.diagnostics(c.faults)
}

const needsHandlerToAdd = "AddIfMissing needs from, or a handler with its port or command"

// ValidateForAnyPlatform is [Rule.Validate], but lets AddIfMissing leave out the port, which some platforms fill in.
// On any other platform, [Resolve] refuses the probe that such a rule would add.
func (r *Rule) ValidateForAnyPlatform(k Kind) []Diagnostic {
	if r == nil {
		return nil
	}
	c := newChecker(Resolved{
		Kind:     k,
		Written:  Written{Actions: r.Actions()},
		platform: newestKubernetes,
	})
	c.checkHandlers()
	c.checkTiming(&r.Timing)
	c.checkStrategy(r)
	c.checkFrom(r)
	c.checkBudget(r)
	c.checkBounds(r)
	if r.IfHandler != "" && r.IfHandler.Fields() == nil {
		c.invalid("ifHandler", fmt.Sprintf("ifHandler is %q, and must be exec, httpGet, tcpSocket or grpc", r.IfHandler), "")
	}
	return c.diagnostics(c.faults)
}

// invalid notes a fault in how a rule is written.
func (c *checker) invalid(path, message, hint string) {
	c.add(fault{
		check:   checkRuleSyntax,
		code:    CodeInvalidValue,
		path:    path,
		message: message,
		hint:    hint,
	})
}

func (c *checker) checkStrategy(r *Rule) {
	if r.Patch != "" {
		patchStrategy, known := patchStrategies[r.Patch]
		if !known {
			c.invalid("$patch", fmt.Sprintf("$patch is %q, and must be replace, delete or merge", r.Patch), "")
			return
		}
		if r.Strategy != "" && r.Strategy != patchStrategy {
			c.invalid("$patch", fmt.Sprintf("$patch: %s contradicts strategy: %s", r.Patch, r.Strategy), "keep one")
		}
	}

	path := "strategy"
	if r.Strategy == "" {
		path = "$patch"
	}
	strategy := r.EffectiveStrategy()
	switch strategy {
	case Merge, Replace:
	case Remove:
		if r.setsAnything() {
			c.invalid(path, "an override that removes a probe may have no other field except ifHandler", "")
		}
	case AddIfMissing:
		lacksHandler := r.Handler == (Handler{}) || (r.Exec != nil && r.Exec.Command == nil)
		if r.From == "" && lacksHandler {
			c.invalid(path, needsHandlerToAdd, "")
		}
		if r.IfHandler != "" {
			c.invalid("ifHandler", "AddIfMissing never applies with ifHandler, because a missing probe has no handler", "")
		}
	default:
		c.invalid(path, fmt.Sprintf("strategy is %q, and must be Merge, Replace, AddIfMissing or Remove", r.Strategy), "")
	}

	if r.Exec == nil || len(r.Exec.Command) > 0 {
		return
	}
	keepsOldCommand := r.Exec.Command == nil && strategy != Replace
	if !keepsOldCommand {
		c.invalid("exec.command", "exec needs a command", "give the program and its arguments as a list")
	}
}

// setsAnything reports whether the rule gives a handler, a number, or a way to work one out.
func (r *Rule) setsAnything() bool {
	return r.Handler != Handler{} ||
		r.Timing != Timing{} ||
		r.From != "" ||
		r.BudgetSeconds != nil ||
		r.AtLeast.timing() != Timing{} ||
		r.AtMost.timing() != Timing{}
}

func (c *checker) checkFrom(r *Rule) {
	if r.From == "" {
		return
	}
	original, known := ParseKind(r.From)
	switch {
	case !known:
		c.invalid("from", fmt.Sprintf("from is %q, and must be livenessProbe, readinessProbe or startupProbe", r.From), "")
	case r.From != original.Key():
		c.invalid("from", fmt.Sprintf("from is %q, and must be the probe's full field name", r.From), "write "+original.Key())
	case original == c.Kind:
		c.invalid("from", "a probe cannot be copied from itself", "")
	}
	if len(c.Actions) > 0 {
		message := fmt.Sprintf("from cannot be combined with a handler, but %s is given too", c.Actions[0].Type)
		c.invalid("from", message, "to change a field of the copied handler, add a later entry")
	}
}

func (c *checker) checkBudget(r *Rule) {
	if r.BudgetSeconds == nil {
		return
	}
	if *r.BudgetSeconds < 1 {
		c.invalid("budgetSeconds", fmt.Sprintf("budgetSeconds is %d, and must be at least 1", *r.BudgetSeconds), "")
	}
	if r.FailureThreshold != nil {
		c.invalid("budgetSeconds", "budgetSeconds cannot be combined with failureThreshold", "keep one of them")
	}
}

func (c *checker) checkBounds(r *Rule) {
	if r.AtLeast == nil && r.AtMost == nil {
		return
	}
	for _, f := range TimingFields() {
		low, hasLow := r.AtLeast.timing().Get(f)
		if hasLow {
			c.checkNumber(f, atLeastKey(f), low)
		}
		high, hasHigh := r.AtMost.timing().Get(f)
		// An upper bound on the success threshold is harmless, also where the threshold must be 1.
		isHarmless := f == FieldSuccessThreshold && high >= 1
		if hasHigh && !isHarmless {
			c.checkNumber(f, atMostKey(f), high)
		}

		value, set := r.Get(f)
		isOutside := (hasLow && value < low) || (hasHigh && value > high)
		switch {
		case hasLow && hasHigh && low > high:
			c.invalid(atMostKey(f), fmt.Sprintf("%s cannot be at least %d and at most %d", f, low, high), "")
		case set && isOutside:
			c.invalid(string(f), fmt.Sprintf("%s is %d, outside the override's atLeast or atMost", f, value), "keep only one of them")
		}
	}
}
