package apply

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/support/words"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// doubt is a pod to which a policy may or may not apply, because the input does not tell enough.
type doubt struct {
	workload model.Workload
	position source.Position
	question
}

// question is what would settle a doubt. Pods with the same one are reported together.
type question struct {
	policy        *policy.Policy
	message, hint string
}

// reaching returns those of some entries that act on a container, or are refused there.
func (a *Applier) reaching(resolutions []engine.Resolution, entries []*policy.Entry) (reached []*policy.Entry) {
	for _, entry := range entries {
		acts := func(r engine.Resolution) bool {
			return slices.ContainsFunc(entry.Steps, func(step *engine.Step) bool {
				return slices.Contains(r.Steps, step) && !slices.Contains(r.Missed, step)
			})
		}
		if slices.ContainsFunc(resolutions, acts) {
			reached = append(reached, entry)
		}
	}
	return reached
}

// doubtsAbout looks at what the selected entries would do to a pod. It returns the entries that must not be
// applied, and the doubts that refuse the run. A part's unknown labels refuse nothing yet: the rest of it may tell.
func (a *Applier) doubtsAbout(
	pod *model.Pod,
	selection *policy.Selection,
	resolutions []engine.Resolution,
) (doubts []doubt, withheld []*policy.Entry) {
	namespace := a.Policies.NamespaceOf(&pod.Subject)
	if selection.Needs == nil && (namespace != "" || !a.Policies.HasSeveralNamespaces()) {
		return nil, nil
	}
	ask := func(q question) {
		d := doubt{cmp.Or(pod.Resource, pod.Workload), pod.Position, q}
		if !slices.Contains(doubts, d) {
			doubts = append(doubts, d)
		}
	}
	var namespaced []*policy.Entry
	for _, entry := range a.reaching(resolutions, selection.Entries) {
		needs, inDoubt := selection.Needs[entry.Policy]
		switch {
		case needs.PodLabels: // the base of the part may tell
		case needs.NamespaceLabels:
			ask(askForLabels(entry.Policy, namespace))
		case needs.Name:
			ask(question{
				policy: entry.Policy,
				message: "policy " + entry.Policy.Name +
					" selects by name, and a kustomization applies this patch to workloads of other names",
				hint: pod.Part.Hint,
			})
		}
		if inDoubt {
			withheld = append(withheld, entry)
		} else if namespace == "" && entry.Namespace() != "" {
			namespaced = append(namespaced, entry)
		}
	}
	if namespaces := namespacesOf(namespaced); len(namespaces) > 1 {
		message := "the workload has no namespace, and the policies of " + strings.Join(namespaces, " and of ") + " would each change it"
		ask(question{namespaced[0].Policy, message, "give its namespace with -n"})
		withheld = append(withheld, namespaced...)
	}
	return doubts, withheld
}

func askForLabels(p *policy.Policy, namespace string) question {
	if namespace == "" {
		return question{
			policy:  p,
			message: "policy " + p.Name + " selects namespaces by their labels, and this workload has no namespace",
			hint:    "give -n and that Namespace object, or give its labels with --namespace-labels KEY=VALUE",
		}
	}
	return question{
		policy:  p,
		message: fmt.Sprintf("policy %s selects namespaces by their labels, and the input lacks the labels of %s", p.Name, namespace),
		hint:    "add the Namespace object to the input, or give its labels with --namespace-labels KEY=VALUE",
	}
}

func namespacesOf(entries []*policy.Entry) (namespaces []string) {
	for _, entry := range entries {
		namespaces = append(namespaces, entry.Namespace())
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces)
}

// noteWithheld counts the withheld entries as having selected their containers. If the
// run is refused for them, they count as having hit too, so that one cause gives one error.
func (a *Applier) noteWithheld(resolutions []engine.Resolution, withheld []*policy.Entry, refused bool) {
	for _, entry := range a.reaching(resolutions, withheld) {
		if refused {
			a.usage.Note(entry.Steps, nil)
		} else {
			a.usage.Note(entry.Steps, entry.Steps)
		}
	}
}

// reportDoubts gives one finding for each question, at the first pod that raises it.
func (a *Applier) reportDoubts() (findings []model.Finding) {
	slices.SortStableFunc(a.doubts, func(x, y doubt) int { return x.position.Compare(y.position) })
	counts := map[question]int{}
	for _, d := range a.doubts {
		counts[d.question]++
	}
	for _, d := range a.doubts {
		if counts[d.question] == 0 {
			continue
		}
		f := model.Finding{
			Rule:     string(engine.CodeUnresolvable),
			Severity: engine.SeverityError,
			Position: d.position,
			Workload: d.workload,
			Message:  d.message,
			Hint:     d.hint,
		}
		if d.policy.IsStored() {
			f.Severity = engine.SeverityWarning
			f.Hint = "the preview leaves this policy out; " + d.hint
		}
		if more := counts[d.question] - 1; more > 0 {
			f.Notes = []string{"the same holds for " + words.Count(more, "more workload")}
		}
		findings = append(findings, f)
		delete(counts, d.question) // so that it is reported once
	}
	return findings
}
