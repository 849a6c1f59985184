//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/yaml"

	"github.com/probesmith/probesmith/internal/support/parallel"
	"github.com/probesmith/probesmith/internal/testkit"
)

const replica = `
spec:
  containers:
    - name: app
      image: app
      args: [serve, --port=8080]
      ports: [{name: http, containerPort: 8080}]
      env: [{name: MODE, value: production}, {name: IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}]
      resources: {requests: {cpu: 100m, memory: 64Mi}}
      livenessProbe: {httpGet: {port: http}}
      readinessProbe: {httpGet: {port: http, path: /ready}}
`

// fill makes a namespace with copies of one pod, in Deployments of ten.
func fill(t testing.TB, namespace string, pods int) {
	client := kubernetes.NewForConfigOrDie(server)
	testkit.Run(t, "", "kubectl", "create", "namespace", namespace)
	var template corev1.Pod
	if err := yaml.Unmarshal([]byte(replica), &template); err != nil {
		t.Fatal(err)
	}
	parallel.For(pods, func(i int) {
		set := fmt.Sprintf("web%d-abc", i/10)
		pod := template.DeepCopy()
		pod.Name = fmt.Sprint(set, "-", i)
		pod.Labels = map[string]string{"pod-template-hash": "abc", "group": fmt.Sprint(i / 10)}
		pod.OwnerReferences = []metav1.OwnerReference{
			{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: set, UID: "1", Controller: new(true)},
		}
		if _, err := client.CoreV1().Pods(namespace).Create(t.Context(), pod, metav1.CreateOptions{}); err != nil {
			t.Error(err)
		}
	})
}

// podRequests returns how many times the API server has been asked to get or to list pods.
func podRequests(t *testing.T) (total int) {
	for line := range strings.Lines(kubectl(t, "", "get", "--raw", "/metrics")) {
		var count int
		isAboutPods := strings.HasPrefix(line, "apiserver_request_total") && strings.Contains(line, `resource="pods"`)
		if isAboutPods && (strings.Contains(line, `verb="GET"`) || strings.Contains(line, `verb="LIST"`)) {
			_, _ = fmt.Sscan(line[strings.LastIndex(line, " "):], &count)
		}
		total += count
	}
	return total
}

func TestLive(t *testing.T) {
	fill(t, "live", 520)
	explain := func(args ...string) string {
		return testkit.Run(t, "", "probesmith", append([]string{"explain", "--live", "-n", "live", "-o", "json"}, args...)...)
	}
	count := func(text string) int { return len(testkit.Decode[testkit.Explanation](t, text).Probes) }

	t.Run("it lists in pages, and shows replicas once", func(t *testing.T) {
		before := podRequests(t)
		testkit.Equal(t, "probes", 2*52, count(explain()))
		testkit.Equal(t, "requests", 2, podRequests(t)-before)
		testkit.Equal(t, "by label", 2, count(explain("-l", "group=7")))
		testkit.Equal(t, "by name", 2, count(explain("po/web3-abc-31")))
		testkit.Contains(t, explain("pod/web3-abc-31"), `"setAt":{"kind":"Deployment","name":"web3"`)
		testkit.Contains(t, testkit.Try(t, "", "probesmith", "explain", "--live", "deploy/nope").Stderr, `"nope" not found`)
	})

	t.Run("restarts and events", func(t *testing.T) {
		const status = `{"status":{"containerStatuses":[{"name":"app","image":"app","imageID":"","ready":false,"restartCount":4}]}}`
		kubectl(t, "", "patch", "-n", "live", "pod/web0-abc-0", "--subresource=status", "-p", status)
		kubectl(t, `{"apiVersion":"v1","kind":"Event","metadata":{"name":"a","namespace":"live"},
			"type":"Warning","reason":"Unhealthy","count":9,
			"involvedObject":{"kind":"Pod","namespace":"live","name":"web0-abc-1","fieldPath":"spec.containers{app}"},
			"message":"Liveness probe errored and resulted in unknown state: no such port"}`, "create", "-f", "-")
		testkit.Contains(t, explain("-l", "group=0"), `"restarts":4`, `"outcome":"error","count":9`, `"message":"no such port"`)
	})

	t.Run("what RBAC hides is named, and is not clean", func(t *testing.T) {
		kubectl(t, "", "create", "-n", "live", "role", "pods", "--verb=list", "--resource=pods")
		kubectl(t, "", "create", "-n", "live", "rolebinding", "pods", "--role=pods", "--user=someone")
		out := testkit.Try(t, "", "probesmith", "lint", "--live", "--show-info", "-n", "live", "--as", "someone")
		testkit.Contains(t, out.Stdout+out.Stderr, "could not see deployments.apps", "Deployment/live/web51")
		testkit.Equal(t, "exit code", 2, out.Code)
	})

	t.Run("a cluster that does not answer", func(t *testing.T) {
		silent, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer silent.Close()
		address := "https://" + silent.Addr().String()
		out := testkit.Try(t, "", "probesmith", "drift", "--live", "--server", address, "--request-timeout", "300ms")
		testkit.Contains(t, out.Stderr, "cannot reach the cluster at https://127.0.0.1", "no answer in 300ms")
		testkit.Equal(t, "exit code", 2, out.Code)
	})
}

// BenchmarkLive reads 5,000 pods with probesmith and with kubectl, in turn.
func BenchmarkLive(b *testing.B) {
	fill(b, "bench", 5000)
	var ours, theirs time.Duration
	timed := func(total *time.Duration, program string, args ...string) {
		start := time.Now()
		testkit.Run(b, "", program, args...)
		*total += time.Since(start)
	}
	for b.Loop() {
		timed(&ours, "probesmith", "explain", "--live", "-A")
		timed(&theirs, "kubectl", "get", "pods", "-A", "-o", "json")
	}
	b.ReportMetric(ours.Seconds()/float64(b.N), "probesmith-s")
	b.ReportMetric(theirs.Seconds()/float64(b.N), "kubectl-s")
}
