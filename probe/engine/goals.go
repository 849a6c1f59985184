package engine

import "fmt"

// goals are the bounds and the budget in force for a probe. They are met last,
// on the merged result. The arrays follow the order of [TimingFields].
type goals struct {
	atLeast [timingCount]goal
	atMost  [timingCount]goal
	budget  goal
}

// goal is one bound or budget, and the step that asked for it. The zero goal is none.
type goal struct {
	value int64
	step  *Step
}

func (g goal) inForce() bool { return g.step != nil }

func atLeastKey(f Field) string { return "atLeast." + string(f) }

func atMostKey(f Field) string { return "atMost." + string(f) }

// cancel drops the goals for a field, because a later step gives its value.
func (g *goals) cancel(f Field) {
	for i, timing := range TimingFields() {
		if timing == f {
			g.atLeast[i] = goal{}
			g.atMost[i] = goal{}
		}
	}
	if f == FieldFailureThreshold {
		g.budget = goal{}
	}
}

// add takes on the goals of a step. A new bound cancels one that it contradicts.
func (g *goals) add(step *Step) {
	rule := &step.Rule
	if rule.BudgetSeconds != nil {
		g.budget = goal{value: int64(*rule.BudgetSeconds), step: step}
	}
	if rule.AtLeast == nil && rule.AtMost == nil {
		return
	}
	for i, f := range TimingFields() {
		low, hasLow := rule.AtLeast.timing().Get(f)
		if hasLow {
			g.atLeast[i] = goal{value: low, step: step}
			if g.atMost[i].value < low {
				g.atMost[i] = goal{}
			}
		}
		high, hasHigh := rule.AtMost.timing().Get(f)
		if hasHigh {
			g.atMost[i] = goal{value: high, step: step}
			if g.atLeast[i].value > high {
				g.atLeast[i] = goal{}
			}
		}
	}
}

// brokenBound returns the bound on f that a value breaks, and the bound's key in
// its rule. The bound is not in force if the value breaks none.
func (g *goals) brokenBound(f Field, value int64) (bound goal, key string) {
	for i, timing := range TimingFields() {
		if timing != f {
			continue
		}
		if g.atLeast[i].inForce() && value < g.atLeast[i].value {
			return g.atLeast[i], atLeastKey(f)
		}
		if g.atMost[i].inForce() && value > g.atMost[i].value {
			return g.atMost[i], atMostKey(f)
		}
	}
	return goal{}, ""
}

// applyBounds moves each timing that is outside its bounds to the bound.
func (m *merger) applyBounds() {
	for i, f := range TimingFields() {
		low := m.goals.atLeast[i]
		high := m.goals.atMost[i]
		isLeftToTheBudget := f == FieldFailureThreshold && m.goals.budget.inForce()
		if isLeftToTheBudget || (!low.inForce() && !high.inForce()) {
			continue
		}

		value, known := m.Value(f)
		switch {
		case known:
			m.holdToBounds(f, value)
		case low.inForce():
			m.refuseBound(f, low.step.Source(atLeastKey(f)))
		default:
			m.refuseBound(f, high.step.Source(atMostKey(f)))
		}
	}
}

func (m *merger) holdToBounds(f Field, value int64) {
	bound, key := m.goals.brokenBound(f, value)
	switch {
	case !bound.inForce():
	case m.IsPart():
		m.refuseBound(f, bound.step.Source(key))
	default:
		m.setNumber(f, bound.value, bound.step.Source(key))
	}
}

// refuseBound is for a bound on a [Part], or on a value that is unknown.
func (m *merger) refuseBound(f Field, bound Source) {
	if m.IsPart() {
		m.refuse(bound, f, "a bound on "+string(f)+needsTheWhole, "")
		return
	}
	m.refuse(bound, f, string(f)+" is not known, so atLeast and atMost cannot be checked", "set the value itself")
}

// applyBudget sets the failure threshold. Where that would pass the platform's
// ceiling, it lengthens the period, unless a step has fixed the period.
func (m *merger) applyBudget() {
	budget := m.goals.budget
	if !budget.inForce() {
		return
	}
	source := budget.step.Source("budgetSeconds")
	span, period, known := m.budgetTerms(budget.value)
	if !known {
		const message = "budgetSeconds needs the period and the initial delay, which are not known"
		m.refuse(source, FieldFailureThreshold, message, "set periodSeconds and initialDelaySeconds next to budgetSeconds")
		return
	}

	mostFailures := m.platform.ceiling(m.Kind, FieldFailureThreshold)
	if FailuresToSpan(span, period) > mostFailures {
		periodIsFixed := m.isOverridden(FieldPeriod) && m.Source(FieldPeriod).Key == string(FieldPeriod)
		if mostFailures < 2 || periodIsFixed {
			const format = "a budget of %d s at a period of %d s needs a failureThreshold above the limit of %d"
			message := fmt.Sprintf(format, budget.value, period, mostFailures)
			m.refuse(source, FieldFailureThreshold, message, "raise periodSeconds, or leave it out")
			return
		}
		var tolerated int64
		period, tolerated = m.platform.Spread(m.Kind, span)
		if tolerated < span {
			coveredByDelay := budget.value - span
			largestBudget := coveredByDelay + tolerated
			message := fmt.Sprintf("a budget of %d s is more than the %d s that the platform's limits allow", budget.value, largestBudget)
			m.refuse(source, FieldFailureThreshold, message, "lower it")
			return
		}
		m.setForBudget(FieldPeriod, period, source)
	}
	m.setForBudget(FieldFailureThreshold, FailuresToSpan(span, period), source)
}

func (p *Platform) ceiling(k Kind, f Field) int64 { return p.Defaults.setting(k, f).ceiling(f) }

// setForBudget sets a number that the budget needs, unless that breaks a bound.
func (m *merger) setForBudget(f Field, value int64, source Source) {
	bound, key := m.goals.brokenBound(f, value)
	if bound.inForce() {
		message := fmt.Sprintf("a budget of %d s needs %s %d, which breaks %s: %d", m.goals.budget.value, f, value, key, bound.value)
		m.refuse(source, f, message, "change budgetSeconds, periodSeconds, or the limit in atLeast or atMost")
		return
	}
	m.setNumber(f, value, source)
}

// FailuresToSpan returns the smallest failure threshold that tolerates so many seconds of failure.
func FailuresToSpan(seconds, period int64) int64 { return ceilDiv(seconds, period) + 1 }

// Spread returns the shortest period at which the platform's highest failure threshold, which must be 2 or more,
// tolerates so many seconds of failure. tolerated is less than seconds if the longest period is not enough.
func (p *Platform) Spread(k Kind, seconds int64) (period, tolerated int64) {
	gaps := p.ceiling(k, FieldFailureThreshold) - 1
	period = min(ceilDiv(seconds, gaps), p.ceiling(k, FieldPeriod))
	return period, min(seconds, period*gaps)
}

func ceilDiv(a, b int64) int64 { return (a + b - 1) / b }
