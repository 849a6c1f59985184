// Package rollout replaces the pods whose probes are not those that they would get now, each in the way that its owner needs.
package rollout

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/admission"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/owner"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/term"
)

// Group is the stale pods of one workload.
type Group struct {
	policy.Subject
	// Pods holds their names.
	Pods []string
	// Changes says how their probes will change.
	Changes []string
	// Restart has no method if they are only reported, and Why then gives the reason.
	Restart owner.Restart
	Why     string

	// annotated is the object that gets the annotation, and workload is the pods' own.
	annotated, workload model.Ref
}

// Planner picks the stale pods.
type Planner struct {
	Policies *policy.Stored
	Reach    admission.Reach
	// Only, if set, holds the IDs of the policies that count.
	Only []string
	// Named says that the user has named the workloads.
	Named bool
}

// Consider returns a group of one if the pod is stale. operator may be nil.
func (p *Planner) Consider(pod *model.Pod, operator *owner.Instance) (Group, bool) {
	if !pod.IsPod() || pod.State.Ending || !p.Reach.Covers(&pod.Subject) {
		return Group{}, false
	}
	stale := admission.Judge(pod.Engine(), admission.ReadTrace(pod.State.Trace), p.Policies.Set, &pod.Subject).Stale
	if !slices.ContainsFunc(stale, func(s admission.Staleness) bool {
		return p.Only == nil || slices.ContainsFunc(s.Policies, func(id string) bool { return slices.Contains(p.Only, id) })
	}) {
		return Group{}, false
	}
	g := Group{Subject: pod.Subject, Pods: []string{pod.Object.Name}, workload: model.Ref{Workload: pod.Workload, APIVersion: "apps/v1"}}
	for _, s := range stale {
		g.Changes = append(g.Changes, fmt.Sprintf("container %s, %s: %s", s.Container, s.Kind, report.Difference(s.Have, s.Wanted)))
	}
	if i := slices.IndexFunc(pod.Owners, func(r model.Ref) bool { return r.Kind == pod.Kind && r.Name == pod.Name }); i >= 0 {
		g.workload.APIVersion = pod.Owners[i].APIVersion
	}
	g.annotated = g.workload
	p.choose(&g, pod, operator)
	return g, true
}

func (p *Planner) choose(g *Group, pod *model.Pod, operator *owner.Instance) {
	if pod.Workload == pod.Object {
		g.Why = "nothing would make the pod again"
		return
	}
	if operator != nil {
		if w := operator.Workload(&pod.Subject); w != nil && w.Restart.Method != "" {
			if g.Restart = w.Restart; w.Restart.Method == owner.RestartAnnotateResource {
				g.annotated = operator.Ref
			}
			return
		}
	}
	switch controller := pod.Owners[0]; {
	case controller.Kind == "Job" && !controller.IsCustom():
		g.Why = "a Job's pod would lose its work; the next one gets the policies"
	case controller.IsCustom() || !slices.Contains([]string{"ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet"}, controller.Kind):
		g.Why = "no profile says how " + controller.Kind + " restarts its pods; give one with --profile"
	case controller.Kind == "StatefulSet" && len(pod.Owners) > 1 && !p.Named:
		g.Why = fmt.Sprintf("%s/%s owns it, so it may have a primary; to evict its pods anyway, run: probesmith rollout -n %s statefulset/%s",
			pod.Owners[1].Kind, pod.Owners[1].Name, pod.Namespace, pod.Name)
	default:
		g.Restart.Method = owner.RestartEvict
	}
}

// Plan is the workloads with stale pods.
type Plan []Group

// NewPlan joins the groups of each workload.
func NewPlan(groups []Group) (plan Plan) {
	slices.SortStableFunc(groups, func(a, b Group) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
	for _, g := range groups {
		if len(plan) == 0 || plan[len(plan)-1].Workload != g.Workload {
			plan = append(plan, g)
			continue
		}
		last := &plan[len(plan)-1]
		last.Pods = append(last.Pods, g.Pods...)
		for _, change := range g.Changes {
			if !slices.Contains(last.Changes, change) {
				last.Changes = append(last.Changes, change)
			}
		}
	}
	return plan
}

// Count returns how many pods will be replaced, and how many are only reported.
func (p Plan) Count() (replaced, left int) {
	for i := range p {
		if p[i].Restart.Method == "" {
			left += len(p[i].Pods)
		} else {
			replaced += len(p[i].Pods)
		}
	}
	return replaced, left
}

// Text writes the plan for a person.
func (p Plan) Text(w io.Writer) error {
	var text strings.Builder
	for i := range p {
		g := &p[i]
		names := strings.Join(g.Pods[:min(len(g.Pods), 5)], ", ")
		if len(g.Pods) > 5 {
			names += ", ..."
		}
		fmt.Fprintf(&text, "%s: %s (%s)\n", term.PaletteFor(w).Paint(term.Bold, term.Safe(g.String())), report.Count(len(g.Pods), "stale pod"), term.Safe(names))
		for _, line := range append(slices.Clone(g.Changes), g.how()) {
			text.WriteString("  " + term.Safe(line) + "\n")
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func (g *Group) how() string {
	switch target := g.annotated.Kind + "/" + g.annotated.Name; g.Restart.Method {
	case "":
		return "left alone: " + g.Why
	case owner.RestartEvict:
		return "restart: evict one pod at a time, within disruption budgets"
	case owner.RestartAnnotateTemplate:
		return "restart: set " + g.Restart.Annotation + " on the pod template of " + target
	default:
		return "restart: set " + g.Restart.Annotation + " on " + target
	}
}
