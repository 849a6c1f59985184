package patch_test

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

func set(t testing.TB, settings ...string) *policy.Set {
	t.Helper()
	p, errs := policy.FromFlags(settings, []string{"*"})
	if errs != nil {
		t.Fatal(errs)
	}
	return policy.NewSet([]*policy.Policy{p}, "")
}

// asKubectlReads returns the documents of a file, by kubectl's own reader.
func asKubectlReads(t *testing.T, text string) (docs []any) {
	t.Helper()
	decoder := utilyaml.NewYAMLOrJSONDecoder(strings.NewReader(text), 4096)
	for {
		var doc any
		err := decoder.Decode(&doc)
		if errors.Is(err, io.EOF) {
			return docs
		}
		if err != nil {
			t.Fatal(err)
		}
		docs = append(docs, doc)
	}
}

// eachContainer calls visit for every map with a name and a liveness probe, outside CRDs.
func eachContainer(tree any, visit func(container, liveness map[string]any)) {
	switch v := tree.(type) {
	case []any:
		for _, item := range v {
			eachContainer(item, visit)
		}
	case map[string]any:
		if liveness, ok := v["livenessProbe"].(map[string]any); ok && v["name"] != nil {
			visit(v, liveness)
		} else if v["kind"] != "CustomResourceDefinition" {
			for _, value := range v {
				eachContainer(value, visit)
			}
		}
	}
}

func TestOneEditOnRealManifestsChangesNoOtherLine(t *testing.T) {
	batch := source.Load([]string{testkit.Corpus(t, "data", "manifests")}, nil, ".yaml", ".json")
	if batch.Errors != nil {
		t.Fatal(batch.Errors)
	}
	timeoutLine := regexp.MustCompile(`(?m)^ *"?timeoutSeconds"?: \d+,?\n|,$`)
	edits := 0
	for _, file := range batch.Files {
		before := string(file.Text)
		after, result := patched(t, before, set(t, "liveness.timeoutSeconds=77"))
		want := asKubectlReads(t, before)
		eachContainer(want, func(_, liveness map[string]any) {
			liveness["timeoutSeconds"] = 77.0
			edits++
		})
		if diff := cmp.Diff(want, asKubectlReads(t, after)); diff != "" || result.Refused() {
			t.Errorf("%s: %+v (-want +got):\n%s", file.Name, result.Findings, diff)
		}
		if diff := cmp.Diff(timeoutLine.ReplaceAllString(before+"\n", ""), timeoutLine.ReplaceAllString(after+"\n", "")); diff != "" {
			t.Errorf("%s: other lines changed:\n%s", file.Name, diff)
		}
	}
	if edits < 50 {
		t.Errorf("only %d liveness probes in %d files", edits, len(batch.Files))
	}
}

func TestStructuralEditsOnRealManifests(t *testing.T) {
	policies := set(t,
		"liveness.exec.command=[sh, -c, 'a: b']",
		"startup.strategy=Replace", "startup.from=liveness", "startup.timeoutSeconds=2",
		"readiness.strategy=Remove",
	)
	const wantStartup = `{"exec":{"command":["sh","-c","a: b"]},"timeoutSeconds":2}`
	isAboutAPart := func(f model.Finding) bool { return strings.Contains(f.Message, "only a part") }

	parts := 0
	for _, file := range source.Load([]string{testkit.Corpus(t, "data", "manifests")}, nil, ".yaml", ".json").Files {
		after, result := patched(t, string(file.Text), policies)
		if result.Refused() {
			// Some of the files are kustomize patches, or bases that get their selector from one.
			if !slices.ContainsFunc(result.Findings, isAboutAPart) {
				t.Errorf("%s: %+v", file.Name, result.Findings)
			}
			parts++
			continue
		}
		eachContainer(asKubectlReads(t, after), func(container, liveness map[string]any) {
			if toJSON(container["startupProbe"]) != wantStartup || container["readinessProbe"] != nil || liveness["httpGet"] != nil {
				t.Errorf("%s: got %v", file.Name, container)
			}
		})
	}
	if parts > 5 {
		t.Errorf("%d files were refused as parts", parts)
	}
}
