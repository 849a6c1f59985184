package cluster

import (
	"net/http"
	"sync/atomic"
	"time"
)

// Now returns the cluster's time, by the Date of its last answer. It is up to a second behind.
// The user's own clock may be minutes off, and so cannot be compared with the times in a pod's status.
func (c *Client) Now() time.Time {
	return time.Now().Add(time.Duration(c.clock.ahead.Load()))
}

// clock knows how far the cluster's time is ahead of this machine's.
type clock struct{ ahead atomic.Int64 }

// listenTo returns a transport that sets the clock by each answer.
func (c *clock) listenTo(next http.RoundTripper) http.RoundTripper {
	return &listener{clock: c, next: next}
}

type listener struct {
	clock *clock
	next  http.RoundTripper
}

func (l *listener) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := l.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
		l.clock.ahead.Store(int64(time.Until(date)))
	}
	return response, nil
}
