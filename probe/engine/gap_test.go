package engine_test

import (
	"testing"

	"github.com/probesmith/probesmith/probe/engine"
	"github.com/probesmith/probesmith/probe/internal/expect"
)

func TestGaps(t *testing.T) {
	unreadable := engine.Gap{}
	period := engine.Gap{Path: "periodSeconds", Field: engine.FieldPeriod}
	port := engine.Gap{Path: "tcpSocket.port", Handler: engine.HandlerTCPSocket, Field: engine.FieldPort}
	strayKey := engine.Gap{Path: "retries", Code: engine.CodeUnknownField, Message: "no such field"}
	tests := []struct {
		name   string
		before string
		gap    engine.Gap
		step   string
		// gapsLeft is the paths of the liveness probe's gaps afterwards.
		gapsLeft    []string
		diagnostics string
	}{
		{
			name:   "a value takes the place of an expression",
			before: tcp,
			gap:    period,
			step:   "liveness: {periodSeconds: 20}",
		},
		{
			name:        "a bound needs the value",
			before:      tcp,
			gap:         period,
			step:        "liveness: {atMost: {periodSeconds: 20}}",
			gapsLeft:    []string{"periodSeconds"},
			diagnostics: "error unresolvable periodSeconds",
		},
		{
			name:        "a budget needs the period",
			before:      tcp,
			gap:         period,
			step:        "liveness: {budgetSeconds: 60}",
			gapsLeft:    []string{"periodSeconds"},
			diagnostics: "error unresolvable failureThreshold",
		},
		{
			name:     "a new handler inherits a port that is an expression",
			before:   "liveness: {tcpSocket: {}}",
			gap:      port,
			step:     "liveness: {httpGet: {}}",
			gapsLeft: []string{"httpGet.port"},
		},
		{
			name:        "grpc cannot inherit a port that may be a name",
			before:      "liveness: {tcpSocket: {}}",
			gap:         port,
			step:        "liveness: {grpc: {}}",
			gapsLeft:    []string{"tcpSocket.port"},
			diagnostics: "error invalid-value grpc.port",
		},
		{
			name:        "a handler with a gap cannot be copied",
			before:      "liveness: {tcpSocket: {}}",
			gap:         port,
			step:        "startup: {from: livenessProbe}",
			gapsLeft:    []string{"tcpSocket.port"},
			diagnostics: "error unresolvable",
		},
		{
			name:        "a stray key stays, as a warning",
			before:      tcp,
			gap:         strayKey,
			step:        "liveness: {timeoutSeconds: 9}",
			gapsLeft:    []string{"retries"},
			diagnostics: "warning unknown-field retries",
		},
		{
			name:   "Replace drops a stray key",
			before: command,
			gap:    strayKey,
			step:   "liveness: {strategy: Replace}",
		},
		{
			name:        "a probe that cannot be read cannot be changed in part",
			before:      "liveness: {}",
			gap:         unreadable,
			step:        "liveness: {timeoutSeconds: 9}",
			gapsLeft:    []string{""},
			diagnostics: "error unresolvable",
		},
		{
			name:   "a probe that cannot be read can be replaced",
			before: "liveness: {}",
			gap:    unreadable,
			step:   "liveness: {strategy: Replace, grpc: {port: 1}}",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			c := container(t, tt.before)
			c.Probes[engine.Liveness].Gaps = []engine.Gap{tt.gap}
			r := engine.Resolve(nil, c, steps(t, tt.step)...)

			var gapsLeft []string
			for _, gap := range r.After[engine.Liveness].Gaps {
				gapsLeft = append(gapsLeft, gap.Path)
			}
			expect.Equal(t, "gaps", tt.gapsLeft, gapsLeft)
			expect.Equal(t, "diagnostics", tt.diagnostics, summary(r.Diagnostics))
		})
	}
}
