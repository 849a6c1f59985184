package documents

import (
	"slices"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// An Argo Rollout may have no pod template of its own, and name the workload whose template it runs under this key.
const workloadRef = "workloadRef"

// lenderOf returns the workload whose template an object runs in the place of its own.
func lenderOf(o *manifest.Object) (lender model.Workload, borrows bool) {
	if o.Kind != "Rollout" || o.Group() != "argoproj.io" {
		return lender, false
	}
	ref := document.Get(o.Node, "spec", workloadRef)
	lender = model.Workload{Kind: document.TextAt(ref, "kind"), Namespace: o.Namespace, Name: document.TextAt(ref, "name")}
	return lender, lender.Name != ""
}

// loans holds the Rollouts that run another workload's template.
type loans struct {
	byBorrower map[model.Workload]model.Workload
	byLender   map[model.Workload][]model.Workload
}

func (r *related) loans() *loans {
	return once(&r.byKind, "loans", func() *loans {
		found := &loans{byBorrower: map[model.Workload]model.Workload{}, byLender: map[model.Workload][]model.Workload{}}
		for _, o := range r.objects(query{kind: "Rollout", text: workloadRef}) {
			if lender, borrows := lenderOf(o); borrows && !slices.Contains(found.byLender[lender], o.Workload) {
				found.byBorrower[o.Workload] = lender
				found.byLender[lender] = append(found.byLender[lender], o.Workload)
			}
		}
		return found
	})
}

// followLoans lets a Rollout's name select the template that it runs, and sends a change to one of its pods there.
func (x *index) followLoans(pod *model.Pod, top *manifest.Top) {
	loans := x.related.loans()
	for _, rollout := range loans.byLender[pod.Workload] {
		pod.OwnedBy = append(pod.OwnedBy, rollout)
		pod.Notes = append(pod.Notes, rollout.String()+" runs this template, even if this workload has no replicas")
	}
	if lender, borrows := loans.byBorrower[pod.Workload]; borrows {
		top.Workload = lender
		if lender.Kind == "PodTemplate" {
			top.SpecPath = "template.spec"
		}
	}
}

// checkLoan reports a Rollout that also has a template of its own, or whose lender is not in the input.
func (x *index) checkLoan(o *manifest.Object, unit *format.Unit) {
	lender, borrows := lenderOf(o)
	if !borrows || o.Patch != nil {
		return
	}
	key, _ := document.Entry(document.Get(o.Node, "spec"), workloadRef)
	if len(o.Pods) > 0 && len(unit.Pods) > 0 {
		f := o.UnknownField(key, "the Rollout has both a template and a workloadRef, and Argo refuses that", "keep one")
		unit.Pods[len(unit.Pods)-1].AddRemarks(func() []model.Finding { return []model.Finding{f} })
		return
	}
	isLender := func(other *manifest.Object) bool { return other.Workload == lender }
	if !o.Doc.File().Live && !slices.ContainsFunc(x.related.ofKind(lender.Kind), isLender) {
		what := o.String() + " (" + lender.Kind + "/" + lender.Name + ")"
		unit.Unread = append(unit.Unread, model.Unread{Position: o.Doc.Position(key), What: what, Cause: missingLender})
	}
}

var missingLender = &model.UnreadCause{
	Code:    "workload-ref",
	Summary: "Rollouts that run the template of a workload which is not in the input",
	Hint:    "give that workload too",
}
