// Package convert restates probes for another platform, so that they behave the same there.
package convert

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/apply"
	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/probe/engine"
)

// Targets returns what the platforms can be written as, in their order.
func Targets(platforms []platform.Platform) (targets []platform.Target) {
	for _, p := range platforms {
		targets = append(targets, p.Targets()...)
	}
	return targets
}

// Result is the workloads of an input as a target is to have them.
type Result struct {
	Apps []platform.App
	// Findings has an error for each override that is refused and for each thing that cannot carry over, and the warnings.
	Findings []model.Finding
	// Notes says what had to be assumed.
	Notes    []string
	Coverage *pipeline.Coverage
}

// Run converts an input, as the applier's policies leave it.
func Run(in *pipeline.Input, applier *apply.Applier, to platform.Target) (*Result, error) {
	pods, err := apply.Visit(in, applier, "Converting", target{to}.pod)
	if err != nil {
		return nil, err
	}
	result := &Result{Findings: pods.Findings, Coverage: pods.Coverage}
	for _, pod := range pods.Results {
		result.Findings = append(result.Findings, pod.findings...)
		result.Notes = append(result.Notes, pod.notes...)
		if pod.app.Containers != nil {
			result.Apps = append(result.Apps, pod.app)
		}
	}
	return result, nil
}

type target struct{ platform.Target }

// converted is what came of one pod.
type converted struct {
	app      platform.App
	findings []model.Finding
	notes    []string
}

// pod takes one resolution for each container.
func (t target) pod(pod *model.Pod, resolutions []engine.Resolution) converted {
	result := converted{app: platform.App{Name: pod.Name, RunsToEnd: pod.RunsToEnd}, notes: pod.QualifiedNotes()}
	if pod.Part != nil {
		result.findings = []model.Finding{{
			Rule:     string(engine.CodeUnresolvable),
			Severity: engine.SeverityError,
			Position: pod.Position,
			Workload: pod.Workload,
			Message:  "the workload's probes are not all known: it is only a part, because " + pod.Part.Reason,
			Hint:     "convert the complete manifest, as kustomize build, helm template or kubectl get prints it",
		}}
		return result
	}
	result.findings = remarksThatMatter(pod)
	if pod.RunsToEnd {
		t.Table = cmp.Or(t.JobTable, t.Table)
	}
	for i, c := range pod.Containers {
		if c.Role.TakesProbes() {
			container, findings := t.container(pod, c, resolutions[i].After)
			result.app.Containers = append(result.app.Containers, container)
			result.findings = append(result.findings, findings...)
		}
	}
	return result
}

// remarksThatMatter returns the reader's errors, and its warnings of what is written and will not carry over.
func remarksThatMatter(pod *model.Pod) (findings []model.Finding) {
	if pod.Remarks == nil {
		return nil
	}
	for _, f := range pod.Remarks() {
		if f.Severity == engine.SeverityError || f.Unsent {
			f.Workload = pod.Workload
			findings = append(findings, f)
		}
	}
	return findings
}

func (t target) container(pod *model.Pod, c *model.Container, probes [3]*engine.Resolved) (platform.Container, []model.Finding) {
	container := platform.Container{Image: c.Image, Container: engine.Container{Name: c.Name, Role: c.Role, Ports: c.Ports}}
	var findings []model.Finding
	for _, k := range engine.Kinds() {
		if probes[k] == nil {
			findings = append(findings, implicitProbe(pod, c, k)...)
			continue
		}
		var faults []engine.Diagnostic
		container.Probes[k], faults = t.probe(pod.Platform, c, container.Container, probes[k])
		for _, fault := range faults {
			fault.Severity = engine.SeverityError
			fault.Container = c.Name
			fault.Kind = k
			findings = append(findings, model.FindingFromDiagnostic(&fault, pod.Workload, c.Position(k, fault.Path)))
		}
	}
	return container, findings
}

// implicitProbe warns of what the platform adds in the place of an absent probe, since that does not carry over.
func implicitProbe(pod *model.Pod, c *model.Container, k engine.Kind) (warnings []model.Finding) {
	if c.ExtraNotes == nil {
		return nil
	}
	for _, note := range c.ExtraNotes(k, nil) {
		warnings = append(warnings, model.Finding{
			Rule:     "not-converted",
			Severity: engine.SeverityWarning,
			Workload: pod.Workload,
			Position: pod.Position,
			Message:  note,
			Hint:     "the target platform does not do that, so declare the probe if you rely on it",
		})
	}
	return warnings
}

// probe returns what to write in the container to, and why that will not do.
func (t target) probe(
	source model.Platform,
	from *model.Container,
	to engine.Container,
	p *engine.Resolved,
) (*engine.Written, []engine.Diagnostic) {
	if rejected := slices.DeleteFunc(p.Faults(), func(d engine.Diagnostic) bool { return !d.Rejected }); len(rejected) > 0 {
		return nil, rejected
	}
	if len(p.Gaps) > 0 {
		return nil, []engine.Diagnostic{unknownIn(from, p)}
	}
	written := t.restate(from, p)
	to.Probes[p.Kind] = written
	// A local host that means the node at either end does not keep its meaning, since the skeleton has no host network.
	table := *t.Table
	table.ProbesFromNode = table.ProbesFromNode || source.Table().ProbesFromNode
	faults := engine.Resolve(&table, &to).After[p.Kind].Faults()
	hasStartup := from.Probes[engine.Startup] != nil
	for i := range faults {
		d := &faults[i]
		d.Message = "the probe cannot carry over to " + t.Table.Name + ": " + d.Message
		d.Hint = cmp.Or(t.nearest(p, &written.Actions[0], d.Field, hasStartup), d.Hint)
	}
	return written, faults
}

func unknownIn(c *model.Container, p *engine.Resolved) engine.Diagnostic {
	d := engine.Diagnostic{
		Code:    engine.CodeUnresolvable,
		Path:    p.Gaps[0].Path,
		Message: cmp.Or(p.Gaps[0].Path, "the probe") + " is unknown, so it cannot be converted",
		Hint: "replace the probe with --set and strategy=Replace; " +
			"or, unless it is a secret, give it a value with --var-file or convert a plan",
	}
	if foreign := p.ForeignHandler(); foreign != "" {
		d.Message = "no other platform has " + foreign
		d.Hint = "give another handler with --set"
	} else if c.UnknownBy != nil {
		d.Message += ": it is set by " + c.UnknownBy(p.Kind)
	}
	return d
}

// restate gives a port its number, and writes out each value that the target would not have by default.
func (t target) restate(from *model.Container, p *engine.Resolved) *engine.Written {
	written := &engine.Written{Actions: slices.Clone(p.CompletedActions())}
	if a := &written.Actions[0]; a.Port != nil && a.Port.Type == intstr.String {
		if number, isDeclared := from.PortNumber(a.Port.StrVal); isDeclared {
			a.Port = new(intstr.FromInt32(number))
		}
	}
	schedule, _ := p.Schedule() // it has what the platform adds to the delay and the timeout
	stretched := map[engine.Field]int64{engine.FieldInitialDelay: schedule.Delay, engine.FieldTimeout: schedule.Timeout}
	for _, f := range engine.NumberFields() {
		value, has := p.Value(f)
		value = cmp.Or(stretched[f], value)
		_, isGiven := p.Get(f)
		isTargetsDefault := value == t.Table.Defaults.Setting(p.Kind, f).Default
		isAlwaysWritten := t.AlwaysWrites != nil && t.AlwaysWrites(p.Kind, f)
		if has && (isGiven || !isTargetsDefault || isAlwaysWritten) {
			written.Timing = written.With(f, value)
		}
	}
	return written
}
