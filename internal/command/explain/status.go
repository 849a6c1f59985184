package explain

import (
	"cmp"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/report"
)

// addStatus gives each container of a running pod its state and its last termination.
func addStatus(shown *report.Pod, pod *model.Pod) {
	if pod.State.Observe == nil {
		return
	}
	observed := pod.State.Observe()
	if observed == nil {
		return
	}
	for i := range shown.Containers {
		c := &shown.Containers[i]
		status := observed.Container(c.Name)
		if status.State == (model.ContainerState{}) {
			continue
		}
		c.Status = &report.Status{Pod: pod.Object.Name, State: stateOf(&status), Restarts: status.Restarts}
		c.Status.LastTermination = status.LastRun()
	}
}

func stateOf(status *model.ContainerStatus) string {
	switch {
	case status.State.Waiting != nil:
		return "waiting (" + status.State.Waiting.Reason + ")"
	case status.State.Terminated != nil:
		return "ended"
	case status.Ready:
		return "ready"
	}
	return "unready"
}

// worse returns the status of the replica that does worse. Either may be nil.
func worse(a, b *report.Status) *report.Status {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	if (a.IsReady() && !b.IsReady()) || (a.IsReady() == b.IsReady() && b.Restarts > a.Restarts) {
		return b
	}
	return a
}
