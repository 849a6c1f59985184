package rollout

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/testkit"
)

func TestAStrategyIsReadAsItsControllerDoes(t *testing.T) {
	for text, want := range map[string]Strategy{
		`{"rollingUpdate": {"maxSurge": "25%", "maxUnavailable": "25%"}}`: {Surge: 2, Unavailable: 1},
		`{"rollingUpdate": {"maxSurge": 0, "maxUnavailable": "10%"}}`:     {Unavailable: 1},
		`{"type": "Recreate"}`:              {Unavailable: 5},
		`{"canary": {}}`:                    {Surge: 2, Unavailable: 1},
		`{"canary": {"maxUnavailable": 0}}`: {Surge: 2},
		`{"blueGreen": {}}`:                 {Surge: 1},
	} {
		d := testkit.Decode[deployment](t, `{"spec": {"strategy": `+text+`}}`)
		testkit.Equal(t, text, want, d.strategy(5))
	}
}

func TestAPendingChangeShowsImagesAndNoOtherValue(t *testing.T) {
	template := func(image, password string) *corev1.PodTemplateSpec {
		container := corev1.Container{Name: "db", Image: image, Env: []corev1.EnvVar{{Name: "PASSWORD", Value: password}}}
		return &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{container}}}
	}
	old, next := template("db:1", "old"), template("db:2", "hunter2")
	pod := &corev1.Pod{Spec: old.Spec}
	changes := func(from, to *corev1.PodTemplateSpec) string { return strings.Join(changesFor(pod, from, to), "; ") }
	testkit.Equal(t, "by revisions", "the image of container db, db:1 -> db:2; spec.containers.0.env", changes(old, next))
	testkit.Equal(t, "after a rollback", "", changes(old, old))
	testkit.Contains(t, changes(nil, next), "db:1 -> db:2", "the variables of container db", "you may not read")
}
