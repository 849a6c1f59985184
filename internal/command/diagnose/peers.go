package diagnose

import (
	"time"

	"github.com/probesmith/probesmith/probe/engine"
)

// wellReplica is a replica that is in no trouble. now is by the clock of its node.
type wellReplica struct {
	*Replica
	now time.Time
}

// peers sums up the well replicas that show that the checks of a troubled replica can pass.
type peers struct {
	count  int
	nodes  map[string]bool
	starts starts
}

// starts sums up the starts that were timed.
type starts struct {
	count   int
	slowest time.Duration
}

// with adds the start of a replica's present run, if that is on record.
func (s starts) with(r *Replica) starts {
	if took, isKnown := r.StartTook(); isKnown {
		return starts{count: s.count + 1, slowest: max(s.slowest, took)}
	}
	return s
}

// peerFinder finds the peers among the well replicas of one container of a workload.
// Replicas of one revision with the same checks have the same peers, so it looks for those only once.
type peerFinder struct {
	// Both maps are by revision.
	running map[string][]wellReplica
	found   map[string][]foundPeers
}

type foundPeers struct {
	of    *Replica
	peers peers
}

func newPeerFinder(well []wellReplica) *peerFinder {
	f := &peerFinder{running: map[string][]wellReplica{}, found: map[string][]foundPeers{}}
	for _, r := range well {
		if r.State.Running != nil {
			f.running[r.Pod.Revision] = append(f.running[r.Pod.Revision], r)
		}
	}
	return f
}

func (f *peerFinder) peersOf(r *Replica) peers {
	revision := r.Pod.Revision
	for _, earlier := range f.found[revision] {
		if r.makesAllChecksOf(earlier.of) && earlier.of.makesAllChecksOf(r) {
			return earlier.peers
		}
	}
	found := peers{nodes: map[string]bool{}}
	for _, peer := range f.running[revision] {
		if peer.vouchesFor(r) {
			found.count++
			found.nodes[peer.Pod.Node] = true
			found.starts = found.starts.with(peer.Replica)
		}
	}
	f.found[revision] = append(f.found[revision], foundPeers{of: r, peers: found})
	return found
}

// makesAllChecksOf compares two replicas. The pods of one revision may differ, since a policy reaches only those that are made after it.
func (r *Replica) makesAllChecksOf(other *Replica) bool {
	for k, p := range other.Probes {
		if p != nil && !p.ChecksAlike(r.Probes[k]) {
			return false
		}
	}
	return true
}

// vouchesFor reports whether the replica makes the checks of another, and has run for so long that they would have killed it by now.
func (w wellReplica) vouchesFor(troubled *Replica) bool {
	if !w.makesAllChecksOf(troubled) {
		return false
	}
	age := w.now.Sub(w.State.Running.Started)
	for _, k := range [...]engine.Kind{engine.Startup, engine.Liveness} {
		if troubled.Probes[k] != nil && age <= w.killers[k].Latest {
			return false
		}
	}
	return true
}
