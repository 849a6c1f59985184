package pipeline

import (
	"sync/atomic"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// mostContainers bounds the memory of a run, since a report keeps some kilobytes for each container.
const mostContainers = 200_000

var errTooManyContainers = &source.Error{
	Message: "the input has more than the limit of 200,000 containers",
	Hint:    "run probesmith on one part of the input at a time",
}

// containerCount counts the containers of one visit. It is safe for several goroutines.
type containerCount struct{ total atomic.Int64 }

// add leaves out the pods of a cluster, which has limits of its own.
func (c *containerCount) add(unit *format.Unit) {
	for _, pod := range unit.Pods {
		if !pod.Live {
			c.total.Add(int64(len(pod.Containers)))
		}
	}
}

func (c *containerCount) isOverLimit() bool { return c.total.Load() > mostContainers }
