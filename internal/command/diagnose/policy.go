package diagnose

import (
	"fmt"
	"hash/fnv"
	"strings"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/support/term"
	"github.com/probesmith/probesmith/internal/support/words"
)

// lastPriority puts a remedy after the policy that has set a value too low, unless that one's is as high.
const lastPriority = 1000

// Policies returns the remedies as YAML, and counts the policies. A diagnosis with no remedy is there as a comment.
func (r *Result) Policies() (text string, policies int) {
	var w policyWriter
	for i := range r.List {
		if r.remedies[i].changes == nil {
			w.withoutRemedy(&r.List[i], &r.remedies[i])
		}
	}
	for i := range r.List {
		for _, c := range r.remedies[i].changes {
			w.policy(&r.List[i], &c)
			policies++
		}
	}
	return w.String(), policies
}

// policyWriter writes the YAML by hand, since it has the evidence in comments.
type policyWriter struct{ strings.Builder }

// comment keeps outside text from ending the comment: Fields drops every kind of line break that YAML knows.
func (w *policyWriter) comment(text string) {
	const width = 100
	for _, line := range term.Wrap(term.Safe(strings.Join(strings.Fields(text), " ")), width) {
		w.WriteString("# " + line + "\n")
	}
}

func (w *policyWriter) evidence(d *report.Diagnosis) {
	w.comment(d.Title())
	for _, sentence := range d.Evidence {
		w.comment("- " + sentence)
	}
}

func (w *policyWriter) withoutRemedy(d *report.Diagnosis, r *remedy) {
	w.evidence(d)
	w.comment("No policy can fix this. " + d.Advice)
	if r.suggestion != "" {
		w.comment("After you have tried that handler, put this entry in a policy:")
		w.WriteString("#   - " + term.Safe(fmt.Sprintf("{name: %q, %s}", policy.Literally(d.Container), r.suggestion)) + "\n")
	}
	w.WriteString("\n")
}

func (w *policyWriter) policy(d *report.Diagnosis, c *change) {
	w.WriteString("---\n")
	w.evidence(d)
	w.comment(c.reason)
	fmt.Fprintf(w, "apiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n", v1alpha1.APIVersion, v1alpha1.KindProbePolicy, nameOf(d, c))
	if d.Workload.Namespace != "" {
		fmt.Fprintf(w, "  namespace: %q\n", d.Workload.Namespace)
	}
	w.WriteString("spec:\n")
	if c.outranks {
		fmt.Fprintf(w, "  priority: %d # after the policy that sets this now\n", lastPriority)
	}
	fmt.Fprintf(w, "  target:\n    kinds: [%q]\n    names: [%q]\n  containers:\n", d.Workload.Kind, policy.Literally(d.Workload.Name))
	for _, override := range c.overrides {
		fmt.Fprintf(w, "    - name: %q\n      %s\n", policy.Literally(d.Container), override)
	}
}

// nameOf returns the same name in each run. Its hash keeps apart those that would read alike.
func nameOf(d *report.Diagnosis, c *change) string {
	sum := fnv.New32a()
	fmt.Fprintln(sum, d.Workload.Kind, d.Workload.Name, d.Container)
	readable := words.Slug(fmt.Sprintf("%.100s %.63s %s", d.Workload.Name, d.Container, c.purpose))
	return fmt.Sprintf("%s-%06x", readable, sum.Sum32()>>8)
}
