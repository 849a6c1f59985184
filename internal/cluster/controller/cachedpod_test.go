package controller

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"github.com/probesmith/probesmith/internal/testkit"
)

// restartedPod has each part that the cache keeps, and some that it drops.
const restartedPod = `
metadata:
  name: web-a
  namespace: shop
  uid: a
  resourceVersion: "7"
  creationTimestamp: "2020-01-01T00:00:00Z"
  labels: {app: web, tier: front}
  annotations: {probesmith.dev/trace: a, other: b}
  ownerReferences: [{kind: ReplicaSet, name: web, controller: true}]
spec:
  hostNetwork: true
  terminationGracePeriodSeconds: 0
  initContainers: [{name: proxy, restartPolicy: Always, startupProbe: {grpc: {port: 1, service: ""}}}]
  containers:
    - name: app
      image: app
      ports: [{name: http, containerPort: 80}]
      env: [{name: TOKEN, valueFrom: {secretKeyRef: {name: a, key: b}}}]
      livenessProbe: {httpGet: {port: http, httpHeaders: [{name: A, value: b}]}}
      readinessProbe: {exec: {}}
status:
  phase: Running
  conditions: [{type: Ready, status: "True", lastTransitionTime: "2020-01-01T00:02:00Z"}]
  containerStatuses:
    - name: app
      started: false
      restartCount: 1
      state: {running: {}}
      lastState: {terminated: {exitCode: 137, finishedAt: "2020-01-01T00:01:00Z"}}
`

func TestAPackedPodUnpacksToTheSlimmedPod(t *testing.T) {
	pod := testkit.DecodeYAML[corev1.Pod](t, restartedPod)
	pod.DeletionTimestamp = new(metav1.Now())
	packed := packPod(&pod)
	testkit.Equal(t, "the pod", slimPod(&pod), *packed.unpack())
	testkit.Equal(t, "its copy", slimPod(&pod), *packed.DeepCopyObject().(*cachedPod).unpack())

	again, err := slim(packed)
	testkit.Equal(t, "slimming it again", nil, err)
	testkit.Equal(t, "the result is the same object", true, again == packed)
}

func TestWhichChangesToAPodMatter(t *testing.T) {
	cases := map[string]struct {
		change            func(*corev1.Pod)
		isAlike, recounts bool
	}{
		"name":      {change: func(p *corev1.Pod) { p.Name = "web-b" }, isAlike: true},
		"image":     {change: func(p *corev1.Pod) { p.Spec.Containers[0].Image = "new" }, isAlike: true},
		"restart":   {change: func(p *corev1.Pod) { p.Status.ContainerStatuses[0].RestartCount++ }, isAlike: true, recounts: true},
		"deletion":  {change: func(p *corev1.Pod) { p.DeletionTimestamp = new(metav1.Now()) }, isAlike: true, recounts: true},
		"namespace": {change: func(p *corev1.Pod) { p.Namespace = "other" }, recounts: true},
		"label":     {change: func(p *corev1.Pod) { p.Labels["tier"] = "back" }, recounts: true},
		"owner":     {change: func(p *corev1.Pod) { p.OwnerReferences = nil }, recounts: true},
		"probe":     {change: func(p *corev1.Pod) { p.Spec.Containers[0].LivenessProbe = nil }, recounts: true},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			pod := testkit.DecodeYAML[corev1.Pod](t, restartedPod)
			before := packPod(&pod)
			c.change(&pod)
			after := packPod(&pod)
			testkit.Equal(t, "alike", c.isAlike, before.likeness() == after.likeness())
			testkit.Equal(t, "a new count", c.recounts, podChanged(event.UpdateEvent{ObjectOld: before, ObjectNew: after}))
		})
	}
}

func TestPodsWithoutAControllerShareATemplateButNoGroup(t *testing.T) {
	first := packPod(new(testkit.DecodeYAML[corev1.Pod](t, readyPod("name: a", 1))))
	second := packPod(new(testkit.DecodeYAML[corev1.Pod](t, readyPod("name: b", 1))))
	testkit.Equal(t, "one template", true, first.template == second.template)
	testkit.Equal(t, "the groups", 2, len(groupAlike([]*cachedPod{first, second})))
}
