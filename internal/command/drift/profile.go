package drift

import (
	"fmt"
	"slices"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/probe/engine"
)

var (
	predictionDiffers = model.Rule{
		Name:     "prediction-differs",
		Severity: engine.SeverityError,
		Summary:  "A profile predicts another value than the workload has",
		Reason:   "The profile is wrong, is for another release, or the operator has yet to act on the resource.",
		Hint:     "run probesmith explain on the resource alone, and then on the workload, to compare the probes",
	}
	notInProfile = model.Rule{
		Name:     "not-in-profile",
		Severity: engine.SeverityWarning,
		Summary:  "An operator has made a container with probes that its profile does not describe",
		Reason:   "The resource alone then does not show those probes.",
		Hint:     "add the container to the profile, unless it is a sidecar of your own",
	}
)

// profileCheck is what one pod spec adds to the comparison with a profile.
type profileCheck struct {
	Observation
	notes []string
	// compared counts the probes that the prediction or the pod has.
	compared int
	// isCompared says that there is a prediction for one of its containers, even one of no probes.
	isCompared bool
}

// AgainstProfiles compares the probes that profiles predict with those of the workloads that their operators have made.
func AgainstProfiles(in *pipeline.Input) (*Result, error) {
	units, coverage, err := pipeline.Visit(in, "Comparing", func(unit *format.Unit) (checks []profileCheck) {
		for _, pod := range unit.Pods {
			if pod.Object.Kind != "" && pod.Part == nil && pod.Owner.Kind != "" && !pod.RunsToEnd {
				checks = append(checks, checkPod(pod))
			}
		}
		return checks
	})
	if err != nil {
		return nil, err
	}
	checks := slices.Concat(units...)
	hasTemplate := map[model.Workload]bool{}
	for i := range checks {
		hasTemplate[checks[i].Workload] = hasTemplate[checks[i].Workload] || checks[i].isTemplate()
	}
	rules := []model.Rule{predictionDiffers, notInProfile}
	result := &Result{Findings: report.Findings{Rules: rules, Checked: coverage.Checked()}, Coverage: coverage}
	folded := foldedFindings{pods: map[cause][]string{}}
	for i := range checks {
		c := &checks[i]
		if hasTemplate[c.Workload] && !c.isTemplate() {
			continue // a copy may be stale
		}
		folded.add(&c.Observation, c.findings)
		result.Notes = append(result.Notes, c.notes...)
		if c.isCompared {
			result.Checked.Workloads++
		}
		result.Checked.Probes += c.compared
	}
	result.List = folded.findings
	return result, nil
}

func checkPod(pod *model.Pod) profileCheck {
	check := profileCheck{Observation: Observe(pod, pod.Resolve(), nil)}
	check.findings = nil
	for _, c := range pod.Containers {
		first := check.firstProbe[c.Name]
		actual := check.probes[first : first+len(c.Probes)]
		traced := operator.TraceOf(c.Site)
		switch {
		case traced == nil && pod.HasProfile && c.Probes != [3]*engine.Written{}:
			f := finding(&notInProfile, "the profile does not describe this container", model.Quantity{}, model.Quantity{})
			f.Position, f.Excerpt = c.Quote(engine.Liveness, "", model.Name)
			check.add(f, c)
		case traced == nil, !pod.HasProfile:
		case traced.Binding.Object == nil:
			check.notes = append(check.notes, pod.String()+": not compared, since "+pod.Owner.String()+" is not in the input")
		case traced.Expected == nil:
			check.notes = append(check.notes, pod.String()+": not compared, since the profile cannot predict its probes")
		default:
			check.isCompared = true
			for _, k := range engine.Kinds() {
				check.compare(c, traced.Expected[k], &actual[k])
			}
		}
	}
	return check
}

func (check *profileCheck) add(f model.Finding, c *model.Container) {
	f.Workload = check.Workload
	f.Container = c.Name
	check.findings = append(check.findings, f)
}

// compare takes nil for a probe that is not predicted.
func (check *profileCheck) compare(c *model.Container, expected *engine.Resolved, actual *observed) {
	want := valuesOf(expected)
	unknown := unknownIn(expected)
	if want.isAbsent() && actual.values.isAbsent() {
		return
	}
	check.compared++
	lacksOne := want.isAbsent() || actual.values.isAbsent()
	for i, field := range comparedFields {
		if !lacksOne && (unknown[i] || (actual.opaque && field == engine.FieldHandler)) {
			const format = "%s: the %s of the %s probe of container %s is not compared, since it is not known"
			check.notes = append(check.notes, fmt.Sprintf(format, check.Workload, field, actual.kind, c.Name))
			continue
		}
		if want[i] == actual.values[i] {
			continue
		}
		message := fmt.Sprintf("the profile predicts %s %s, and the workload has %s", field, want[i], actual.values[i])
		f := finding(&predictionDiffers, message, want[i], actual.values[i])
		f.Position, f.Excerpt = c.Quote(actual.kind, string(field), model.Value)
		f.Probe = actual.kind.String()
		f.Field = string(field)
		check.add(f, c)
		if lacksOne {
			return // one finding stands for the whole probe
		}
	}
}
