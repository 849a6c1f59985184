package controller

import "time"

// gapTime is how long an entry that has matched may match nothing before that is reported.
// It covers the gap between a workload's only pod and its replacement.
const gapTime = time.Minute

// patience remembers since when each entry has been unmatched. It forgets one that a pass does not ask about.
type patience struct {
	last, next map[unmatchedEntry]time.Time
}

type unmatchedEntry struct {
	policyID
	generation int64
	problem    problem
}

func (p *patience) startPass() {
	p.last = p.next
	p.next = map[unmatchedEntry]time.Time{}
}

// isOver reports whether an unmatched entry is to be reported. wasMatched says that the status has it as matched.
func (p *patience) isOver(entry unmatchedEntry, wasMatched bool, now time.Time) bool {
	since, known := p.last[entry]
	if !known && wasMatched {
		since = now
	}
	p.next[entry] = since
	return now.Sub(since) >= gapTime
}
