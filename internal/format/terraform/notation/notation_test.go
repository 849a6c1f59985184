package notation_test

import (
	"testing"

	"github.com/probesmith/probesmith/internal/format/terraform/notation"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

// noScheme is a notation in blocks that lacks one field.
type noScheme struct{ notation.Blocks }

func (noScheme) Has(f *notation.Field) bool                      { return f.Key != "scheme" }
func (noScheme) HintForLacking() string                          { return "do without" }
func (noScheme) Settle(_, after *evaluated.Node) *evaluated.Node { return after }

func (n noScheme) CheckValue(f *notation.Field, value *evaluated.Node) *notation.Remark {
	return notation.CheckBlock(f, n.Name(f.Key), value)
}

func parse(t *testing.T, text string) *evaluated.Node {
	t.Helper()
	n, err := document.ParseValue(text)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestAnEditChangesOnlyWhatDiffers(t *testing.T) {
	s := notation.Shape{Notation: noScheme{}}
	probe := parse(t, `{period_seconds: "5", http_get: [{port: "80", path: /old}]}`)
	before := s.Read(probe, engine.Liveness)
	handler := before.Actions[0]
	handler.Path = new("/new")
	after := &engine.Written{Timing: before.With(engine.FieldTimeout, 2), Actions: []engine.Action{handler}}

	got := document.JSON(s.Write(probe, engine.Liveness, before, after))
	want := parse(t, `{period_seconds: "5", http_get: [{port: "80", path: /new}], timeout_seconds: 2}`)
	testkit.Equal(t, "the probe", document.JSON(want), got)
	testkit.Equal(t, "a path", "http_get[0].http_headers[1].name", s.Locate("httpGet.httpHeaders[1].name"))
}

func TestRemarksNameWhatTheProviderRefuses(t *testing.T) {
	for probe, want := range map[string]string{
		`{http_get: [{scheme: HTTP}]}`:      `http_get takes no "scheme": do without`,
		`{grpc: [{period_seconds: 1}]}`:     `grpc takes no "period_seconds": move it out of grpc, to the probe's own level`,
		`{grpc: {port: 1}}`:                 "grpc is a block, not an attribute: remove the =",
		`{tcp_socket: [{}, {port: "web"}]}`: "there is more than one tcp_socket block: keep one",
	} {
		remarks := notation.RemarksOn(noScheme{}, parse(t, "{startup_probe: ["+probe+"]}"), engine.Startup)
		testkit.Equal(t, probe, want, remarks[0].Message+": "+remarks[0].Hint)
	}
}
