package engine

import "time"

// Schedule works out when the kubelet acts, in seconds from the start of the
// container's process. The kubelet's own lag, up to 2 s, comes on top.
//
// The kubelet's ticker is not aligned with the container's start, and the delay
// only skips ticks, so most answers are a [Window]. The start time is cut to
// whole seconds, which can end the delay one second early.
type Schedule struct {
	Delay     int64
	Period    int64
	Timeout   int64
	Successes int64
	Failures  int64
	// Persists says that the first attempt starts as the delay ends, and that one which is refused goes on until its timeout.
	Persists bool
}

// Window is a span of seconds, both ends included.
type Window struct {
	Earliest int64
	Latest   int64
}

// Schedule returns the probe's effective timings. It is false if one is unknown or negative.
func (r *Resolved) Schedule() (Schedule, bool) {
	var values [timingCount]int64
	for i, f := range TimingFields() {
		value, known := r.Value(f)
		if !known || value < 0 {
			return Schedule{}, false
		}
		values[i] = value
	}
	written := Schedule{
		Delay:     values[0],
		Period:    values[1],
		Timeout:   values[2],
		Successes: values[3],
		Failures:  values[4],
	}
	if stretch := r.platformTable().Stretch; stretch != nil {
		return stretch(r, written), true
	}
	return written, true
}

// OwnTimeout returns the time that the platform allows an attempt in the place of timeoutSeconds, or 0.
func (r *Resolved) OwnTimeout() time.Duration {
	if own := r.platformTable().OwnTimeout; own != nil && !r.IsPart() {
		return own(r)
	}
	return 0
}

// FirstAttempt is when the container is first probed.
func (s Schedule) FirstAttempt() Window {
	if s.Persists {
		return Window{Earliest: s.Delay, Latest: s.Delay}
	}
	return Window{Earliest: max(s.Delay-1, 0), Latest: s.Delay + s.Period}
}

// Tolerance is the longest spell of failure that never reaches the threshold.
func (s Schedule) Tolerance() int64 { return (s.Failures - 1) * s.Period }

// SafeStart is the time to start that is always enough.
func (s Schedule) SafeStart() int64 { return s.FirstAttempt().Earliest + s.timeToFail(Failing) }

// Failure is how attempts fail.
type Failure bool

// The ways to fail.
const (
	// Failing attempts are refused, or answered with an error, at once.
	Failing Failure = false
	// Hanging attempts each last until the timeout. Attempts never overlap, so they may outlast the period.
	Hanging Failure = true
)

// timeToFail is the time from the first failing attempt to the verdict.
func (s Schedule) timeToFail(failure Failure) int64 {
	if failure == Hanging || s.Persists {
		return (s.Failures-1)*max(s.Period, s.Timeout) + s.Timeout
	}
	return s.Tolerance()
}

// Kill is when a container that never turns healthy gets SIGTERM.
func (s Schedule) Kill(failure Failure) Window {
	first := s.FirstAttempt()
	failing := s.timeToFail(failure)
	return Window{Earliest: first.Earliest + failing, Latest: first.Latest + failing}
}

// Verdict is how long after a running container turns unhealthy it is killed, or for readiness leaves its Services.
func (s Schedule) Verdict(failure Failure) Window {
	failing := s.timeToFail(failure)
	return Window{Earliest: failing, Latest: s.Period + failing}
}

// Recovery is how long after a container turns healthy again it rejoins its Services.
func (s Schedule) Recovery() Window {
	return Window{Earliest: (s.Successes - 1) * s.Period, Latest: s.Successes * s.Period}
}

// Ready is when a container that is healthy from the start turns ready. Until
// then the kubelet may probe outside the period, so it can be as soon as the delay ends.
func (s Schedule) Ready() Window {
	first := s.FirstAttempt()
	return Window{Earliest: first.Earliest, Latest: first.Latest + (s.Successes-1)*s.Period}
}
