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
func fold(pods []report.Pod) []report.Pod {
	if !slices.ContainsFunc(pods, func(pod report.Pod) bool { return isCopy(pod) || pod.Owner.Kind != "" }) {
		return pods
	}
	shown, realised := map[model.Workload]bool{}, map[model.Workload]bool{}
	for i := range pods {
		pod := &pods[i]
		if pod.PartBecause != "" {
			continue
		}
		if pod.Object.Kind == "Pod" || pod.Object == pod.Workload {
			shown[pod.Workload] = true
		}
		if pod.Object.Kind != "" {
			realised[model.Workload{Kind: pod.Owner.Kind, Name: pod.Owner.Name}] = true
		}
	}
	type key struct {
		workload model.Workload
		probes   string
	}
	var folded []report.Pod
	place := map[key]int{}
	for i := range pods {
		pod := &pods[i]
		if pod.Object.Kind == "" && realised[model.Workload{Kind: pod.Owner.Kind, Name: pod.Owner.Name}] {
			continue
		}
		if pod.PartBecause != "" && realised[model.Workload{Kind: pod.Object.Kind, Name: pod.Object.Name}] {
			continue
		}
		if pod.Object.Kind != "" && pod.Object.Kind != "Pod" && isCopy(*pod) && shown[pod.Workload] {
			continue
		}
		k := key{pod.Workload, fingerprint(pod)}
		if at, seen := place[k]; seen && pod.PartBecause == folded[at].PartBecause && (isCopy(*pod) || folded[at].Pods != nil) {
			merge(&folded[at], pod)
		} else {
			place[k] = len(folded)
			folded = append(folded, *pod)
		}
	}
	markTemplates(folded)
	return folded
}

// markTemplates tells a template from its running pods, where the two differ.
func markTemplates(entries []report.Pod) {
	isRunning := map[model.Workload]bool{}
	for i := range entries {
		isRunning[entries[i].Workload] = isRunning[entries[i].Workload] || entries[i].Pods != nil
	}
	for i := range entries {
		e := &entries[i]
		e.IsTemplate = e.Pods == nil && e.Object == e.Workload && isRunning[e.Workload]
	}
}

// isCopy reports whether other pod specs of the input may stand for the same thing.
func isCopy(pod report.Pod) bool { return pod.Object != pod.Workload }

func fingerprint(pod *report.Pod) string {
	var text strings.Builder
	for _, c := range pod.Containers {
		text.WriteString("\x00" + c.Name)
		for i := range c.Probes {
			text.WriteString("\x01" + c.Probes[i].Kind.String())
			for _, v := range slices.Concat(c.Probes[i].Handler, c.Probes[i].Numbers) {
				text.WriteString("\x02" + v.Text)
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
