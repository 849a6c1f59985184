package cluster

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

// ProbeID names one probe of a running pod.
type ProbeID struct {
	Namespace, Pod, Container string
	Kind                      engine.Kind
}

// PodEvents returns what has lately been said of pods, in a namespace or in all.
func (c *Client) PodEvents(ctx context.Context, namespace string) ([]model.PodEvent, error) {
	return c.events(ctx, Listing{Path: Events.Path(namespace), Fields: "involvedObject.kind=Pod"})
}

func (c *Client) events(ctx context.Context, listing Listing) ([]model.PodEvent, error) {
	pages, err := Pages(ctx, c, listing, func(page []model.EventObject) ([]model.PodEvent, error) {
		events := make([]model.PodEvent, len(page))
		for i := range page {
			events[i], _ = page[i].OfPod()
		}
		return events, nil
	})
	return slices.Concat(pages...), err
}

// ProbeEvents returns what the kubelets have lately said about probes, in a namespace or in all.
// The messages are as the kubelet wrote them, and may hold secrets.
func (c *Client) ProbeEvents(ctx context.Context, namespace string) (map[ProbeID][]model.Event, error) {
	warnings, err := c.events(ctx, Listing{Path: Events.Path(namespace), Fields: "involvedObject.kind=Pod,type=Warning"})
	found := map[ProbeID][]model.Event{}
	for i := range warnings {
		e := &warnings[i]
		attempt, isAttempt := e.Attempt()
		if !isAttempt {
			continue
		}
		id := ProbeID{Namespace: e.Namespace, Pod: e.Pod, Container: e.Container, Kind: attempt.Probe}
		firstLine, _, _ := strings.Cut(attempt.Output, "\n")
		found[id] = append(found[id], model.Event{
			Outcome: attempt.Outcome,
			Count:   e.Count,
			Message: firstLine,
			Last:    e.Last.UTC().Format(time.RFC3339),
		})
	}
	return found, err
}
