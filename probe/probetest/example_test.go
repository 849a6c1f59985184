package probetest_test

import (
	"encoding/json"
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/probe"
	"github.com/probesmith/probesmith/probe/probetest"
)

// mergeByField is an operator's own merging of a corev1.Probe, in which 0 means "not set".
func mergeByField(base *corev1.PodTemplateSpec, stored []byte) (*corev1.PodTemplateSpec, error) {
	var override corev1.Probe
	err := json.Unmarshal(stored, &override)
	if override.InitialDelaySeconds != 0 {
		base.Spec.Containers[0].LivenessProbe.InitialDelaySeconds = override.InitialDelaySeconds
	}
	return base, err
}

// applyOverride takes the place of mergeByField.
func applyOverride(base *corev1.PodTemplateSpec, stored []byte) (*corev1.PodTemplateSpec, error) {
	var overrides probe.OverrideSet
	err := json.Unmarshal(stored, &overrides.LivenessProbe)
	if err != nil {
		return nil, err
	}
	template, result := probe.ApplyToTemplate(base, probe.Change{Container: "cache", Overrides: &overrides})
	return template, result.Errors().ToAggregate()
}

// An operator with a typed field gives its old and its new merging.
func ExampleCompareStored() {
	cache := corev1.Container{
		Name: "cache",
		LivenessProbe: &corev1.Probe{
			ProbeHandler:        corev1.ProbeHandler{GRPC: &corev1.GRPCAction{Port: 9000}},
			InitialDelaySeconds: 30,
		},
	}
	stored := `
items:
  - metadata: {name: slow}
    spec: {liveness: {initialDelaySeconds: 60}}
  - metadata: {name: zero}
    spec: {liveness: {initialDelaySeconds: 0}}`

	comparison, err := probetest.CompareStored([]byte(stored), probetest.Migration{
		Path: "spec.liveness",
		Base: &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{cache}}},
		Old:  mergeByField,
		New:  applyOverride,
	})
	if err != nil {
		log.Fatal(err)
	}

	for _, difference := range comparison.Differences {
		fmt.Println(difference)
	}
	// Output: zero: spec.liveness: container cache: livenessProbe.initialDelaySeconds changes from 30 to 0
}
