package engine

import "fmt"

// goals are the bounds and the budget in force for a probe. They are met last,
// on the merged result. Arrays follow the order of [TimingFields].
type goals struct {
	atLeast, atMost [5]goal
	budget          goal
}

// goal is in force when it has a step.
type goal struct {
	value int64
	step  *Step
}

// cancel makes way for an explicit value.
func (g *goals) cancel(f Field) {
	for i, timing := range TimingFields() {
		if timing == f {
			g.atLeast[i], g.atMost[i] = goal{}, goal{}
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
		g.budget = goal{int64(*rule.BudgetSeconds), step}
	}
	if rule.AtLeast == nil && rule.AtMost == nil {
		return
	}
	for i, f := range TimingFields() {
		if value, set := rule.AtLeast.timing().Get(f); set {
			g.atLeast[i] = goal{value, step}
			if g.atMost[i].value < value {
				g.atMost[i] = goal{}
			}
		}
		if value, set := rule.AtMost.timing().Get(f); set {
			g.atMost[i] = goal{value, step}
			if g.atLeast[i].value > value {
				g.atLeast[i] = goal{}
			}
		}
	}
}

// broken returns the bound on f that value breaks, and the bound's key in its rule.
func (g *goals) broken(f Field, value int64) (bound goal, key string, broken bool) {
	for i, timing := range TimingFields() {
		if timing != f {
			continue
		}
		if low := g.atLeast[i]; low.step != nil && value < low.value {
			return low, "atLeast." + string(f), true
		}
		if high := g.atMost[i]; high.step != nil && value > high.value {
			return high, "atMost." + string(f), true
		}
	}
	return goal{}, "", false
}

func (m *merger) applyBounds() {
	for i, f := range TimingFields() {
		low, high := m.goals.atLeast[i].step, m.goals.atMost[i].step
		if (low == nil && high == nil) || (f == FieldFailureThreshold && m.goals.budget.step != nil) {
			continue
		}
		value, known := m.Value(f)
		bound, key, broken := m.goals.broken(f, value)
		if !known {
			bound, key = m.goals.atLeast[i], "atLeast."+string(f)
			if low == nil {
				bound, key = m.goals.atMost[i], "atMost."+string(f)
			}
		}
		switch {
		case known && !broken:
		case m.IsPart():
			m.refuse(bound.step.source(key), f, "a bound on "+string(f)+onlyAPart, "")
		case !known:
			m.refuse(bound.step.source(key), f, string(f)+" cannot be worked out, so it cannot be held to a bound", "give the value itself")
		default:
			m.setNumber(f, bound.value, bound.step.source(key))
		}
	}
}

// applyBudget sets the failure threshold. Where that would pass the platform's
// ceiling, it lengthens the period, unless a step has fixed the period.
func (m *merger) applyBudget() {
	budget := m.goals.budget
	if budget.step == nil {
		return
	}
	source := budget.step.source("budgetSeconds")
	seconds, period, known := m.budgetTerms(budget.value)
	if !known {
		m.refuse(source, FieldFailureThreshold, "a budget needs the period and the delay, and they cannot be worked out", "give them beside budgetSeconds")
		return
	}

	ceiling := m.platform.Defaults.setting(m.Kind, FieldFailureThreshold).ceiling(FieldFailureThreshold)
	if FailuresToSpan(seconds, period) > ceiling {
		if ceiling < 2 || m.Source(FieldPeriod).Key == string(FieldPeriod) && m.overriddenIndex(FieldPeriod) >= 0 {
			m.refuse(source, FieldFailureThreshold,
				fmt.Sprintf("a budget of %d s at a period of %d s needs a failureThreshold above the limit of %d", budget.value, period, ceiling),
				"lengthen periodSeconds, or leave it out")
			return
		}
		period = PeriodToSpan(seconds, ceiling)
		if longest := m.platform.Defaults.setting(m.Kind, FieldPeriod).ceiling(FieldPeriod); period > longest {
			m.refuse(source, FieldFailureThreshold,
				fmt.Sprintf("a budget of %d s is more than the %d s that the platform's limits allow", budget.value, budget.value-seconds+longest*(ceiling-1)), "lower it")
			return
		}
		m.meetBudget(FieldPeriod, period, source)
	}
	m.meetBudget(FieldFailureThreshold, FailuresToSpan(seconds, period), source)
}

func (m *merger) meetBudget(f Field, value int64, source Source) {
	if bound, key, broken := m.goals.broken(f, value); broken {
		m.refuse(source, f,
			fmt.Sprintf("a budget of %d s needs %s %d, which breaks %s: %d", m.goals.budget.value, f, value, key, bound.value),
			"change the budget, the period or the bound")
		return
	}
	m.setNumber(f, value, source)
}

// FailuresToSpan returns the smallest failure threshold that tolerates so many seconds of failure.
func FailuresToSpan(seconds, period int64) int64 { return ceilDiv(seconds, period) + 1 }

// PeriodToSpan returns the shortest period at which a failure threshold, of 2 or more, tolerates so many seconds of failure.
func PeriodToSpan(seconds, failures int64) int64 { return ceilDiv(seconds, failures-1) }

func ceilDiv(a, b int64) int64 { return (a + b - 1) / b }
