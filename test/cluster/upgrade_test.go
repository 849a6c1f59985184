//go:build e2e

package cluster

// These tests replace the controller, so they do not run in parallel.

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/probesmith/probesmith/internal/testkit"
)

// firstRelease is the commit of the first release.
const firstRelease = "5cbcef8780fd39fa250b84fa3129b6429c243aec"

func TestAnUpgradeFromTheFirstReleaseKeepsThePoliciesAndMissesNoPod(t *testing.T) {
	oldChart := buildFirstRelease(t)
	controller := space{t, "probesmith"}
	removeCompletely(controller)
	t.Cleanup(func() {
		if t.Failed() { // the later tests need today's chart
			helm(t, "upgrade", "--install", "probesmith", chart, "--reset-values", "--force-conflicts")
		}
	})
	helm(t, "install", "probesmith", oldChart, "--set", "podAnnotations.owner=ops")
	const images = "{.items[*].spec.containers[*].image}"
	oldImages := controller.get("pods", images)

	s := newSpace(t)
	s.kubectl("label", "namespace", s.name, "upgraded=yes")
	s.apply(workload("Deployment", "early", "", "", httpProbe))
	s.awaitReady("early", 1)
	const (
		slow   = "livenessProbe: {timeoutSeconds: 9, tcpSocket: {}}, startupProbe: {from: livenessProbe, budgetSeconds: 60}"
		steady = "livenessProbe: {atLeast: {failureThreshold: 8}}"
	)
	s.deleteAtEnd("clusterprobepolicy/steady")
	s.apply(policy("slow", slow), withTarget(clusterWide(policy("steady", steady)), "namespaceSelector: {matchLabels: {upgraded: 'yes'}}"))
	policies := []string{"probepolicy/slow", "clusterprobepolicy/steady"}
	const identity = "{.metadata['uid','generation']} {.spec}"
	stored := map[string]string{}
	for _, name := range policies {
		s.await(name, isReady+" {.status.stale}", "^True 1$")
		stored[name] = s.get(name, identity)
	}
	s.apply(workload("Deployment", "web", "", "replicas: 2", httpProbe+", "+quickProbe))
	s.awaitReady("web", 2)

	stream := s.streamPods(func(p *corev1.Probe) bool {
		return p.TimeoutSeconds == 9 && p.FailureThreshold == 8 && p.TCPSocket != nil
	})
	helm(t, "upgrade", "probesmith", chart, "--reset-then-reuse-values")
	controller.await("pods", "{.items[*].metadata.annotations.owner}|{..deletionTimestamp}", `^ops ops\|$`)
	kept := stream.stop()

	// With the same tag, a node would run the old controller from its cache.
	testkit.Equal(t, "the image has another tag", true, controller.get("pods", images) != oldImages)
	current := kept + 2
	for _, name := range policies {
		testkit.Equal(t, name, stored[name], s.get(name, identity))
		// The first release has no condition Healthy, so this status is the new controller's.
		s.await(name, isReady+" "+condition("Healthy", "status")+" "+counts, fmt.Sprintf("^True True %d %d 1 0$", current+1, current))
	}
	testkit.Contains(t, s.rollout(0, "--all", "--dry-run"), "/early: 1 stale pod", "1 pod to replace, 0 blocked, and 0 left alone")
}

func TestARollingUpgradeMissesNoPod(t *testing.T) {
	s, controller := disturbed(t)
	stream := s.streamPods(func(p *corev1.Probe) bool { return p.TimeoutSeconds == 9 })
	// An older CRD must be brought up to date, too (case 4).
	const description = "{.spec.versions[0].schema.openAPIV3Schema.description}"
	current := controller.get("crd/probepolicies.probesmith.dev", description)
	const older = `[{"op":"add","path":"/spec/versions/0/schema/openAPIV3Schema/description","value":"old"}]`
	controller.kubectl("patch", "crd/probepolicies.probesmith.dev", "--field-manager=helm", "--type=json", "-p", older)
	helm(t, "upgrade", "probesmith", chart, "--set", "podAnnotations.round=two", "--force-conflicts")
	controller.await("pods", "{.items[*].metadata.annotations.round}|{..deletionTimestamp}", `^two two\|$`)
	stream.stop()
	testkit.Equal(t, "the CRD", current, controller.get("crd/probepolicies.probesmith.dev", description))
}

// buildFirstRelease loads that release's controller image into the node, and returns the folder of its chart.
func buildFirstRelease(t *testing.T) string {
	work := t.TempDir()
	archive := filepath.Join(t.TempDir(), "source.tar")
	if out := testkit.Try(t, "", "git", "-C", testkit.Root(), "archive", "--output", archive, firstRelease); out.Code != 0 {
		testkit.Missing(t, errors.New("this needs a clone with the whole history: "+out.Stderr))
	}
	testkit.Run(t, "", "tar", "-xf", archive, "-C", work)
	// With today's requirements, the libraries come from the build cache. The lab has no network to download older ones.
	testkit.Run(t, "", "cp", testkit.Root("go.mod"), testkit.Root("go.sum"), work)
	testkit.Run(t, "", "make", "-C", work, "image")
	if err := loadImage(filepath.Join(work, "bin", "image.tar")); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(work, "charts", "probesmith")
}

// removeCompletely uninstalls the chart, and deletes what docs/cluster.md says that an uninstall leaves behind.
func removeCompletely(controller space) {
	testkit.Run(controller, "", "helm", "uninstall", "probesmith", "-n", controller.name, "--wait")
	controller.kubectl("delete", "crd", "probepolicies.probesmith.dev", "clusterprobepolicies.probesmith.dev")
	controller.kubectl("delete", "validatingadmissionpolicy,validatingadmissionpolicybinding", "probesmith-handler-rights")
	controller.kubectl("delete", "clusterrole,clusterrolebinding", "probesmith-status")
	controller.kubectl("delete", "serviceaccount,lease", "probesmith")
	controller.await("pods", "{.items}", `^\[\]$`)
}

// podStream creates one pod after another, with no pause. No scheduler takes them, so they cost the node nothing.
type podStream struct {
	space
	cancel     context.CancelFunc
	running    sync.WaitGroup
	made, kept int
	misses     []string
}

// streamPods starts a stream. isOverridden checks the liveness probe of each pod that is created.
func (s space) streamPods(isOverridden func(*corev1.Probe) bool) *podStream {
	ctx, cancel := context.WithCancel(s.Context())
	stream := &podStream{space: s, cancel: cancel}
	sample := testkit.Decode[corev1.Pod](s, `{"spec": {
		"schedulerName": "none",
		"containers": [{"name": "app", "image": "app", "livenessProbe": {"httpGet": {"port": 1}}}]}}`)
	stream.running.Go(func() {
		for ctx.Err() == nil {
			stream.made++
			sample.Name = fmt.Sprint("streamed-", stream.made)
			if err := stream.create(&sample, isOverridden); err != nil {
				stream.misses = append(stream.misses, fmt.Sprintf("%s: %v", sample.Name, err))
			}
		}
	})
	return stream
}

// create deletes most pods again at once, so that the namespace stays small.
func (p *podStream) create(pod *corev1.Pod, isOverridden func(*corev1.Probe) bool) error {
	const keepEvery = 50
	pods := client.CoreV1().Pods(p.name)
	made, err := pods.Create(p.Context(), pod, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	if probe := made.Spec.Containers[0].LivenessProbe; !isOverridden(probe) {
		return fmt.Errorf("its liveness probe is %v", probe)
	}
	if p.made%keepEvery == 1 {
		p.kept++
		return nil
	}
	return pods.Delete(p.Context(), pod.Name, metav1.DeleteOptions{})
}

// stop fails the test if a pod was refused or missed its override. It returns the number of pods that still exist.
func (p *podStream) stop() (kept int) {
	p.Helper()
	p.cancel()
	p.running.Wait()
	p.Logf("%d pods were created", p.made)
	if p.misses != nil {
		p.Fatalf("%d pods were missed, and the first is %s", len(p.misses), p.misses[0])
	}
	return p.kept
}
