package tune

import (
	"fmt"
	"strings"

	"github.com/probesmith/probesmith/internal/command/try"
	"github.com/probesmith/probesmith/internal/prober"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// OnlyContainer returns the one container that the program stands for.
func OnlyContainer(all []try.Chosen) (*try.Chosen, error) {
	const mostListed = 10
	if len(all) != 1 {
		hints := []string{"choose with --workload and --container, or add a probe with patch"}
		for _, c := range all[:min(len(all), mostListed)] {
			hints = append(hints, report.Subject(c.Pod.Workload, c.Container.Name, ""))
		}
		return nil, &source.Error{
			Message: fmt.Sprintf("tune takes one container with a probe, and there are %d", len(all)),
			Hint:    strings.Join(hints, "; "),
		}
	}
	if pod := all[0].Pod; pod.Part != nil {
		return nil, &source.Error{
			Position: pod.Position,
			Message:  "tune needs the whole container, and this is only a part of the workload, because " + pod.Part.Reason,
			Hint:     "give the whole workload, as kustomize build, helm template or kubectl get prints it",
		}
	}
	if pod := all[0].Pod; all[0].Container.Name == "" && len(pod.Containers) > 1 {
		return nil, &source.Error{
			Position: pod.Position,
			Message:  "the container has no name, so a policy cannot tell it from the others",
			Hint:     "give the container a name",
		}
	}
	return &all[0], nil
}

// Runnable returns those of a container's probes that can be run, and a sentence on each of the others.
func Runnable(c *try.Chosen) (probes []*prober.Probe, leftOut []string) {
	for _, p := range c.Probes {
		if obstacle, blocked := p.Obstacle(); blocked {
			reason := strings.TrimSuffix(obstacle.Message+"; "+obstacle.Hint, "; ")
			leftOut = append(leftOut, fmt.Sprintf("The %s probe is left out: %s.", p.Kind, reason))
		} else {
			probes = append(probes, p)
		}
	}
	return probes, leftOut
}
