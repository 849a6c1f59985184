package rollout

import (
	"context"
	"fmt"
	"slices"

	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/prober"
	"github.com/probesmith/probesmith/probe/engine"
)

// Look tries each new network handler of a task on a ready pod, and blocks the task if one fails.
func (l *Live) Look(ctx context.Context, t *Task) {
	for _, m := range t.Members {
		fates := slices.DeleteFunc(slices.Clone(m.Fates), func(f *Fate) bool { return !f.moves() || f.Stale == nil })
		if len(fates) == 0 {
			continue
		}
		// A pod that a probe keeps killing may be ready for the moment, and still be starting.
		pod := fates[0].Pod
		if i := slices.IndexFunc(fates, func(f *Fate) bool { return f.Ready && f.restarting(m.at) == nil }); i >= 0 {
			pod = fates[i].Pod
		} else if i := slices.IndexFunc(fates, func(f *Fate) bool { return f.Ready }); i >= 0 {
			pod = fates[i].Pod
		}
		target := l.Client.Target(m.Namespace, pod.Name, pod.address, "", false)
		for i := range pod.Stale {
			note, fails := look(ctx, target, pod, &pod.Stale[i], pod.restarting(m.at) != nil)
			if fails {
				t.Block(note + "; to go ahead anyway, give --skip-first-look")
				return
			}
			if note != "" {
				m.Notes = appendNew(m.Notes, note)
			}
		}
	}
}

func isOverNetwork(p *engine.Resolved) bool {
	return p != nil && len(p.Actions) == 1 && p.Actions[0].Type != engine.HandlerExec
}

// look returns what to tell the user of one probe, which may be nothing.
func look(ctx context.Context, target *prober.Target, pod *Pod, s *admission.Staleness, isRestarting bool) (note string, fails bool) {
	wanted := s.Wanted[s.Kind]
	skipped := func(why string) (string, bool) {
		return "the first look was skipped, since " + why + "; a bad handler will only show during the soak", false
	}
	switch {
	case !s.HasNewHandler():
		return "", false
	case !isOverNetwork(wanted):
		return skipped("the new handler is a command")
	case wanted.EffectiveActions()[0].Host != nil:
		return skipped("the handler sets a host")
	case !pod.Ready:
		return skipped("no stale pod is ready")
	}
	result := attempt(ctx, target, s.Container, wanted)
	what := fmt.Sprintf("the new %s handler of container %s", s.Kind, s.Container.Name)
	switch {
	case result.Outcome.Passes():
		return "first look: " + what + " passes on " + pod.Name, false
	case result.Err != nil:
		return skipped("there is no port-forward (" + result.Err.Error() + ")")
	case result.Outcome == prober.Skipped:
		return skipped(result.Message)
	case isRestarting:
		return skipped("every ready pod keeps restarting")
	case result.Outcome == prober.Failure && !answersOnLoopback(ctx, target, s):
		return skipped("the probe that passes today fails through a port-forward too")
	}
	return fmt.Sprintf("%s fails on %s: %s", what, pod.Name, result.Message), true
}

// attempt tries twice, so that one slow answer blocks nothing.
func attempt(ctx context.Context, target *prober.Target, c *engine.Container, resolved *engine.Resolved) prober.Result {
	p := prober.Probe{Target: target, Container: c, Resolved: resolved}
	result := p.Run(ctx, p.Timeout())
	if result.Outcome == prober.Failure {
		return p.Run(ctx, p.Timeout())
	}
	return result
}

// answersOnLoopback is false for a server that listens on the pod's address alone, which a port-forward cannot reach.
// It goes by the readiness probe, since that is known to pass.
func answersOnLoopback(ctx context.Context, target *prober.Target, s *admission.Staleness) bool {
	passing := s.Have[engine.Readiness]
	return !isOverNetwork(passing) || attempt(ctx, target, s.Container, passing).Outcome.Passes()
}
