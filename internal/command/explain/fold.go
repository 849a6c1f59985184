package explain

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/report"
)

// fold shows each thing once. Replicas with the same probes become one entry,
// which also stands for their template. A ReplicaSet, a Job, a prediction or a
// part of a resource is left out where something nearer the truth is there.
func fold(pods []*report.Pod) []*report.Pod {
	mayRepeatAnother := func(pod *report.Pod) bool { return isCopy(pod) || pod.Owner.Kind != "" }
	if !slices.ContainsFunc(pods, mayRepeatAnother) {
		return pods
	}
	type key struct {
		workload model.Workload
		probes   string
	}
	hasReplicas := workloadsOf(pods, func(pod *report.Pod) bool { return isCopy(pod) || pod.Pods != nil })
	whole := wholePodsAmong(pods)
	var folded []*report.Pod
	entries := map[key]*report.Pod{}
	for _, pod := range pods {
		if whole.supersede(pod) {
			continue
		}
		if hasReplicas[pod.Workload] {
			k := key{pod.Workload, fingerprint(pod)}
			if earlier := entries[k]; earlier != nil && mayMerge(earlier, pod) {
				merge(earlier, pod)
				continue
			}
			entries[k] = pod
		}
		folded = append(folded, pod)
	}
	markTemplates(folded)
	return folded
}

// workloadsOf returns the workloads of the pods that pass a test.
func workloadsOf(pods []*report.Pod, passes func(*report.Pod) bool) map[model.Workload]bool {
	workloads := map[model.Workload]bool{}
	for _, pod := range pods {
		if passes(pod) {
			workloads[pod.Workload] = true
		}
	}
	return workloads
}

// wholePods says for what the input has a whole pod spec.
type wholePods struct {
	// workloads holds those that have their own template there, or a Pod.
	workloads map[model.Workload]bool
	// resources holds, without their namespaces, the custom resources from which a pod spec has been made.
	resources map[model.Workload]bool
}

func wholePodsAmong(pods []*report.Pod) wholePods {
	whole := wholePods{workloads: map[model.Workload]bool{}, resources: map[model.Workload]bool{}}
	for _, pod := range pods {
		if pod.PartBecause != "" {
			continue
		}
		if pod.Object.Kind == "Pod" || !isCopy(pod) {
			whole.workloads[pod.Workload] = true
		}
		if !isPredicted(pod) {
			whole.resources[withoutNamespace(pod.Owner)] = true
		}
	}
	return whole
}

// supersede reports whether one of them tells more than a pod does.
func (w *wholePods) supersede(pod *report.Pod) bool {
	if pod.PartBecause != "" && w.resources[withoutNamespace(pod.Object)] {
		return true
	}
	if isPredicted(pod) {
		return w.resources[withoutNamespace(pod.Owner)]
	}
	isBetweenWorkloadAndPods := isCopy(pod) && pod.Object.Kind != "Pod"
	return isBetweenWorkloadAndPods && w.workloads[pod.Workload]
}

func withoutNamespace(w model.Workload) model.Workload {
	return model.Workload{Kind: w.Kind, Name: w.Name}
}

func isPredicted(pod *report.Pod) bool { return pod.Object.Kind == "" }

// mayMerge takes two pod specs with the same workload and probes. Two templates stay apart, since each is a file's own.
func mayMerge(earlier, pod *report.Pod) bool {
	return pod.PartBecause == earlier.PartBecause && (isCopy(pod) || earlier.Pods != nil)
}

// markTemplates tells a template from its running pods, where the two differ.
func markTemplates(entries []*report.Pod) {
	isRunning := workloadsOf(entries, func(e *report.Pod) bool { return e.Pods != nil })
	for _, e := range entries {
		e.IsTemplate = e.Pods == nil && e.Object == e.Workload && isRunning[e.Workload]
	}
}

// isCopy reports whether other pod specs of the input may stand for the same thing.
func isCopy(pod *report.Pod) bool { return pod.Object != pod.Workload }

// fingerprint returns a text that two pods share if they have the same containers with the same probes.
func fingerprint(pod *report.Pod) string {
	var text strings.Builder
	for _, c := range pod.Containers {
		text.WriteString("\x00" + c.Name)
		for i := range c.Probes {
			text.WriteString("\x01" + c.Probes[i].Kind.String())
			for _, v := range slices.Concat(c.Probes[i].Handler, c.Probes[i].Numbers) {
				text.WriteString("\x02" + v.Text())
			}
		}
	}
	return text.String()
}

// merge adds a pod's restarts and events to an entry with the same probes.
func merge(into, pod *report.Pod) {
	into.Pods = append(into.Pods, pod.Pods...)
	for _, note := range pod.Notes {
		if !slices.Contains(into.Notes, note) {
			into.Notes = append(slices.Clip(into.Notes), note)
		}
	}
	for i := range into.Containers {
		c := &into.Containers[i]
		c.Restarts += pod.Containers[i].Restarts
		c.Status = worse(c.Status, pod.Containers[i].Status)
		for j := range c.Probes {
			c.Probes[j].Events = mergeEvents(c.Probes[j].Events, pod.Containers[i].Probes[j].Events)
		}
	}
}

// mergeEvents keeps one event of each outcome: the latest, with the count of all.
func mergeEvents(events, more []model.Event) []model.Event {
	for _, e := range more {
		i := slices.IndexFunc(events, func(other model.Event) bool { return other.Outcome == e.Outcome })
		if i < 0 {
			events = append(events, e)
			continue
		}
		count := events[i].Count + e.Count
		if e.Last > events[i].Last {
			events[i] = e
		}
		events[i].Count = count
	}
	return events
}
