package v1alpha1_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

// fullPolicy has every field of a policy that holds a list or a pointer.
const fullPolicy = `
metadata: {name: a, labels: {team: a}}
spec:
  target:
    kinds: [Deployment]
    names: [web-*]
    selector: {matchLabels: {app: web}}
    namespaceSelector: {matchLabels: {team: a}}
  containers:
    - name: app
      livenessProbe: {periodSeconds: 1}
      readinessProbe: {periodSeconds: 2}
      startupProbe: {periodSeconds: 3}
status:
  conditions: [{type: Ready, status: "True"}]
  warnings: [shorter start]
  skipReasons: [{reason: Refused, pods: 1, message: locked}]`

// decode reads an object of a kind through a scheme, and fails the test on an unknown field.
func decode(t *testing.T, kind, body string) runtime.Object {
	t.Helper()
	scheme := runtime.NewScheme()
	err := v1alpha1.AddToScheme(scheme)
	if err != nil {
		t.Fatal(err)
	}
	text := fmt.Sprintf("apiVersion: %s\nkind: %s\n%s", v1alpha1.APIVersion, kind, body)
	decoder := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer()
	object, _, err := decoder.Decode([]byte(text), nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return object
}

func TestEveryKindIsRegisteredAndCopiedWhole(t *testing.T) {
	list := "items:\n  -" + strings.ReplaceAll(fullPolicy, "\n", "\n    ")
	bodies := map[string]string{
		v1alpha1.KindProbePolicy:                 fullPolicy,
		v1alpha1.KindClusterProbePolicy:          fullPolicy,
		v1alpha1.KindProbePolicy + "List":        list,
		v1alpha1.KindClusterProbePolicy + "List": list,
	}
	for kind, body := range bodies {
		object := decode(t, kind, body)
		testkit.Equal(t, "the type", "*v1alpha1."+kind, fmt.Sprintf("%T", object))
		testkit.Equal(t, "the copy of a "+kind, object, object.DeepCopyObject())
	}
}

func TestACopySharesNothing(t *testing.T) {
	policy := decode(t, v1alpha1.KindProbePolicy, fullPolicy).(*v1alpha1.ProbePolicy)
	spec := policy.Spec.DeepCopy()
	status := policy.Status.DeepCopy()
	target := policy.Spec.Target.DeepCopy()
	rules := policy.Spec.Containers[0].DeepCopy()

	spec.Containers[0].Name = "changed"
	status.SkipReasons[0].Pods = 9
	target.Selector.MatchLabels["app"] = "changed"
	*rules.StartupProbe.PeriodSeconds = 9
	testkit.Equal[runtime.Object](t, "the original", decode(t, v1alpha1.KindProbePolicy, fullPolicy), policy)
}

func TestRuleLeadsToTheFieldOfEachProbe(t *testing.T) {
	var rules v1alpha1.ContainerRules
	for _, k := range engine.Kinds() {
		*rules.Rule(k) = &engine.Rule{From: k.Key()}
	}
	got := []string{rules.LivenessProbe.From, rules.ReadinessProbe.From, rules.StartupProbe.From}
	testkit.Equal(t, "the fields", []string{"livenessProbe", "readinessProbe", "startupProbe"}, got)
}

func TestAPolicyWithNoStatusIsWrittenWithoutOne(t *testing.T) {
	text, err := json.Marshal(v1alpha1.ProbePolicy{})
	if err != nil || strings.Contains(string(text), "status") {
		t.Errorf("got %s and %v", text, err)
	}
}
