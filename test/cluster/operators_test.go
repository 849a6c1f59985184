//go:build e2e

package cluster

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/metadata"
	"sigs.k8s.io/yaml"

	"github.com/probesmith/probesmith/internal/testkit"
)

func (s space) installCRD(path string) {
	name := strings.TrimSpace(s.kubectl("apply", "--server-side", "-o", "name", "-f", path))
	s.await(name, "{.status.conditions}", `"status":"True","type":"Established"`)
}

func TestTheExampleOperatorSeesNoFight(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.installCRD(testkit.Root("examples", "operator", "config", "example.probesmith.dev_shops.yaml"))
	binary := filepath.Join(t.TempDir(), "operator")
	testkit.Run(t, "", "go", "build", "-o", binary, testkit.Root("examples", "operator"))
	// reconcile runs a new operator until it has seen the shop with this spec.
	reconcile := func(spec string) {
		ctx, stop := context.WithCancel(t.Context())
		operator := exec.CommandContext(ctx, binary)
		if err := operator.Start(); err != nil {
			t.Fatal(err)
		}
		s.apply(fmt.Sprintf(`{
			apiVersion: example.probesmith.dev/v1, kind: Shop, metadata: {name: shop},
			spec: {image: '%s', %s}}`, serverImage, spec))
		s.await("shop/shop", "{.status.conditions[0].observedGeneration}", "^"+s.get("shop/shop", "{.metadata.generation}")+"$")
		stop()
		_ = operator.Wait()
	}
	reconcile("")
	s.await("pods", "{..ready}", "^true true$")
	s.apply(strings.Replace(policy("slow", "livenessProbe: {timeoutSeconds: 9}"), "name: app", "name: '*'", 1))
	s.rollout(0, "--all", "--soak=0")
	s.await("pods", "{..livenessProbe.timeoutSeconds}", "^9 9$")

	pods := s.get("pods", "{.items[*].metadata.uid}")
	reconcile("cacheStartSeconds: 300") // the default, so the operator wants what it did before
	testkit.Equal(t, "generations", "1 1", s.get("deployments", "{..generation}"))
	testkit.Equal(t, "pods", pods, s.get("pods", "{.items[*].metadata.uid}"))
}

// runPoolOperator keeps one pod for the Pool "db", and replaces it when the Pool's annotation "restart" changes.
func runPoolOperator(s space, passes, created *atomic.Int32) {
	poolType := schema.GroupVersionResource{Group: "test.example.com", Version: "v1", Resource: "pools"}
	pools := metadata.NewForConfigOrDie(config).Resource(poolType).Namespace(s.name)
	pods := client.CoreV1().Pods(s.name)
	go wait.UntilWithContext(s.Context(), func(ctx context.Context) {
		pool, err := pools.Get(ctx, "db", metav1.GetOptions{})
		if err != nil {
			return
		}
		restart := pool.Annotations["restart"]
		podMetadata := fmt.Sprintf(`name: db-1, annotations: {restart: %q},
			ownerReferences: [{apiVersion: test.example.com/v1, kind: Pool, name: db, controller: true, uid: %s}]`, restart, pool.UID)
		var want corev1.Pod
		_ = yaml.Unmarshal([]byte(pod(podMetadata, "livenessProbe: {httpGet: {port: 8080}, timeoutSeconds: 2}")), &want)
		have, err := pods.Get(ctx, want.Name, metav1.GetOptions{})
		if err == nil && have.Annotations["restart"] != restart {
			_ = pods.Delete(ctx, want.Name, metav1.DeleteOptions{})
		} else if _, err := pods.Create(ctx, &want, metav1.CreateOptions{}); err == nil {
			created.Add(1)
		}
		passes.Add(1)
	}, 200*time.Millisecond)
}

func TestAnOperatorThatOwnsPodsSeesNoFight(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.installCRD("testdata/pool.yaml")
	s.apply("{apiVersion: test.example.com/v1, kind: Pool, metadata: {name: db}, spec: {livenessProbe: {timeoutSeconds: 2}}}")
	var passes, created atomic.Int32
	runPoolOperator(s, &passes, &created)
	s.await("pods", "{..ready}", "^true$")
	s.apply(policy("slow", "livenessProbe: {timeoutSeconds: 9}"))

	const profile = "--profile=testdata/pool-profile.yaml"
	testkit.Contains(t, s.probesmith("rollout", "--all", "--yes"), "no profile says how Pool restarts its pods")
	testkit.Contains(t, s.rollout(1, "--all", profile), "side effect: downtime")
	testkit.Contains(t, s.rollout(0, "pool/db", "--soak=0", profile), "set restart on Pool/db")
	later := passes.Load() + 10
	testkit.Eventually(t, "ten more passes", func() (string, bool) { return "", passes.Load() > later })
	testkit.Equal(t, "pods made", 2, created.Load())
	testkit.Equal(t, "generation", "1", s.get("pool/db", "{.metadata.generation}"))
	testkit.Contains(t, s.probesmith("explain", "--live", "-o", "json", profile),
		`"timeoutSeconds":{"layer":"policy","name":"slow","kind":"ProbePolicy","original":"2"}`,
		"ProbePolicy/slow hides the timeoutSeconds that Pool/db sets")
	testkit.Equal(t, "drift", "", s.probesmith("drift", "--live", profile))
}
