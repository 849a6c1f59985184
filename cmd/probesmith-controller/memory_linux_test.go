package main

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/probesmith/probesmith/internal/testkit/apiserver"
)

// firstReads are the two ways in which an informer gets the existing pods. The value says whether the server streams them.
var firstReads = map[string]bool{"pages": false, "stream": true}

// BenchmarkMemory reports the peak resident size of a leader that counts 100,000 pods, and then sees a fifth of them turn unready.
// Run it with -benchtime 1x.
func BenchmarkMemory(b *testing.B) {
	const pods = 100_000
	for name, streams := range firstReads {
		b.Run(name, func(b *testing.B) {
			var peak int
			for b.Loop() {
				r := followOutage(b, newLargeCluster(b, pods, streams))
				peak = max(peak, r.peakKiB())
				_ = r.process.Process.Kill()
			}
			b.ReportMetric(float64(peak)/1024, "peak-MiB")
			b.ReportMetric(float64(peak)/pods, "peak-KiB/pod")
		})
	}
}

func TestEveryPodIsCountedFromPagesOrFromAStream(t *testing.T) {
	const pods = 600 // three pages
	for name, streams := range firstReads {
		t.Run(name, func(t *testing.T) { followOutage(t, newLargeCluster(t, pods, streams)) })
	}
}

// followOutage starts a replica, and waits until it has counted the pods before the cluster's outage and after it.
func followOutage(t testing.TB, c *largeCluster) *replica {
	r := start(t, c.api)
	c.api.Handle("PATCH /apis/probesmith.dev/v1alpha1/namespaces/{namespace}/probepolicies/slow/status", r.passOnSelfCheck)
	r.freezeWebhookConfiguration()
	r.awaitSum(`probesmith_policy_pods\{.*state="current"\}`, c.pods)
	close(c.outage)
	r.awaitSum(`probesmith_policy_unhealthy_pods\{.*reason="unready"\}`, c.pods/unreadyEvery)
	return r
}

// freezeWebhookConfiguration waits until the configuration has a CA, and then ignores updates to it.
// Unlike a real API server, the stand-in sends an event for an update that changes nothing, which keeps the certificate rotator busy.
func (r *replica) freezeWebhookConfiguration() {
	get := func() *apiserver.Object {
		return r.api.Get("mutatingwebhookconfigurations.admissionregistration.k8s.io", "00-probesmith")
	}
	r.await("caBundle:", func() string { return apiserver.Field(get(), "webhooks") })
	const update = "PUT /apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/00-probesmith"
	r.api.Handle(update, func(w http.ResponseWriter, _ *http.Request) { apiserver.Answer(w, get().Object) })
}

// awaitSum waits until the metrics that match a regular expression add up to want.
func (r *replica) awaitSum(metrics string, want int) {
	r.t.Helper()
	line := regexp.MustCompile(metrics + ` (\d+)`)
	read := r.page("http://" + r.metrics + "/metrics")
	var sum int
	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline); time.Sleep(250 * time.Millisecond) {
		sum = 0
		for _, match := range line.FindAllStringSubmatch(read(), -1) {
			value, _ := strconv.Atoi(match[1])
			sum += value
		}
		if sum == want {
			return
		}
	}
	r.t.Fatalf("%s adds up to %d, want %d", metrics, sum, want)
}

// peakKiB returns the largest resident size that the replica has had.
func (r *replica) peakKiB() int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.process.Process.Pid))
	match := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)
	if match == nil {
		r.t.Fatalf("cannot read the peak resident size: %v", err)
	}
	peak, _ := strconv.Atoi(string(match[1]))
	return peak
}
