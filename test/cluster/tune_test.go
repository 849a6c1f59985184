//go:build e2e

package cluster

import (
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

// startPrometheus returns the URL of one that scrapes the kubelet's probe metrics every second.
func startPrometheus(t *testing.T) string {
	t.Helper()
	server := behindProxy(t, func(http.ResponseWriter, *http.Request) bool { return false })[0]
	folder := t.TempDir()
	settings := testkit.Write(t, filepath.Join(folder, "prometheus.yaml"), fmt.Sprintf(`
scrape_configs:
  - job_name: kubelet
    scrape_interval: 1s
    metrics_path: /api/v1/nodes/%s/proxy/metrics/probes
    static_configs: [{targets: [%q]}]
`, node.Name, strings.TrimPrefix(server, "--server=http://")))
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := free.Addr().String()
	_ = free.Close()
	prometheus := exec.CommandContext(t.Context(), "prometheus",
		"--config.file="+settings, "--storage.tsdb.path="+folder, "--web.listen-address="+address)
	if err := prometheus.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = prometheus.Wait() })
	return "http://" + address
}

func TestTuneMeasuresARunningWorkload(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	prometheus := startPrometheus(t)
	const probes = `env: [{name: START, value: "6"}, {name: FLAKY, value: "2"}],
  livenessProbe: {httpGet: {port: http}, periodSeconds: 2, failureThreshold: 10},
  readinessProbe: {httpGet: {path: /ready, port: http}, periodSeconds: 2, failureThreshold: 5}`
	s.apply(strings.Replace(workload("Deployment", "web", "", "", probes), serverImage, appImage, 1))
	s.kubectl("rollout", "status", "deployment/web")

	awaitPolicy := func(source string, args ...string) (policy string) {
		counted := regexp.MustCompile(source + ` has [1-9]\d* answers within`)
		testkit.Eventually(t, source+" to have answers", func() (string, bool) {
			out := testkit.Try(t, "", "probesmith", append([]string{"tune", "--live", "-n", s.name, "deployment/web"}, args...)...)
			policy = out.Stdout
			return out.Stdout + out.Stderr, counted.MatchString(policy)
		})
		return policy
	}
	policy := awaitPolicy("the kubelet", "--samples=20")
	testkit.Contains(t, policy, "the slowest of 1 start took", "the slowest of 20 answers took 2.")
	if !regexp.MustCompile(`(?s)readinessProbe:.*timeoutSeconds: [89]\n`).MatchString(policy) {
		t.Errorf("the timeout is not three times the late answer:\n%s", policy)
	}
	s.apply(policy)
	awaitPolicy("Prometheus, over 1w,", "--prometheus", prometheus, "--samples=1")

	tenant := testkit.Try(t, "", "probesmith", "tune", "--live", "-n", s.name, "deployment/web", "--samples=1", s.tenant())
	testkit.Contains(t, tenant.Stdout+tenant.Stderr, "the kubelet's probe metrics are left out", "kind: ProbePolicy")

	late := testkit.Try(t, "", "probesmith", "try", "--live", "-n", s.name, "deployment/web", "--repeat=20", "-o", "json")
	testkit.Contains(t, late.Stdout, "the answer came after 2.")
}
