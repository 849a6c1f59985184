package model_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

// liveness resolves a probe that is given as JSON, with some gaps. It returns nil for "".
func liveness(t *testing.T, text string, gaps ...engine.Gap) *engine.Resolved {
	if text == "" {
		return nil
	}
	probe := testkit.Decode[corev1.Probe](t, text)
	container := engine.NewContainer(&corev1.Container{LivenessProbe: &probe}, engine.RoleApp)
	container.Probes[engine.Liveness].Gaps = gaps
	return engine.Resolve(nil, container).Before[engine.Liveness]
}

const tcpProbe = `{"tcpSocket": {"port": 80}}`

func TestDifferenceSaysHowAProbeChanges(t *testing.T) {
	for _, tt := range []struct{ before, after, want string }{
		{tcpProbe, "", "removed"},
		{"", tcpProbe, "added, with tcpSocket"},
		{`{}`, tcpProbe, "no handler -> tcpSocket"},
		{tcpProbe, `{"grpc": {"port": 81}, "timeoutSeconds": 5}`, "tcpSocket -> grpc, timeoutSeconds 1 -> 5"},
		{tcpProbe, `{"tcpSocket": {"port": "http"}}`, "tcpSocket.port 80 -> http"},
		{tcpProbe, `{"tcpSocket": {"port": 80, "host": "localhost"}}`, "tcpSocket.host unset -> localhost"},
		{tcpProbe, `{"tcpSocket": {"port": 80}, "terminationGracePeriodSeconds": 5}`, "terminationGracePeriodSeconds unset -> 5"},
		{tcpProbe, `{"tcpSocket": {"port": 80}, "periodSeconds": 10}`, "the same values, written another way"},

		// A command or a header may hold a secret.
		{`{"exec": {"command": ["a"]}}`, `{"exec": {"command": ["b"]}}`, "exec.command"},
		{`{"httpGet": {"port": 80}}`, `{"httpGet": {"port": 80, "httpHeaders": [{"name": "A", "value": "b"}]}}`, "httpGet.httpHeaders"},
	} {
		testkit.Equal(t, tt.before+" to "+tt.after, tt.want, model.Difference(liveness(t, tt.before), liveness(t, tt.after)))
	}
}

func TestDifferenceTellsOfWhatCouldNotBeRead(t *testing.T) {
	after := liveness(t, tcpProbe)
	expression := liveness(t, tcpProbe, engine.Gap{Path: "timeoutSeconds", Field: engine.FieldTimeout})
	testkit.Equal(t, "an expression", "timeoutSeconds unknown -> 1", model.Difference(expression, after))

	misspelt := liveness(t, tcpProbe, engine.Gap{Path: "timeot", Code: engine.CodeUnknownField})
	testkit.Equal(t, "a misspelt key", "timeot dropped", model.Difference(misspelt, after))
}
