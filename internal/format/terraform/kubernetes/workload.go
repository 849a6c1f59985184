package kubernetes

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/format/terraform"
	"github.com/probesmith/probesmith/internal/format/terraform/notation"
	"github.com/probesmith/probesmith/internal/model"
	kubelet "github.com/probesmith/probesmith/internal/platform/kubernetes"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/probe/engine"
)

// workload is one instance of a resource that declares a Kubernetes object.
type workload struct {
	instance *terraform.Instance
	dialect  dialect
	kind     *kinds.Kind
	// root is the object, in its notation.
	root *node
}

func (w *workload) isInBlocks() bool { return w.dialect == blocks{} }

// specKeys leads from the object to its pod spec. It returns nil for a kind that has it in no one place.
func (w *workload) specKeys() []string {
	switch {
	case w.kind.Name == "Pod":
		return []string{"spec"}
	case w.kind.SpecPath == "":
		return nil
	}
	return strings.Split(w.kind.SpecPath, ".")
}

// pod returns nil if the object has no pod spec.
func (w *workload) pod() *shape.Pod {
	keys := w.specKeys()
	if keys == nil {
		return nil
	}
	template := notation.ObjectAt(w.dialect, w.root, keys[:len(keys)-1]...)
	spec := notation.ObjectAt(w.dialect, template, "spec")
	if notation.IsNull(spec) {
		return nil
	}
	metadata := notation.ObjectAt(w.dialect, w.root, "metadata")
	notes := w.identify(metadata)
	pod, containers := w.readContainers(spec, keys)
	pod.Notes = append(pod.Notes, notes...)
	pod.RunsToEnd = w.kind.RunsToEnd
	pod.GraceSeconds = numberOr(notation.ValueAt(w.dialect, spec, "terminationGracePeriodSeconds"), w.defaultGraceSeconds())
	if w.kind.Name == "Deployment" {
		deadline := notation.ValueAt(w.dialect, w.root, "spec", "progressDeadlineSeconds")
		pod.DeadlineSeconds = ptr.Deref(numberOr(deadline, manifest.DefaultDeadlineSeconds), 0)
	}
	readMetadata(pod.Pod, metadata, notation.ObjectAt(w.dialect, template, "metadata"))
	for _, c := range containers {
		c.describe(pod.Pod, spec)
	}
	pod.Remarks = func() []model.Finding { return w.remarks(spec, containers) }
	return pod
}

// identify names the workload as the cluster will. If the name is unknown it returns a note.
func (w *workload) identify(metadata *node) (notes []string) {
	text := func(key string) string { return evaluated.Text(notation.ValueAt(w.dialect, metadata, key)) }
	named := model.Workload{Kind: w.kind.Name, Namespace: text("namespace"), Name: cmp.Or(text("name"), text("generateName"))}
	if w.isInBlocks() && notation.IsNull(notation.ValueAt(w.dialect, metadata, "namespace")) {
		named.Namespace = corev1.NamespaceDefault // the provider's default, whatever the kubeconfig says
	}
	w.instance.HasOwnName = named.Name != ""
	if named.Name == "" {
		named.Name = w.instance.AsWritten.Name
		notes = append(notes, "metadata.name is unknown, so the workload is named after its Terraform resource")
	}
	w.instance.Workload = named
	return notes
}

// readContainers returns a pod with the init containers and the containers of a spec, to which keys lead.
func (w *workload) readContainers(spec *node, keys []string) (*shape.Pod, []*container) {
	specPath := w.dialect.prefix()
	for _, key := range keys {
		specPath += w.dialect.Name(key) + "."
	}
	var containers []*container
	read := func(key string) *shape.Pod {
		pod := w.instance.Read(kubelet.Platform{}, &shape.Containers{
			List:  notation.ValueAt(w.dialect, spec, key),
			Path:  specPath + w.dialect.Name(key),
			Shape: notation.Shape{Notation: w.dialect},
		})
		for _, site := range pod.Sites {
			containers = append(containers, &container{Site: site, workload: w, isInit: key == "initContainers"})
		}
		return pod
	}
	initList := notation.ValueAt(w.dialect, spec, "initContainers")
	if evaluated.IsUnknown(spec) || notation.IsNull(initList) || notation.IsEmptyList(initList) {
		pod := read("containers")
		return pod, containers
	}
	pod := read("initContainers")
	rest := read("containers")
	pod.Sites = append(pod.Sites, rest.Sites...)
	pod.Containers = append(pod.Containers, rest.Containers...)
	pod.Notes = append(pod.Notes, rest.Notes...)
	return pod, containers
}

// defaultGraceSeconds is what a pod gets that sets no grace period.
func (w *workload) defaultGraceSeconds() int64 {
	if w.isInBlocks() && w.kind.Name == "ReplicationController" {
		return 0 // the provider has no default there, and sends a zero
	}
	return corev1.DefaultTerminationGracePeriodSeconds
}

// numberOr returns the number at n, fallback if there is none, and nil if it is unknown.
func numberOr(n *node, fallback int64) *int64 {
	if notation.IsNull(n) {
		return &fallback
	}
	if number, isKnown := document.Int(evaluated.AsNumber(n)); isKnown {
		return &number
	}
	return nil
}

// readMetadata takes that of the object and that of its pod template.
func readMetadata(pod *model.Pod, ofObject, ofTemplate *node) {
	pod.Lock = cmp.Or(manifest.LockIn(ofTemplate), manifest.LockIn(ofObject))
	if pod.Lock == evaluated.UnknownText {
		pod.Lock = engine.LockAll
	}
	pod.Ignored = append(manifest.IgnoredIn(ofObject), manifest.IgnoredIn(ofTemplate)...)

	labels := evaluated.Get(ofTemplate, "labels")
	pod.Unknown.PodLabels = labels != nil && evaluated.HasUnknown(labels)
	pod.PodLabels = map[string]string{}
	for key, value := range document.Entries(labels) {
		if !notation.IsNull(value) && !evaluated.IsUnknown(value) {
			pod.PodLabels[document.Text(key)] = document.Text(value)
		}
	}
}

// remarks is [model.Pod.Remarks].
func (w *workload) remarks(spec *node, containers []*container) (findings []model.Finding) {
	remarks := notation.MisplacedProbes(w.dialect, "the pod's spec", spec, nil)
	for _, c := range containers {
		remarks = append(remarks, c.remarks()...)
	}
	for _, r := range remarks {
		findings = append(findings, r.In(w.instance.Source))
	}
	return findings
}
