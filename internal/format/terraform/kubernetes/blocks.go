package kubernetes

import (
	"fmt"
	"math"
	"slices"

	"github.com/probesmith/probesmith/internal/format/terraform/notation"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/probe/engine"
)

// blocks is the [dialect] of the resources for one kind: snake case, and a list of blocks for each object.
type blocks struct{ notation.Blocks }

// singulars has the provider's name for each list that it writes as a block for each item.
var singulars = map[string]string{
	"containers":     "container",
	"httpHeaders":    "http_header",
	"initContainers": "init_container",
	"ports":          "port",
}

func (b blocks) Name(key string) string {
	if name, isList := singulars[key]; isList {
		return name
	}
	return b.Blocks.Name(key)
}

func (blocks) prefix() string { return "" }

func (blocks) Has(f *notation.Field) bool {
	switch engine.Field(f.Key) {
	case engine.FieldProtocol, engine.FieldMode, engine.FieldGracePeriod:
		return false
	case engine.FieldHost:
		return f.In == engine.HandlerHTTPGet
	}
	return true
}

func (blocks) HintForLacking() string {
	return "remove it, or declare the workload with kubernetes_manifest, which has it"
}

// Settle gives a path to an HTTP handler that would lack one from now on.
func (blocks) Settle(before, after *node) *node {
	if !lacksPath(after) || lacksPath(before) {
		return after
	}
	draft := document.NewDraft(after)
	draft.Open(document.Path{}.Key(string(engine.HandlerHTTPGet))).Set(string(engine.FieldPath), document.NewString("/"))
	return draft.Root()
}

// lacksPath takes a probe in Kubernetes' shape.
func lacksPath(probe *node) bool {
	handler := document.Get(probe, string(engine.HandlerHTTPGet))
	return document.TypeOf(handler) == document.Map && document.Get(handler, string(engine.FieldPath)) == nil
}

func (b blocks) CheckValue(f *notation.Field, value *node) *notation.Remark {
	name := b.Name(f.Key)
	if r := notation.CheckBlock(f, name, value); r != nil {
		allowSecondBlock(r, f, value)
		return r
	}
	switch isTiming := engine.Field(f.Key).IsNumber(); {
	case f.Kind == notation.KindTextList && slices.ContainsFunc(document.Items(value), notation.IsNull):
		return notation.Rejection(value, name+" has a null in it, which the provider refuses", "leave it out")
	case isTiming && f.Key != string(engine.FieldInitialDelay) && notation.IsZero(value):
		return notation.Rejection(value, name+" is 0, and the provider takes no less than 1", "write another value, or leave it out")
	case f.Key == string(engine.FieldScheme) && notation.IsEmptyText(value):
		return notation.Rejection(value, "scheme is empty, and must be HTTP or HTTPS", "write null for the default")
	}
	return nil
}

// allowSecondBlock changes the remark on a block that is there twice, for the two handlers on which the provider's schema overlooks that.
func allowSecondBlock(r *notation.Remark, f *notation.Field, value *node) {
	isOverlooked := f.Key == string(engine.HandlerTCPSocket) || f.Key == string(engine.HandlerGRPC)
	if isOverlooked && len(document.Items(value)) > 1 {
		r.Rule = string(engine.CodeMultipleHandlers)
		r.Message += ", and the provider sends only the first"
		r.Rejected = false
		r.Unsent = true
	}
}

// toBlockNames rewrites the keys of a probe in a message.
var toBlockNames = notation.Renamer(blocks{}.Name)

func (blocks) adaptFinding(f *model.Finding, at *node) bool {
	f.Message = toBlockNames.Replace(f.Message)
	switch engine.Code(f.Rule) {
	case engine.CodeNoHandler:
		f.Hint = "give one block of exec, http_get, tcp_socket and grpc"
	case engine.CodeNotAllowed:
		f.Hint = `remove the probe, or give the container restart_policy = "Always", which needs version 3.0 of the provider`
	case engine.CodeInvalidValue:
		noteOverflow(f, at)
	}
	return f.Rule != ruleZeroIsDefault // the provider refuses a zero, which checkValue reports
}

// noteOverflow says what becomes of a timing that is too large: the provider sends its low 32 bits.
func noteOverflow(f *model.Finding, at *node) {
	number, isNumber := document.Int(evaluated.AsNumber(at))
	if !isNumber || number <= math.MaxInt32 || !engine.Field(f.Field).IsNumber() {
		return
	}
	sent := int32(number)
	asksForSeveralSuccesses := f.Field == string(engine.FieldSuccessThreshold) && sent > 1
	f.Rejected = sent < 0 || (asksForSeveralSuccesses && f.Probe != engine.Readiness.String())
	f.Notes = append(f.Notes, fmt.Sprintf("the provider sends it as %d", sent))
}

func (blocks) extraNotes(p *engine.Resolved) []string {
	request := engine.FindAction(p.Actions, engine.HandlerHTTPGet)
	if request == nil || request.Path != nil || p.Unknown(engine.FieldPath) {
		return nil
	}
	return []string{`With no path the API server stores "/", and every later plan wants to remove it. Write path = "/".`}
}
