package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// Invocation is how the input was named, so that a hint can name it to patch in the same way.
type Invocation struct {
	Paths []string
	// Flags bear on every input, and ChartFlags only on what is rendered. Neither has -f, since a chart knows its files of values.
	Flags, ChartFlags []string
}

// override is the values of some --set flags, which together settle a finding.
type override []string

// set returns the value of a --set flag for a probe.
func set(k engine.Kind, path string, value any) string { return fmt.Sprint(k, ".", path, "=", value) }

// offer adds a way to settle the finding. The first that can be written becomes its hint.
func (d *draft) offer(settings ...string) { d.offers = append(d.offers, settings) }

// offerField offers a value for one field of the finding's probe.
func (d *draft) offerField(path string, value any) { d.offer(set(d.kind, path, value)) }

// offerPath offers an HTTP path, unless it may hold a secret.
func (d *draft) offerPath(path string) {
	if secret.InText(path) == path {
		d.offerField("httpGet.path", path)
	}
}

// offerCommand offers another command, unless that is nil or may hold a secret.
func (d *draft) offerCommand(command []string) {
	if command == nil || !slices.Equal(secret.InCommand(command), command) {
		return
	}
	items := make([]string, len(command))
	for i, argument := range command {
		items[i] = document.JSON(document.NewString(argument))
	}
	d.offerField("exec.command", "["+strings.Join(items, ", ")+"]")
}

// offerTCP offers a TCP probe of a port, unless that is 0 or a mesh would answer it.
func (c *check) offerTCP(d *draft, port int32) {
	if c.takesTCP(port) {
		d.offerField("tcpSocket.port", port)
	}
}

// stepsBySettings holds what each override has been read as. Many findings share one.
type stepsBySettings struct{ sync.Map }

// of returns nil for an override that patch would not take.
func (cache *stepsBySettings) of(o override) []*engine.Step {
	key := strings.Join(o, "\n")
	if known, isKnown := cache.Load(key); isKnown {
		return known.([]*engine.Step)
	}
	var steps []*engine.Step
	if p, errs := policy.FromFlags(o, nil); errs == nil {
		steps = policy.NewSet([]*policy.Policy{p}, "").Entries()[0].Steps
	}
	cache.Store(key, steps)
	return steps
}

// canWrite reports whether patch would make a change to the current container.
func (c *check) canWrite(o override) bool {
	steps := c.linter.steps.of(o)
	if steps == nil {
		return false
	}
	resolution := engine.Resolve(c.pod.Platform.Table(), &c.container.Container, steps...)
	isRefusal := func(d engine.Diagnostic) bool { return d.Severity == engine.SeverityError }
	if resolution.Missed != nil || slices.ContainsFunc(resolution.Diagnostics, isRefusal) {
		return false
	}
	kinds := engine.Kinds()
	return slices.ContainsFunc(kinds[:], resolution.Changed) && model.CanWrite(c.container.Site, &resolution)
}

// chooseOverride returns the first of a finding's offers that can be written, or nil.
func (c *check) chooseOverride(d *draft) override {
	if i := slices.IndexFunc(d.offers, c.canWrite); i >= 0 {
		return d.offers[i]
	}
	return nil
}

// paths returns what patch must be given to reach the pod, which is nothing for standard input. It is false if patch cannot.
func (i *Invocation) paths(pod *model.Pod) ([]string, bool) {
	isPredicted := pod.Object.Kind == "" && pod.Owner.Kind != ""
	isMadeByAnother := pod.Object.Kind != "" && (pod.IsCopy() || pod.Owner.Kind != "")
	switch paths := i.Paths; {
	case pod.Live || pod.ReadOnly != nil || isMadeByAnother:
		return nil, false
	case pod.Inputs != nil:
		return pod.Inputs[:1], true
	case pod.Position.File == source.StdinName:
		return nil, true
	case pod.Assembled || pod.Evaluated || (isPredicted && paths != nil): // other files bear on it
		return paths, paths != nil && !slices.Contains(paths, "-")
	}
	return []string{pod.Position.File}, true
}

// fixFor returns the start of a patch command that is aimed at one pod. It is false if patch cannot reach the pod.
func (i *Invocation) fixFor(pod *model.Pod) (model.Fix, bool) {
	paths, isReachable := i.paths(pod)
	flags := i.Flags
	if pod.Assembled {
		flags = slices.Concat(pod.Inputs[min(1, len(pod.Inputs)):], flags, i.ChartFlags)
	}
	return model.Fix{Paths: paths, Flags: flags, Workloads: []string{asPattern(pod.Kind + "/" + pod.Name)}}, isReachable
}

// addFix makes the patch command a finding's hint. What the hint had said becomes a note.
func (c *check) addFix(f *model.Finding, o override) {
	if o == nil || (c.container.Name == "" && len(c.pod.Containers) > 1) {
		return
	}
	fix, isReachable := c.linter.invocation.fixFor(c.pod)
	if !isReachable {
		return
	}
	fix.Containers = []string{cmp.Or(asPattern(c.container.Name), "*")}
	for _, setting := range o {
		fix.Change = append(fix.Change, "--set", setting)
	}
	f.Notes = slices.Insert(f.Notes, 0, f.Hint)
	f.SetFix(fix)
}

// asPattern returns the pattern that matches only a name.
func asPattern(name string) string {
	if !strings.ContainsAny(name, `\*?[`) {
		return name
	}
	return strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`).Replace(name)
}
