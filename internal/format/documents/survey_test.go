package documents_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
)

const shop = "apiVersion: example.com/v1\nkind: Shop\nmetadata: {name: shop}\nspec: {livenessProbe: {timeoutSeconds: 2}}"

// ownedPods returns pods of one owner. Each has 1,000 arguments, so its tree is some fifty times its text.
func ownedPods(count int, owner string) (docs []string) {
	arguments := "args: [" + strings.Repeat("a, ", 1000) + "], image:"
	for i := range count {
		doc := pod(fmt.Sprint("name: web-", i, owner))
		docs = append(docs, strings.Replace(doc, "image:", arguments, 1))
	}
	return docs
}

func liveBytes() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestTheSurveyDoesNotKeepTheTreeOfEveryPod(t *testing.T) {
	const count, treeBytes = 1500, 150_000
	for name, owner := range map[string]string{
		"of a workload": ownedBy("apps/v1", "StatefulSet", "web"),
		"of a resource": ownedBy("example.com/v1", "Shop", "shop"),
	} {
		in := stream(append(ownedPods(count, owner), shop)...)
		in.Discover = true
		before := liveBytes()
		in.Readings()
		treesKept := (liveBytes() - before) / treeBytes
		runtime.KeepAlive(in)
		if treesKept > count/2 {
			t.Errorf("of %d pods %s, the survey keeps the trees of about %d", count, name, treesKept)
		}
	}
}

func TestAResourceWhoseTreeWasNotKeptStillHasItsPods(t *testing.T) {
	padding := workload("apps/v1", "StatefulSet", "name: big, annotations: {a: "+strings.Repeat("x", 2<<20)+"}"+ownedBy("v1", "Node", "n"))
	in := stream(padding, pod("name: web"+ownedBy("example.com/v1", "Shop", "shop")), shop)
	in.Discover = true
	samples := documents.Among(in.Readings()).Samples()
	testkit.Equal(t, "resources", 1, len(samples))
	testkit.Equal(t, "the resource", "Shop/shop", samples[0].Object.String())
	testkit.Equal(t, "its pods", 1, len(samples[0].Pods))
}

func TestOnlyTheCRDOfAResourcesOwnKindIsParsed(t *testing.T) {
	const brokenCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: example.com
  names:
    categories:
    - all
    %s
  versions: [`
	for names, isParsed := range map[string]bool{
		"kind: Shop":           true,
		"kind: 'Shop'":         true,
		"kind: Till":           false,
		"kind: Till # unusual": true,
	} {
		_, coverage := pipelinetest.Read(t, stream(fmt.Sprintf(brokenCRD, names), shop))
		testkit.Equal(t, names, isParsed, coverage.Unreadable != nil)
	}
}
