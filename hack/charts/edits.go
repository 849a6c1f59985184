package main

import (
	"fmt"
	"slices"
)

type editKind string

const (
	timeoutEdit editKind = "timeout"
	handlerEdit editKind = "handler"
	startupEdit editKind = "startup"
)

var editKinds = []editKind{timeoutEdit, handlerEdit, startupEdit}

// edit is one change to one probe.
type edit struct {
	kind      editKind
	container container
	probe     probeKind
	// settings are the values of the --set flags.
	settings []string
	// want is the effective probe afterwards.
	want mapping
}

func (e edit) String() string { return fmt.Sprintf("%s, %s", e.container, e.settings[0]) }

// editsOf returns the edits of the given kinds that a chart's probes allow.
func editsOf(c chart, kinds ...editKind) []edit {
	var edits []edit
	for _, target := range c.containers {
		for _, kind := range probeKinds {
			if target.probe(kind) != nil {
				edits = append(edits, raiseTimeout(target, kind), swapHandler(target, kind))
			}
		}
		if target.probe(liveness) != nil && target.probe(startup) == nil {
			edits = append(edits, addStartup(target))
		}
	}
	return slices.DeleteFunc(edits, func(e edit) bool { return !slices.Contains(kinds, e.kind) })
}

func raiseTimeout(target container, kind probeKind) edit {
	want := target.probe(kind)
	old, _ := want["timeoutSeconds"].(float64)
	seconds := old + 6
	want["timeoutSeconds"] = seconds
	return edit{
		kind:      timeoutEdit,
		container: target,
		probe:     kind,
		settings:  []string{fmt.Sprintf("%s.timeoutSeconds=%.0f", kind, seconds)},
		want:      want,
	}
}

// swapHandler changes tcpSocket to httpGet, and any other handler to tcpSocket. The new one inherits the port and the host.
func swapHandler(target container, kind probeKind) edit {
	want := target.probe(kind)
	wasTCP := want["tcpSocket"] != nil
	handler := mapping{}
	for _, field := range handlerFields {
		if old, isMapping := want[field].(mapping); isMapping {
			handler = mapping{"port": old["port"], "host": old["host"]}
		}
		delete(want, field)
	}

	var setting string
	switch {
	case wasTCP:
		setting = "httpGet.path=/swapped"
		handler["path"] = "/swapped"
		want["httpGet"] = handler
	case handler["port"] != nil:
		setting = "tcpSocket={}"
		want["tcpSocket"] = handler
	default:
		port := firstPort(target)
		setting = fmt.Sprintf("tcpSocket.port=%.0f", port)
		want["tcpSocket"] = mapping{"port": port}
	}
	return edit{
		kind:      handlerEdit,
		container: target,
		probe:     kind,
		settings:  []string{string(kind) + "." + setting},
		want:      effective(want),
	}
}

// firstPort makes one up for a container that declares none.
func firstPort(target container) float64 {
	for _, port := range mappingsIn(target.content["ports"]) {
		if number, isNumber := port["containerPort"].(float64); isNumber {
			return number
		}
	}
	return 8080
}

func addStartup(target container) edit {
	source := target.probe(liveness)
	// At the default period of 10 s, the 31st failure is the first that comes 300 s after the start.
	want := mapping{"failureThreshold": 31.0, "timeoutSeconds": source["timeoutSeconds"]}
	for _, field := range handlerFields {
		want[field] = source[field]
	}
	return edit{
		kind:      startupEdit,
		container: target,
		probe:     startup,
		settings:  []string{"startup.strategy=AddIfMissing", "startup.from=liveness", "startup.budgetSeconds=300"},
		want:      effective(want),
	}
}
