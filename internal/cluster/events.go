package cluster

import (
	"cmp"
	"context"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"github.com/probesmith/probesmith/internal/lazy"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/probe"
)

// ProbeID names one probe of a running pod.
type ProbeID struct {
	Namespace, Pod, Container string
	Kind                      probe.Kind
}

// The kubelet writes "Liveness probe failed: …", "… probe warning: …" and "… probe errored and resulted in unknown state: …".
var probeEvent = lazy.Regexp(`(?s)^(\w+) probe (failed|warning|errored)[^:]*: ?(.*)`)

var outcomes = map[string]string{"failed": "failure", "warning": "warning", "errored": "error"}

// ProbeEvents returns what the kubelets have lately said about probes, in a namespace or in all.
// The messages are as the kubelet wrote them, and may hold secrets.
func (c *Client) ProbeEvents(ctx context.Context, namespace string) (map[ProbeID][]report.Event, error) {
	all := map[ProbeID][]report.Event{}
	warnings := func(request *rest.Request) { request.Param("fieldSelector", "involvedObject.kind=Pod,type=Warning") }
	events := Type{Version: "v1", Plural: "events", Namespaced: true}
	return all, Pages(ctx, c, events.Path(namespace), warnings, func(page []corev1.Event) error {
		for i := range page {
			e := &page[i]
			match := probeEvent().FindStringSubmatch(strings.TrimPrefix(e.Message, "(combined from similar events): "))
			if match == nil {
				continue
			}
			k, _ := probe.ParseKind(strings.ToLower(match[1]))
			_, container, _ := strings.Cut(strings.TrimSuffix(e.InvolvedObject.FieldPath, "}"), "{")
			id := ProbeID{e.InvolvedObject.Namespace, e.InvolvedObject.Name, container, k}
			message, _, _ := strings.Cut(strings.TrimSpace(match[3]), "\n")
			all[id] = append(all[id], report.Event{
				Outcome: outcomes[match[2]], Count: int64(max(e.Count, 1)), Message: message,
				Last: cmp.Or(e.LastTimestamp.Time, e.EventTime.Time, e.CreationTimestamp.Time).UTC().Format(time.RFC3339),
			})
		}
		return nil
	})
}
