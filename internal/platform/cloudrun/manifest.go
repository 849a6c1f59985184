package cloudrun

import (
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

const dependenciesAnnotation = "run.googleapis.com/container-dependencies"

// Runs implements [platform.Host].
func (Platform) Runs(workload *platform.Manifest, chosen string) bool {
	if workload.Group() != kinds.KnativeGroup {
		return workload.Group() == kinds.CloudRunGroup
	}
	hasGoogleAccount := strings.HasSuffix(document.TextAt(workload.Spec, "serviceAccountName"), ".gserviceaccount.com")
	isMarked := hasGooglesKey(document.Get(workload.Object, "metadata")) || hasGooglesKey(workload.TemplateMetadata)
	return isMarked || hasGoogleAccount || chosen == name
}

// hasGooglesKey reports whether some metadata has a label or an annotation that only Cloud Run knows.
func hasGooglesKey(metadata *document.Node) bool {
	for _, field := range [...]string{"annotations", "labels"} {
		for key := range document.Entries(document.Get(metadata, field)) {
			if text := document.Text(key); strings.HasPrefix(text, "run.googleapis.com/") || text == "cloud.googleapis.com/location" {
				return true
			}
		}
	}
	return false
}

// Adopt implements [platform.Host].
func (Platform) Adopt(manifest *platform.Manifest, _ string, pod *model.Pod) {
	manifest.MarkUnknownPorts(pod)
	metadata := manifest.TemplateMetadata
	w := &Workload{RevisionName: manifest.RevisionName()}
	switch manifest.Kind {
	case "Job": // it has no revisions, and its annotations are on its outer template
		w = &Workload{Kind: Job}
		metadata = document.Get(manifest.Object, "spec", "template", "metadata")
	case "WorkerPool":
		w.Kind = WorkerPool
	}
	w.Dependencies = DependenciesIn(document.Get(metadata, "annotations"))
	for _, container := range manifest.Containers {
		w.HasGPU = w.HasGPU || document.Get(container, "resources", "limits", GPULimit) != nil
	}
	w.Take(pod)
}

// GPULimit is the key, in a container's limits, that asks for a GPU.
const GPULimit = "nvidia.com/gpu"

// DependenciesIn returns the containers that others wait for, going by an annotation such as {"web": ["proxy"]}.
func DependenciesIn(annotations *document.Node) (names []string) {
	text := document.TextAt(annotations, dependenciesAnnotation)
	if text == "" {
		return nil
	}
	byContainer, _ := document.ParseValue(text) // one that does not parse is Cloud Run's to refuse
	for _, awaited := range document.Entries(byContainer) {
		for _, container := range document.Items(awaited) {
			names = append(names, document.Text(container))
		}
	}
	return names
}
