package kustomize_test

import (
	"testing"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/format/kustomize"
	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
)

func TestAResourceItsCRDAndItsPodFindEachOtherAcrossBuilds(t *testing.T) {
	profiles, _ := profile.NewCatalog(true, nil)
	manifests := documents.Format{Profiles: profiles}
	withProfiles := []format.Format{manifests, kustomize.Format{Documents: manifests}}
	example := func(name string) string {
		return testkit.Read(t, testkit.Root("examples", "4-crd-default-ignored", name))
	}
	loose := files{"db/cluster.yaml": example("cluster.yaml"), "operator/crd.yaml": example("crd.yaml"), "pod.yaml": example("pod.yaml")}

	// The notes give the operator's version, which goes by its CRD, and name an owner that is not in the input.
	notes := func(repository files) (all map[string][]string) {
		pods, _ := pipelinetest.Read(t, repository.Load(t, withProfiles))
		testkit.Equal(t, "pods", 2, len(pods))
		all = map[string][]string{}
		for _, pod := range pods {
			all[pod.Object.Kind] = pod.QualifiedNotes()
		}
		return all
	}
	want := notes(loose)
	loose["operator/kustomization.yaml"] = "resources: [crd.yaml]"
	testkit.Equal(t, "with the CRD in a build", want, notes(loose))
	loose["db/kustomization.yaml"] = "resources: [cluster.yaml]"
	testkit.Equal(t, "with the resource in another", want, notes(loose))
}
