package cluster

import (
	"context"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/cluster/health"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/probe/engine"
)

// ProbeID names one probe of a running pod.
type ProbeID struct {
	Namespace, Pod, Container string
	Kind                      engine.Kind
}

// The kubelet writes "Liveness probe failed: …", "… probe warning: …" and "… probe errored and resulted in unknown state: …".
// No field of the event names the probe or the outcome, so its text is parsed.
var probeEvent = lazy.Regexp(`(?s)^(\w+) probe (failed|warning|errored)[^:]*: ?(.*)`)

var outcomes = map[string]string{"failed": "failure", "warning": "warning", "errored": "error"}

// ProbeEvents returns what the kubelets have lately said about probes, in a namespace or in all.
// The messages are as the kubelet wrote them, and may hold secrets.
func (c *Client) ProbeEvents(ctx context.Context, namespace string) (map[ProbeID][]model.Event, error) {
	warnings := Listing{Path: Events.Path(namespace), Fields: "involvedObject.kind=Pod,type=Warning"}
	pages, err := Pages(ctx, c, warnings, probeEventsIn)
	all := map[ProbeID][]model.Event{}
	for _, page := range pages {
		for id, events := range page {
			all[id] = append(all[id], events...)
		}
	}
	return all, err
}

func probeEventsIn(page []corev1.Event) (map[ProbeID][]model.Event, error) {
	found := map[ProbeID][]model.Event{}
	for i := range page {
		e := &page[i]
		match := probeEvent().FindStringSubmatch(strings.TrimPrefix(e.Message, "(combined from similar events): "))
		if match == nil {
			continue
		}
		k, _ := engine.ParseKind(strings.ToLower(match[1]))
		id := ProbeID{
			Namespace: e.InvolvedObject.Namespace,
			Pod:       e.InvolvedObject.Name,
			Container: health.ContainerOf(e),
			Kind:      k,
		}
		message, _, _ := strings.Cut(strings.TrimSpace(match[3]), "\n")
		found[id] = append(found[id], model.Event{
			Outcome: outcomes[match[2]],
			Count:   int64(max(e.Count, 1)),
			Message: message,
			Last:    health.LastSeen(e).UTC().Format(time.RFC3339),
		})
	}
	return found, nil
}
