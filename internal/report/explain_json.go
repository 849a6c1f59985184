package report

import (
	"io"
	"slices"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

type (
	jsonContainer struct {
		Workload  model.Workload `json:"workload"`
		Container string         `json:"container"`
	}
	jsonPart struct {
		jsonContainer
		Reason string `json:"reason"`
	}
	jsonProbe struct {
		jsonContainer
		Probe     string        `json:"probe"`
		Platform  string        `json:"platform"`
		Effective *Effective    `json:"effective"`
		Sources   jsonSources   `json:"sources"`
		Timing    jsonTiming    `json:"timing"`
		SetAt     *model.SetAt  `json:"setAt"`
		Notes     []string      `json:"notes,omitempty"`
		Pods      []string      `json:"pods,omitempty"`
		Template  bool          `json:"template,omitzero"`
		Restarts  *int64        `json:"restarts,omitempty"`
		Status    *Status       `json:"status,omitempty"`
		Events    []model.Event `json:"events,omitempty"`
	}
	jsonSources struct {
		Handler   *model.Origin `json:"handler"`
		Delay     *model.Origin `json:"initialDelaySeconds"`
		Period    *model.Origin `json:"periodSeconds"`
		Timeout   *model.Origin `json:"timeoutSeconds"`
		Successes *model.Origin `json:"successThreshold"`
		Failures  *model.Origin `json:"failureThreshold"`
		Grace     *model.Origin `json:"terminationGracePeriodSeconds,omitempty"`
	}
	jsonTiming struct {
		SafeStart *int64       `json:"safeStartSeconds,omitempty"`
		Kill      *jsonWindows `json:"killSeconds,omitempty"`
		Leave     *jsonWindows `json:"leaveServiceSeconds,omitempty"`
		Rejoin    *[2]int64    `json:"rejoinServiceSeconds,omitempty"`
	}
	jsonWindows struct {
		Failing [2]int64 `json:"failing"`
		Hanging [2]int64 `json:"hanging"`
	}
)

func pair(w engine.Window) [2]int64 { return [2]int64{w.Earliest, w.Latest} }

func windows(of func(engine.Failure) engine.Window) *jsonWindows {
	return &jsonWindows{Failing: pair(of(engine.Failing)), Hanging: pair(of(engine.Hanging))}
}

func (p *Probe) jsonTiming() jsonTiming {
	s := p.Schedule
	switch {
	case s == nil:
		return jsonTiming{}
	case p.Kind == engine.Readiness:
		return jsonTiming{SafeStart: new(s.SafeStart()), Leave: windows(s.Verdict), Rejoin: new(pair(s.Recovery()))}
	}
	return jsonTiming{SafeStart: new(s.SafeStart()), Kill: windows(s.Kill)}
}

func (p *Probe) jsonSources() jsonSources {
	number := func(i int) *model.Origin {
		if i >= len(p.Numbers) {
			return nil
		}
		return new(p.Numbers[i].Source())
	}
	return jsonSources{
		Handler:   new(p.Handler[0].Source()),
		Delay:     number(0),
		Period:    number(1),
		Timeout:   number(2),
		Successes: number(3),
		Failures:  number(4),
		Grace:     number(5),
	}
}

func newJSONProbe(pod *Pod, c *Container, p *Probe) *jsonProbe {
	row := &jsonProbe{
		jsonContainer: jsonContainer{Workload: pod.Workload, Container: c.Name},
		Probe:         p.Kind.String(),
		Platform:      pod.Platform,
		Effective:     &p.Effective,
		Sources:       p.jsonSources(),
		Timing:        p.jsonTiming(),
		SetAt:         &p.SetAt,
		Notes:         slices.Concat(pod.Notes, p.Notes),
		Pods:          pod.Pods,
		Template:      pod.IsTemplate,
		Status:        c.Status,
		Events:        p.Events,
	}
	if pod.Pods != nil {
		row.Restarts = &c.Restarts
	}
	return row
}

// JSON writes the explanation for a program.
func (e *Explanation) JSON(w io.Writer) error {
	j := newJSONWriter(w)
	var withoutProbes []jsonContainer
	var parts []jsonPart
	j.raw(`{"probes": [`)
	for _, pod := range e.Pods {
		for i := range pod.Containers {
			c := &pod.Containers[i]
			subject := jsonContainer{pod.Workload, c.Name}
			if pod.PartBecause != "" {
				parts = append(parts, jsonPart{subject, pod.PartBecause})
			} else if len(c.Probes) == 0 {
				withoutProbes = append(withoutProbes, subject)
			}
			for i := range c.Probes {
				writeItem(j, newJSONProbe(pod, c, &c.Probes[i]))
			}
		}
	}
	j.raw("],\n \"containersWithoutProbes\": [")
	for i := range withoutProbes {
		writeItem(j, &withoutProbes[i])
	}
	j.raw("],\n \"parts\": [")
	for i := range parts {
		writeItem(j, &parts[i])
	}
	j.raw("],\n \"crds\": [")
	for i := range e.CRDs {
		writeItem(j, &e.CRDs[i])
	}
	j.raw("],\n ")
	writeUnread(j, e.Unread)
	j.raw(",\n \"checked\": ")
	writeValue(j, &e.Checked)
	return j.close("}")
}
