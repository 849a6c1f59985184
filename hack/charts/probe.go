package main

import "maps"

// probeKind is a probe's name as --set spells it.
type probeKind string

const (
	liveness  probeKind = "liveness"
	readiness probeKind = "readiness"
	startup   probeKind = "startup"
)

var probeKinds = []probeKind{liveness, readiness, startup}

func (k probeKind) field() string { return string(k) + "Probe" }

var handlerFields = []string{"exec", "grpc", "httpGet", "tcpSocket"}

// The defaults of the API server. They are repeated here so that the judge shares no code with what it judges.
var (
	probeDefaults   = mapping{"timeoutSeconds": 1.0, "periodSeconds": 10.0, "successThreshold": 1.0, "failureThreshold": 3.0}
	httpGetDefaults = mapping{"path": "/", "scheme": "HTTP"}
)

// probe returns the effective values of one of the container's probes, in a mapping of their own, or nil if it has none.
func (c container) probe(kind probeKind) mapping {
	written, _ := c.content[kind.field()].(mapping)
	if len(written) == 0 {
		return nil
	}
	return effective(written)
}

// effective gives the same mapping for all spellings of one probe. It keeps unknown fields and wrong types.
func effective(written mapping) mapping {
	probe := withDefaults(written, probeDefaults)
	for _, field := range handlerFields {
		handler, isMapping := probe[field].(mapping)
		if !isMapping {
			continue
		}
		var defaults mapping
		if field == "httpGet" {
			defaults = httpGetDefaults
		}
		probe[field] = withDefaults(handler, defaults)
	}
	return probe
}

func withDefaults(written, defaults mapping) mapping {
	result := mapping{}
	maps.Copy(result, defaults)
	for field, value := range written {
		if !isZero(value) {
			result[field] = value
		}
	}
	return result
}

func isZero(value any) bool {
	if list, isList := value.([]any); isList {
		return len(list) == 0
	}
	return value == nil || value == "" || value == 0.0
}
