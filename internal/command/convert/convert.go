// Package convert restates probes for another platform, so that they behave the same there.
package convert

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/probesmith/probesmith/internal/azure"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
	"github.com/probesmith/probesmith/probe/engine"
)

// Target is a platform to convert to.
type Target struct {
	*engine.Platform
	// Skeleton returns a file with the apps.
	Skeleton func([]App) string
}

// Targets returns them all.
func Targets() []Target {
	return []Target{{engine.Kubernetes(), manifests}, {azure.ARM(), template}, {azure.Releases[0].Platform(false), terraform}}
}

// App is a workload as the target is to have it.
type App struct {
	Name string
	// Job says that it runs to an end.
	Job        bool
	Containers []Container
	// Findings has an error for each thing that cannot carry over.
	Findings []model.Finding
	// Notes says what had to be assumed.
	Notes []string
}

// Container is one of its containers. Image may be empty.
type Container struct {
	engine.Container
	Image string
}

// Pod converts a pod. resolutions has one entry for each container.
func (t Target) Pod(pod *model.Pod, resolutions []engine.Resolution) App {
	app := App{Name: pod.Name, Notes: pod.Said(), Job: pod.Kind == azure.KindJob || kinds.Named(pod.Kind).RunsToEnd}
	if pod.Part != nil {
		app.Findings = []model.Finding{{
			Rule:     string(engine.CodeUnresolvable),
			Severity: engine.SeverityError,
			Position: pod.Position,
			Workload: pod.Workload,
			Message:  "its probes are not all known: it is only a part, because " + pod.Part.Reason,
			Hint:     "convert the whole, as kustomize build, helm template or kubectl get prints it",
		}}
		return app
	}
	var findings []model.Finding
	if pod.Remarks != nil {
		findings = slices.DeleteFunc(pod.Remarks(), func(f model.Finding) bool { return f.Severity != engine.SeverityError && f.Rule != azure.RuleNotSent })
		for i := range findings {
			findings[i].Workload = pod.Workload
		}
	}
	for i, c := range pod.Containers {
		if !c.Role.TakesProbes() {
			continue
		}
		converted := Container{Image: c.Image, Container: engine.Container{Name: c.Name, Role: c.Role}}
		for k, p := range resolutions[i].After {
			if p == nil && c.Says != nil {
				for _, note := range c.Says(engine.Kind(k), nil) {
					findings = append(findings, model.Finding{Rule: "not-converted", Severity: engine.SeverityWarning, Workload: pod.Workload, Position: pod.Position, Message: note, Hint: "the skeleton has no ingress and so gets none; declare it if you rely on it"})
				}
			}
			if p == nil {
				continue
			}
			var faults []engine.Diagnostic
			converted.Probes[k], faults = t.probe(c, &converted.Container, p)
			for j := range faults {
				faults[j].Severity, faults[j].Container, faults[j].Kind = engine.SeverityError, c.Name, p.Kind
				findings = append(findings, model.FindingFromDiagnostic(&faults[j], pod.Workload, c.Position(p.Kind, faults[j].Path)))
			}
		}
		app.Containers = append(app.Containers, converted)
	}
	app.Findings = findings
	return app
}

func (t Target) probe(from *model.Container, to *engine.Container, p *engine.Resolved) (*engine.Written, []engine.Diagnostic) {
	if faults := slices.DeleteFunc(p.Faults(), func(d engine.Diagnostic) bool { return !d.Rejected }); len(faults) > 0 {
		return nil, faults
	}
	if len(p.Gaps) > 0 {
		d := engine.Diagnostic{Code: engine.CodeUnresolvable, Path: p.Gaps[0].Path, Hint: "put a probe in its place with --set and strategy=Replace; or, unless it is a secret, give it a value with --var-file or convert a plan"}
		if d.Message = cmp.Or(d.Path, "the probe") + " is unknown, so it cannot be converted"; from.UnknownBy != nil {
			d.Message += ": it is set by " + from.UnknownBy(p.Kind)
		}
		return nil, []engine.Diagnostic{d}
	}
	written := &engine.Written{Actions: slices.Clone(p.Actions)}
	a := &written.Actions[0]
	if number, named := from.PortNumber(a.Port.String()); named && a.Port.Type == intstr.String {
		a.Port = new(intstr.FromInt32(number))
	}
	for _, f := range engine.NumberFields() {
		value, has := p.Value(f)
		_, given := p.Get(f)
		if has && (given || value != t.Defaults.Setting(p.Kind, f).Default || t.always(p.Kind, f)) {
			written.Timing = written.With(f, value)
		}
	}

	trial := *to
	trial.Probes[p.Kind] = written
	faults := engine.Resolve(t.Platform, &trial).After[p.Kind].Faults()
	for i := range faults {
		d := &faults[i]
		d.Message, d.Hint = "the probe cannot carry over to "+t.Name+": "+d.Message, cmp.Or(t.nearest(p, a, d.Field, from.Probes[engine.Startup] != nil), d.Hint)
	}
	return written, faults
}

// always reports whether a value is written even if it is the default, because readers would expect another.
func (t Target) always(k engine.Kind, f engine.Field) bool {
	return t.Name != "kubernetes" && (f == engine.FieldSuccessThreshold || (t.Name == azure.NameAzurerm && k == engine.Liveness && f == engine.FieldInitialDelay))
}

// nearest offers the closest thing that the target can do, or nothing.
func (t Target) nearest(p *engine.Resolved, a *engine.Action, f engine.Field, hasStartup bool) string {
	set := func(path string, value int64) string { return fmt.Sprintf("--set %s.%s=%d", p.Kind, path, value) }
	schedule, _ := p.Schedule()
	switch limit := t.Defaults.Setting(p.Kind, f); {
	case f == engine.FieldHandler && a.Port != nil:
		return "the nearest is a TCP probe, which only shows that the port is open: " + set("tcpSocket.port", int64(a.Port.IntVal))
	case f == engine.FieldHandler:
		return fmt.Sprintf("the nearest is an HTTP endpoint that makes the same check, or --set %s.tcpSocket.port=PORT", p.Kind)
	case f == engine.FieldProtocol:
		return fmt.Sprintf("the nearest is HTTP/1.1: --set %s.httpGet.protocol=", p.Kind)
	case f == engine.FieldGracePeriod:
		return "the nearest is the grace period of the whole template; remove it from the probe"
	case limit.Max == 0:
		return ""
	case f == engine.FieldFailureThreshold && p.Kind == engine.Startup:
		return "the nearest is fewer attempts, further apart: " + set("budgetSeconds", schedule.SafeStart())
	case f == engine.FieldFailureThreshold:
		period := engine.PeriodToSpan(schedule.Tolerance(), limit.Max)
		return "the nearest is fewer attempts, further apart: " + set(string(engine.FieldPeriod), period) + " " + set(string(f), engine.FailuresToSpan(schedule.Tolerance(), period))
	case f == engine.FieldInitialDelay && p.Kind == engine.Liveness && !hasStartup:
		return fmt.Sprintf("the nearest is a startup probe: %s --set startup.strategy=AddIfMissing --set startup.from=liveness --set startup.budgetSeconds=%d",
			set(string(f), 0), schedule.SafeStart())
	case f == engine.FieldInitialDelay && p.Kind == engine.Startup:
		return "the nearest is more attempts: " + set(string(f), limit.Max) + " " + set("budgetSeconds", schedule.SafeStart())
	default:
		return "the nearest is " + set(string(f), limit.Max)
	}
}
