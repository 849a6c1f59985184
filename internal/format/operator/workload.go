package operator

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/computed"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// workload is a profile's workload, filled in for one resource and one item of it.
type workload struct {
	*profile.Workload
	in       *Instance
	template *profile.Template
	// root is the resource, as it was read or as an edit would leave it. It is nil if the resource is not in the input.
	root *document.Node
	// item leads from root to the item, and itemPath is how a profile's path starts there.
	item     document.Path
	itemPath string
	// lacksItems says that the items cannot be told, so that the workload stands for all of them.
	lacksItems bool
}

// workloadsOf returns the workloads that a profile describes, whether or not their conditions hold.
func (in *Instance) workloadsOf(resource *profile.Resource) (all []*workload) {
	for _, w := range in.outlinesOf(resource) {
		all = append(all, w.filled())
	}
	return all
}

// outlinesOf returns a workload for each template and item. Their expressions are not evaluated yet, so [workload.Workload] is nil.
func (in *Instance) outlinesOf(resource *profile.Resource) (all []workload) {
	for _, template := range resource.Workloads {
		base := workload{in: in, template: template, root: in.root()}
		items, ok := template.Items(base.root, in.Objects)
		if !ok || (items == nil && in.Object == nil) {
			base.itemPath = template.Each() + "[]"
			base.lacksItems = true
			all = append(all, base)
		}
		for _, item := range items {
			base.item = item
			base.itemPath = pathByNames(base.root, item)
			all = append(all, base)
		}
	}
	return all
}

// pathByNames writes a path with "[name=x]" for each item that its name tells from the others in its list.
func pathByNames(root *document.Node, path document.Path) string {
	text := ""
	for i, step := range path {
		next := document.Path{step}.String()
		if step.InList {
			name := document.TextAt(profile.ValueAt(root, path[:i+1]), "name")
			picker := "[name=" + name + "]"
			if name != "" && !strings.ContainsAny(name, "[]{}") && profile.Locate(root, text+picker).StartsWith(path[:i+1]) {
				next = picker
			}
		}
		if text != "" && next[0] != '[' {
			text += "."
		}
		text += next
	}
	return text
}

func (w *workload) scope() *computed.Scope { return w.template.Scope(w.root, w.item, w.in.Objects) }

// filled evaluates the expressions of an outline.
func (w *workload) filled() *workload { return w.over(w.root) }

// isRuledOut reports whether an outline has a condition that fails, and that needs no expression.
func (w *workload) isRuledOut() bool { return !w.template.PlainCondition().Holds(w.root, w.expand) }

// over returns the same workload of another state of the resource.
func (w *workload) over(root *document.Node) *workload {
	other := *w
	other.root = root
	other.Workload = other.template.Fill(other.scope())
	return &other
}

// expand fills in {name}, {item} and {item.KEY}. A value that the item lacks becomes "*".
func (w *workload) expand(text string) string {
	var out strings.Builder
	for {
		before, rest, opens := strings.Cut(text, "{")
		name, after, closes := strings.Cut(rest, "}")
		if !opens || !closes {
			if out.Len() == 0 {
				return text
			}
			return out.String() + text
		}
		out.WriteString(before)
		out.WriteString(w.valueOf(name))
		text = after
	}
}

func (w *workload) valueOf(placeholder string) string {
	key, isOfItem := strings.CutPrefix(placeholder, "item.")
	switch {
	case placeholder == "name":
		return w.in.Ref.Name
	case placeholder == "item":
		return w.itemPath
	case isOfItem && w.item != nil:
		return cmp.Or(document.Text(profile.LookUp(profile.ValueAt(w.root, w.item), key)), "*")
	case isOfItem:
		return "*"
	}
	return "{" + placeholder + "}"
}

func (w *workload) exists() bool { return w.When.Holds(w.root, w.expand) }

func (w *workload) notes() []string {
	notes := slices.Clip(w.in.Notes)
	for _, note := range w.Notes {
		if note != "" {
			notes = append(notes, w.expand(note))
		}
	}
	return notes
}

func (w *workload) binding(container int) *Binding {
	return &Binding{Instance: w.in, workload: w, index: container, spec: &w.Containers[container], hostNetwork: w.HostNetwork}
}

func (w *workload) bindings() (all []*Binding) {
	for i := range w.Containers {
		all = append(all, w.binding(i))
	}
	return all
}

// whyUnknown says why the probes of its containers cannot be predicted, or returns "".
func (w *workload) whyUnknown(bindings []*Binding) string {
	if w.lacksItems && w.root != nil {
		return "the list that defines these workloads is a placeholder, or has the wrong type"
	}
	why := w.expand(w.Unknown)
	for _, b := range bindings {
		why = cmp.Or(why, b.unreadablePatch())
	}
	return why
}

// fit tells how surely a pod belongs to the workload. Zero means that it does not.
func (w *workload) fit(pod *model.Subject) int {
	const (
		byPattern = 1 + iota
		byLabels
		byName
	)
	var fit int
	name := w.expand(w.Name)
	matchesName, _ := path.Match(name, pod.Name)
	switch {
	case name == pod.Name && w.Kind == pod.Kind:
		fit = byName
	case w.hasLabels(pod.PodLabels):
		fit = byLabels
	case matchesName && w.Kind == pod.Kind && !w.contradicts(pod.PodLabels):
		fit = byPattern
	default:
		return 0
	}
	if w.exists() {
		return 2*fit + 1
	}
	return 2 * fit
}

// hasLabels reports whether a pod has all the workload's labels.
func (w *workload) hasLabels(podLabels map[string]string) bool {
	for key := range w.Labels {
		if _, has := podLabels[key]; !has {
			return false
		}
	}
	return len(w.Labels) > 0 && !w.contradicts(podLabels)
}

// contradicts reports whether a pod has one of the workload's labels with another value.
func (w *workload) contradicts(podLabels map[string]string) bool {
	for key, pattern := range w.Labels {
		value, has := podLabels[key]
		if matches, _ := path.Match(w.expand(pattern), value); has && !matches {
			return true
		}
	}
	return false
}

// workloadOf returns the workload that a pod belongs to, by its name or its labels, or nil.
func (in *Instance) workloadOf(pod *model.Subject) (best *workload) {
	if !in.HasProfile() {
		return nil
	}
	bestFit := 0
	for _, w := range in.workloads() {
		if fit := w.fit(pod); fit > bestFit {
			best, bestFit = w, fit
		}
	}
	return best
}

// Workload returns the profile of the workload that a pod belongs to, or nil.
func (in *Instance) Workload(pod *model.Subject) *profile.Workload {
	if w := in.workloadOf(pod); w != nil {
		return w.Workload
	}
	return nil
}

// NotesOn says what had to be assumed about a pod that exists.
func (in *Instance) NotesOn(pod *model.Subject) []string {
	if w := in.workloadOf(pod); w != nil {
		return w.notes()
	}
	return in.Notes
}

// Ties reports whether a pod with these labels is the resource's, by a reference that the profile knows.
func (in *Instance) Ties(podLabels map[string]string) bool {
	return in.HasProfile() && slices.ContainsFunc(in.workloads(), func(w *workload) bool {
		scope := w.scope()
		scope.Labels = podLabels
		return w.template.Tie() != nil && w.hasLabels(podLabels) && scope.Holds(w.template.Tie())
	})
}

// Bind ties the containers of one of the resource's pods to their settings: by the profile, or else by what the CRD shows.
// It returns one binding for each container, which is nil if neither helps.
func (in *Instance) Bind(pod *model.Pod) []*Binding {
	bindings := make([]*Binding, len(pod.Containers))
	w := in.workloadOf(&pod.Subject)
	for i, c := range pod.Containers {
		switch {
		case w != nil:
			bindings[i] = w.bind(pod, c)
		case !in.HasProfile() && in.CRD() != nil:
			bindings[i] = in.discover(pod, c)
		}
	}
	return bindings
}

// bind finds the profile's container for c, preferring one whose condition holds. An unnamed one stands for the pod's first.
func (w *workload) bind(pod *model.Pod, c *model.Container) (found *Binding) {
	for i := range w.Containers {
		name := w.expand(w.Containers[i].Name)
		if name != c.Name && (name != "" || c != firstApp(pod)) {
			continue
		}
		if b := w.binding(i); found == nil || b.exists() {
			found = b
		}
	}
	return found
}
