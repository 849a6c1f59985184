package pipeline

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/parallel"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Coverage says how much of an input was read.
type Coverage struct {
	// Files are those that were named, and those in folders that hold a manifest or the like.
	Files []*source.File
	// Unreadable has the first error of each input that should be read and cannot be.
	Unreadable []error
	// Unread is in the order of files and lines.
	Unread []model.Unread
}

// Checked returns the counts that do not depend on what was found. A cluster's answers are not files to the user.
func (c *Coverage) Checked() model.Checked {
	checked := model.Checked{Unreadable: len(c.Unreadable)}
	for _, file := range c.Files {
		if !file.Live {
			checked.Files++
		}
	}
	return checked
}

// Gather returns one edit for each file, in order, made of the units' edits.
func (c *Coverage) Gather(parts []source.Edit) []source.Edit {
	splices := map[*source.File][]source.Splice{}
	for _, part := range parts {
		splices[part.File] = append(splices[part.File], part.Splices...)
	}
	edits := make([]source.Edit, len(c.Files))
	for i, file := range c.Files {
		edits[i] = source.Edit{File: file, Splices: splices[file]}
	}
	return edits
}

// visited is how reading one document went.
type visited struct {
	err    error
	unread []model.Unread
	// isManifest says that the document is one that a platform takes.
	isManifest bool
}

// Map calls visit, on every core, for each unit that can be read, and returns the results in order.
func Map[Result any](in *Input, visit func(*model.Unit) Result) ([]Result, *Coverage) {
	results, documents := make([]Result, len(in.spans)+len(in.modules)), make([]visited, len(in.spans))
	parallel.For(len(in.spans), func(i int) {
		var unit *model.Unit
		unit, documents[i] = in.document(i)
		if unit != nil {
			results[i] = visit(in.prepare(unit))
		}
		if in.Progress != nil {
			in.Progress(len(in.spans[i].Text()))
		}
	})
	moduleUnread, moduleErrs := make([][]model.Unread, len(in.modules)), make([][]error, len(in.modules))
	parallel.For(len(in.modules), func(i int) {
		var unit *model.Unit
		unit, moduleErrs[i] = in.modules[i].Read()
		if unit != nil {
			moduleUnread[i] = unit.Unread
			results[len(in.spans)+i] = visit(in.prepare(unit))
		}
	})
	coverage := in.coverage(documents)
	coverage.Unreadable = append(coverage.Unreadable, slices.Concat(moduleErrs...)...)
	coverage.Unread = append(coverage.Unread, slices.Concat(moduleUnread...)...)
	slices.SortStableFunc(coverage.Unread, func(a, b model.Unread) int { return a.Position.Compare(b.Position) })
	return results, coverage
}

// document returns a nil unit if there is nothing to visit.
func (in *Input) document(i int) (*model.Unit, visited) {
	p := in.kept[i]
	in.kept[i] = nil
	if p == nil && isInert(&in.spans[i]) {
		return nil, visited{isManifest: true}
	}
	if p == nil {
		var err error
		if p, err = in.parse(i); err != nil {
			return nil, visited{err: err}
		}
	}
	if p.doc == nil {
		return nil, visited{isManifest: p.isManifest()}
	}
	unit, err := in.unit(p)
	if err != nil {
		return nil, visited{err: err}
	}
	encrypted := manifest.Encrypted(p.doc)
	for _, pod := range unit.Pods {
		pod.ReadOnly = encrypted
	}
	return unit, visited{unread: unit.Unread, isManifest: p.isManifest() || unit.Pods != nil}
}

// inertKinds can hold no pod and no probe setting. The survey parses those that it needs.
var inertKinds = []string{
	"CustomResourceDefinition", "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding", "ServiceAccount", "Namespace",
	"NetworkPolicy", "Ingress", "PodDisruptionBudget", "PersistentVolumeClaim", "HorizontalPodAutoscaler",
	"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "PrometheusRule", "ServiceMonitor",
}

// isInert reports whether a document need not be parsed for its own sake.
func isInert(span *document.Span) bool {
	kind := span.Kind()
	if kind == "ConfigMap" || kind == "Secret" {
		return clue.ProbeSetting(span.Text()) < 0
	}
	return slices.Contains(inertKinds, kind)
}

// prepare leaves out the pods that are not chosen, and tells the others what the whole input knows of them.
func (in *Input) prepare(unit *model.Unit) *model.Unit {
	if !in.options.VisitAll {
		unit.Pods = slices.DeleteFunc(unit.Pods, in.options.leavesOut)
	}
	for _, pod := range slices.Concat(unit.Pods, unit.Patches) {
		pod.NamespaceLabels, pod.Unknown.NamespaceLabels = in.index.labelsOf(cmp.Or(pod.Namespace, in.options.Namespace))
		pod.ReadOnly = cmp.Or(pod.ReadOnly, in.sources.settings[pod.Position.File].readOnly)
		if in.sources.layers != nil {
			pod.Builds = func() []model.Build { return in.buildsOf(pod) }
		}
	}
	return unit
}

func (in *Input) buildsOf(pod *model.Pod) (builds []model.Build) {
	for _, layers := range in.sources.layers()[source.RealPath(pod.Position.File)] {
		build := model.Build{File: layers.Top, Subject: pod.Subject, Lock: layers.Lock, Patches: layers.PatchesOf(cmp.Or(pod.Resource, pod.Workload))}
		build.PodLabels = labels.Merge(pod.PodLabels, layers.PodLabels)
		if layers.Namespace != "" && !probeyaml.HasPlaceholder(layers.Namespace) {
			build.Namespace = layers.Namespace
			build.NamespaceLabels, build.Unknown.NamespaceLabels = in.index.labelsOf(layers.Namespace)
		}
		builds = append(builds, build)
	}
	return builds
}

// coverage sums up the documents, file by file.
func (in *Input) coverage(documents []visited) *Coverage {
	sum := Sources{Errors: slices.Clone(in.sources.Errors), Unread: slices.Clone(in.sources.Unread), settings: in.sources.settings}
	hasManifest, failures := map[*source.File]bool{}, maps.Clone(in.broken)
	for i, d := range documents {
		file := cmp.Or(in.originals[in.spans[i].File], in.spans[i].File)
		hasManifest[file] = hasManifest[file] || d.isManifest
		if err := cmp.Or(d.err, in.aheadErrs[i]); err != nil && failures[file] == nil {
			failures[file] = err
		}
		if !sum.settings[file.Name].inChart {
			sum.Unread = append(sum.Unread, d.unread...)
		}
	}
	for _, module := range in.modules {
		for _, file := range module.Files {
			hasManifest[file] = true
		}
	}
	coverage := &Coverage{}
	for _, file := range in.sources.Files {
		if err := failures[file]; err != nil {
			sum.excuse(file, err)
		}
		if hasManifest[file] || !file.Walked {
			coverage.Files = append(coverage.Files, file)
		}
	}
	coverage.Unreadable, coverage.Unread = sum.Errors, sum.Unread
	return coverage
}
