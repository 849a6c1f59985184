//go:build e2e

package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

const leaveUnbuilt = "--exclude=kustomization.yaml"

type tree = map[string]any

// overlay is a base, a patch and a policy, each as YAML.
type overlay struct{ base, patch, policy string }

func toYAML(value any) string {
	text, _ := yaml.Marshal(value)
	return string(text)
}

func drawProbe(t *rapid.T, k engine.Kind) (fields tree) {
	text, _ := json.Marshal(engine.Override{
		Timing:  testkit.Timing(t, k),
		Handler: engine.HandlerOf(testkit.Action(t, testkit.HandlerType(t), false)),
	})
	_ = json.Unmarshal(text, &fields)
	return fields
}

// splitProbe deals the fields of a probe out to a base and a patch. The base may also have
// values that the patch overrides, and a handler that the patch takes out.
func splitProbe(t *rapid.T, k engine.Kind) (base, patch tree) {
	base, patch = tree{}, tree{}
	whole, other := drawProbe(t, k), drawProbe(t, k)
	for _, key := range slices.Sorted(maps.Keys(whole)) {
		switch testkit.OneOf(t, key, "base", "base", "patch", "both") {
		case "base":
			base[key] = whole[key]
		case "both":
			if other[key] != nil {
				base[key] = other[key]
			}
			fallthrough
		default:
			patch[key] = whole[key]
		}
	}
	for _, handler := range engine.HandlerTypes() {
		if key := string(handler); other[key] != nil && whole[key] == nil && testkit.Sometimes(t, 6) {
			base[key] = other[key]
			patch[key] = nil
		}
	}
	return base, patch
}

func splitContainer(t *rapid.T, name string) (base, patch tree) {
	base = tree{"name": name, "image": "app", "ports": testkit.Ports}
	patch = tree{"name": name}
	for _, k := range engine.Kinds() {
		switch testkit.OneOf(t, k.Key(), "absent", "base", "base", "base", "patch", "split", "deleted") {
		case "base":
			base[k.Key()] = drawProbe(t, k)
		case "patch":
			patch[k.Key()] = drawProbe(t, k)
		case "split":
			base[k.Key()], patch[k.Key()] = splitProbe(t, k)
		case "deleted":
			base[k.Key()], patch[k.Key()] = drawProbe(t, k), nil
		}
	}
	if testkit.Sometimes(t, 6) {
		patch["image"] = "app:2"
	}
	if testkit.Sometimes(t, 8) {
		patch["ports"] = []tree{
			{"name": "rpc", "containerPort": 8080, "protocol": "TCP"},
			{"name": "http", "containerPort": 7233, "protocol": "TCP"},
		}
	}
	return base, patch
}

func drawOverlay(t *rapid.T) overlay {
	baseApp, patchApp := splitContainer(t, "app")
	inBase, inPatch := []tree{baseApp}, []tree{patchApp}
	if testkit.Sometimes(t, 4) { // a container that only one of the two has
		only := tree{"name": "extra", "image": "extra", "ports": testkit.Ports, "readinessProbe": drawProbe(t, engine.Readiness)}
		if rapid.Bool().Draw(t, "in the patch") {
			inPatch = append(inPatch, only)
		} else {
			inBase = append(inBase, only)
		}
	}
	deployment := func(containers []tree, labels tree, selector bool) string {
		metadata := tree{"labels": labels}
		if testkit.Sometimes(t, 12) {
			metadata["annotations"] = tree{engine.LockAnnotation: testkit.OneOf(t, "lock", "all", "handlers")}
		}
		spec := tree{"template": tree{"metadata": metadata, "spec": tree{"containers": containers}}}
		if selector {
			spec["selector"] = tree{"matchLabels": tree{"app": "web"}}
		}
		return toYAML(tree{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": tree{"name": "web"}, "spec": spec})
	}
	base := deployment(inBase, tree{"app": "web", "tier": "a"}, true)
	patchLabels := testkit.OneOf(t, "labels", tree{}, tree{}, tree{"tier": "a"}, tree{"tier": "b"})
	patch := deployment(inPatch, patchLabels, testkit.Sometimes(t, 4))
	return overlay{base: base, patch: patch, policy: drawPolicy(t)}
}

func drawPolicy(t *rapid.T) string {
	var entries []v1alpha1.ContainerRules
	for range testkit.OneOf(t, "entries", 1, 1, 2, 3) {
		entry := v1alpha1.ContainerRules{Name: testkit.OneOf(t, "container", "app", "*")}
		k := testkit.OneOf(t, "kind", engine.Liveness, engine.Readiness, engine.Startup)
		rule := engine.Rule{Override: engine.Override{Timing: testkit.Timing(t, k)}}
		if !testkit.Sometimes(t, 3) {
			rule = testkit.Rule(t, k, true)
		}
		*entry.Rule(k) = &rule
		entries = append(entries, entry)
	}
	spec := tree{"containers": entries}
	if testkit.Sometimes(t, 5) {
		spec["target"] = tree{"selector": tree{"matchLabels": tree{"tier": testkit.OneOf(t, "tier", "a", "b")}}}
	}
	return toYAML(tree{"apiVersion": v1alpha1.APIVersion, "kind": v1alpha1.KindProbePolicy, "metadata": tree{"name": "p"}, "spec": spec})
}

// effectiveProbes returns what a Deployment's probes come to, once the API server has filled in their defaults.
func effectiveProbes(t *testing.T, manifest string) string {
	var deployment appsv1.Deployment
	if err := yaml.Unmarshal([]byte(manifest), &deployment); err != nil {
		t.Fatalf("%v in\n%s", err, manifest)
	}
	probes := tree{}
	for _, c := range deployment.Spec.Template.Spec.Containers {
		for k, resolved := range engine.Resolve(nil, engine.NewContainer(&c, engine.RoleApp)).Before {
			probes[c.Name+" "+engine.Kind(k).String()] = resolved.Effective()
		}
	}
	return toYAML(probes)
}

// With the kustomizations left out, the two files are read by themselves, as those of an overlay that cannot be built are.
func TestPatchingABaseAndItsPatchEqualsPatchingTheWholeOrIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Write(t, "repo/base/kustomization.yaml", "resources: [web.yaml]")
	testkit.Write(t, "repo/prod/kustomization.yaml", "resources: [../base]\npatches: [{path: web.yaml}]")
	build := func() string { return testkit.Run(t, "", "kustomize", "build", "repo/prod") }
	changed, refused := 0, 0
	for i := range 300 {
		o := rapid.Custom(drawOverlay).Example(i)
		testkit.Write(t, "repo/base/web.yaml", o.base)
		testkit.Write(t, "repo/prod/web.yaml", o.patch)
		testkit.Write(t, "policy.yaml", o.policy)
		before := build()
		pair := testkit.Try(t, "", "probesmith", "patch", "--allow-unmatched", "-p", "policy.yaml", "-w", "repo", leaveUnbuilt)
		isUnchanged := testkit.Read(t, "repo/base/web.yaml") == o.base && testkit.Read(t, "repo/prod/web.yaml") == o.patch
		story := strings.Join([]string{o.base, o.patch, o.policy, pair.Stderr}, "---\n")
		if pair.Code != 0 {
			refused++
			testkit.Equal(t, "a refusal changes nothing:\n"+story, true, isUnchanged)
			continue
		}
		want := before // if the whole is refused, the pair may only leave it as it is
		if whole := testkit.Try(t, before, "probesmith", "patch", "--allow-unmatched", "-p", "policy.yaml"); whole.Code == 0 {
			want = whole.Stdout
		}
		after := before
		if !isUnchanged {
			after = build()
			changed++
		}
		testkit.Equal(t, story, effectiveProbes(t, want), effectiveProbes(t, after))
		if t.Failed() {
			return
		}
	}
	t.Logf("%d were changed, and %d refused", changed, refused)
	testkit.Equal(t, "enough of each", true, changed > 75 && refused > 75)
}

func TestTheOverlaysOfTheFaultsBuildAsTheyShould(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", os.DirFS(testkit.Root("internal", "cli", "testdata", "faults", "parts"))); err != nil {
		t.Fatal(err)
	}
	for _, args := range []string{
		"--set liveness.atLeast.timeoutSeconds=5 overlay-timing",
		"--set liveness.strategy=Remove overlay-timing/prod",
		"--set liveness.strategy=AddIfMissing --set liveness.httpGet.port=8080 overlay-resources",
	} {
		words := strings.Fields("patch -w " + leaveUnbuilt + " " + args)
		folder := strings.TrimSuffix(words[len(words)-1], "/prod") + "/prod"
		before := testkit.Run(t, "", "kustomize", "build", folder)
		testkit.Try(t, "", "probesmith", words...)
		testkit.Equal(t, args, before, testkit.Run(t, "", "kustomize", "build", folder))
	}
	testkit.Run(t, "", "probesmith", "patch", "-w", "--set", "liveness.initialDelaySeconds=90", "overlay-timing")
	testkit.Contains(t, testkit.Run(t, "", "kustomize", "build", "overlay-timing/prod"), "initialDelaySeconds: 90", "timeoutSeconds: 30")
}
