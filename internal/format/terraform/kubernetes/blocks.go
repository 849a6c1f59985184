package kubernetes

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/probe/engine"
)

// blocks is the [notation] of the resources for one kind: snake case, and a list of blocks for each object.
type blocks struct{}

// blockNames has the provider's name for each key that it spells in another way.
var blockNames = map[string]string{
	"containerPort":                 "container_port",
	"containers":                    "container",
	"failureThreshold":              "failure_threshold",
	"generateName":                  "generate_name",
	"hostNetwork":                   "host_network",
	"httpGet":                       "http_get",
	"httpHeaders":                   "http_header",
	"initContainers":                "init_container",
	"initialDelaySeconds":           "initial_delay_seconds",
	"jobTemplate":                   "job_template",
	"livenessProbe":                 "liveness_probe",
	"periodSeconds":                 "period_seconds",
	"ports":                         "port",
	"progressDeadlineSeconds":       "progress_deadline_seconds",
	"readinessProbe":                "readiness_probe",
	"restartPolicy":                 "restart_policy",
	"startupProbe":                  "startup_probe",
	"successThreshold":              "success_threshold",
	"tcpSocket":                     "tcp_socket",
	"terminationGracePeriodSeconds": "termination_grace_period_seconds",
	"timeoutSeconds":                "timeout_seconds",
	"valueFrom":                     "value_from",
}

func (blocks) name(key string) string {
	if name, differs := blockNames[key]; differs {
		return name
	}
	return key
}

func (blocks) prefix() string { return "" }

// unwrap takes an object that is written with "=" for the block that was meant.
func (blocks) unwrap(value *node) []*node {
	if isNull(value) || document.TypeOf(value) == document.List {
		return document.Items(value)
	}
	return []*node{value}
}

func (blocks) wrap(object *node) *node { return document.NewList(object) }

func (blocks) has(f *field) bool { return !f.lacksInBlocks }

// settle gives a path to an HTTP handler that would lack one from now on.
func (blocks) settle(before, after *node) *node {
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

func (blocks) strayKey(f *model.Finding) { f.Rejected = true }

func (b blocks) checkValue(f *field, value *node) *remark {
	name := b.name(f.key)
	items := document.Items(value)
	isBlock := f.kind == kindObject || f.kind == kindObjectList
	isTiming := engine.Field(f.key).IsNumber()
	switch {
	case isBlock && !evaluated.MayBeList(value):
		return rejection(value, name+" is a block, not an attribute", "remove the =")
	case f.kind == kindObject && len(items) > 1 && !slices.ContainsFunc(items, evaluated.IsUnknown):
		return secondBlock(f, items[1])
	case f.kind == kindTextList && slices.ContainsFunc(items, isNull):
		return rejection(value, name+" has a null in it, which the provider refuses", "leave it out")
	case isTiming && f.key != string(engine.FieldInitialDelay) && isZero(value):
		return rejection(value, name+" is 0, and the provider takes no less than 1", "write the value that you want, or leave it out")
	case f.key == string(engine.FieldScheme) && isEmptyText(value):
		return rejection(value, "scheme is empty, and must be HTTP or HTTPS", "write null for the default")
	}
	return nil
}

// secondBlock is the remark on a block that is there twice. The provider's schema overlooks that for two of the handlers.
func secondBlock(f *field, second *node) *remark {
	name := blocks{}.name(f.key)
	r := rejection(second, "there is more than one "+name+" block", "keep one")
	r.blocksEdits = true
	if f.key == string(engine.HandlerTCPSocket) || f.key == string(engine.HandlerGRPC) {
		r.Rule = string(engine.CodeMultipleHandlers)
		r.Message += ", and the provider sends only the first"
		r.Rejected = false
		r.Unsent = true
	}
	return r
}

// toBlockNames rewrites the keys in a message. It leaves out those that are ordinary words too.
var toBlockNames = func() *strings.Replacer {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(blockNames)) {
		if key != strings.ToLower(key) {
			pairs = append(pairs, key, blockNames[key])
		}
	}
	return strings.NewReplacer(pairs...)
}()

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
