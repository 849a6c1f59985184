package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/support/words"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Result is the diagnosis of a whole input.
type Result struct {
	report.Diagnoses
	// remedies has an entry for each diagnosis.
	remedies []remedy
}

var withoutEvents = &model.UnreadCause{
	Code:    "no-events",
	Summary: "events, which are needed to tell a probe's kill from a crash, and to see a short outage",
	Hint:    "the events have expired, the dump lacks them, or you lack the right to list them",
}

// Diagnose judges each container. Trouble that ended more than since before now is over.
func Diagnose(o *Observations, now time.Time, since time.Duration) *Result {
	result := &Result{}
	result.Unread = slices.Clone(o.Unjudged)
	if !o.HasEvents && len(o.Pods) > 0 {
		result.Unread = append(result.Unread, model.Unread{Position: source.Position{File: "events"}, What: "events", Cause: withoutEvents})
	}
	groups := groupsOf(o, now, since)
	troubledOn := map[string]int{}
	workloads := map[model.Workload]bool{}
	for _, g := range groups {
		workloads[g.workload] = true
		result.Checked.Starting += g.starting
		for _, j := range g.troubled {
			troubledOn[j.Pod.Node]++
		}
	}
	result.Checked.Workloads = len(workloads)
	result.Checked.Pods = len(o.Pods)

	groups = slices.DeleteFunc(groups, func(g *group) bool { return g.troubled == nil })
	slices.SortFunc(groups, worstFirst)
	for _, g := range groups {
		d, cure := g.diagnose(troubledOn)
		result.List = append(result.List, d)
		result.remedies = append(result.remedies, cure)
	}
	return result
}

// group is one container of a workload, in all its pods.
type group struct {
	workload  model.Workload
	container string
	well      []wellReplica
	starting  int
	troubled  []*troubled
}

type troubled struct {
	judge
	condition
}

func groupsOf(o *Observations, now time.Time, since time.Duration) (groups []*group) {
	type key struct {
		workload  model.Workload
		container string
	}
	byKey := map[key]*group{}
	for _, pod := range o.Pods {
		ahead := pod.clockAhead(now)
		for _, r := range pod.Replicas {
			k := key{pod.Workload, r.Name}
			if byKey[k] == nil {
				byKey[k] = &group{workload: pod.Workload, container: r.Name}
				groups = append(groups, byKey[k])
			}
			j := judge{verdict: verdict{Replica: r}, now: now.Add(ahead), oldest: now.Add(ahead - since), hasEvents: o.HasEvents}
			if ahead != 0 {
				j.say("Its node's clock is off by at least %s. The times here allow for that.", report.FormatDuration(ahead.Abs()))
			}
			byKey[k].add(j)
		}
	}
	return groups
}

func (g *group) add(j judge) {
	switch c := j.conditionAt(j.now, j.oldest); c {
	case well:
		g.well = append(g.well, wellReplica{Replica: j.Replica, now: j.now})
	case starting:
		g.starting++
	default:
		g.troubled = append(g.troubled, &troubled{judge: j, condition: c})
	}
}

func (g *group) restarts() (sum int64) {
	for _, t := range g.troubled {
		sum += t.Restarts
	}
	return sum
}

func (g *group) size() int { return len(g.well) + g.starting + len(g.troubled) }

// shareDown returns the part of its pods that are in trouble and not ready, or keep restarting.
func (g *group) shareDown() float64 {
	down := 0
	for _, t := range g.troubled {
		if !t.Ready || t.Restarts > 1 {
			down++
		}
	}
	return float64(down) / float64(g.size())
}

func worstFirst(a, b *group) int {
	return cmp.Or(
		cmp.Compare(b.shareDown(), a.shareDown()),
		cmp.Compare(len(b.troubled), len(a.troubled)),
		cmp.Compare(b.restarts(), a.restarts()),
		a.workload.Compare(b.workload),
		cmp.Compare(a.container, b.container),
	)
}

// judgeEach gives each replica in trouble its verdict.
func (g *group) judgeEach() {
	finder := newPeerFinder(g.well)
	for _, t := range g.troubled {
		t.peers = finder.peersOf(t.Replica)
		switch t.condition {
		case stuck:
			t.judgeStuck()
		case restarted:
			t.judgeRestart()
		default:
			t.judgeUnready()
		}
	}
}

// diagnose returns the verdict that most of the replicas share. troubledOn counts the containers in trouble on each node.
func (g *group) diagnose(troubledOn map[string]int) (report.Diagnosis, remedy) {
	g.judgeEach()
	podsBy := map[report.Cause]int{}
	for _, t := range g.troubled {
		podsBy[t.cause]++
	}
	// A replica whose evidence is gone says nothing against the others.
	weight := func(t *troubled) int {
		if t.cause == report.Unknown {
			return 0
		}
		return podsBy[t.cause]
	}
	shown := slices.MaxFunc(g.troubled, func(a, b *troubled) int {
		return cmp.Or(cmp.Compare(weight(a), weight(b)), cmp.Compare(a.Restarts, b.Restarts), cmp.Compare(b.Pod.Name, a.Pod.Name))
	})
	for _, cause := range report.Causes {
		if cause != shown.cause && podsBy[cause] > 0 {
			shown.say("In %s the cause is %s.", words.Count(podsBy[cause], "other pod"), cause)
		}
	}
	g.compareRevisions(shown)
	node := g.compareNodes(shown, troubledOn)
	cure := shown.remedy()
	d := report.Diagnosis{
		Workload:  g.workload,
		Container: g.container,
		Cause:     shown.cause,
		Pods:      len(g.troubled),
		Of:        g.size(),
		Restarts:  g.restarts(),
		Pod:       shown.Pod.Name,
		Node:      node,
		Evidence:  shown.evidence,
		Advice:    strings.Join(slices.Concat(cure.advice, shown.advice), " "),
		HasRemedy: cure.changes != nil,
		Run:       shown.run,
	}
	if shown.probe != nil {
		d.Probe = shown.probe.Kind.String()
	}
	return d, cure
}

func (g *group) compareRevisions(shown *troubled) {
	isOfAnother := func(t *troubled) bool { return t.Pod.Revision != shown.Pod.Revision }
	wellOfAnother := 0
	for _, r := range g.well {
		if r.Pod.Revision != shown.Pod.Revision {
			wellOfAnother++
		}
	}
	if wellOfAnother > 0 && !slices.ContainsFunc(g.troubled, isOfAnother) {
		shown.say("Only revision %s is in trouble. Other revisions have %s with no trouble, so see what has changed.",
			shown.quote(shown.Pod.Revision), words.Count(wellOfAnother, "pod"))
	}
}

// compareNodes returns the node to which the trouble is confined, or "".
func (g *group) compareNodes(shown *troubled, troubledOn map[string]int) string {
	node := shown.Pod.Node
	isElsewhere := func(t *troubled) bool { return t.Pod.Node != node }
	if node == "" || shown.peers.count == 0 || slices.ContainsFunc(g.troubled, isElsewhere) || shown.peers.nodes[node] {
		return ""
	}
	shown.say("The trouble is only on node %s, which has %s in trouble in all. This container is healthy in %s on other nodes.",
		shown.quote(node), words.Count(troubledOn[node], "container"), words.Count(shown.peers.count, "pod"))
	shown.advise("Look at the node too: %s.", command("", "kubectl", "describe", "node", node))
	return node
}
