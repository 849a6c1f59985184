//go:build e2e

package cluster

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/probesmith/probesmith/internal/support/parallel"
	"github.com/probesmith/probesmith/internal/testkit"
)

const benchPod = `{
	"metadata": {"generateName": "web-"},
	"spec": {"schedulerName": "none", "containers": [{
		"name": "app",
		"image": "app",
		"args": ["serve"],
		"ports": [{"name": "http", "containerPort": 8080}],
		"env": [{"name": "MODE", "value": "production"}, {"name": "IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}}],
		"livenessProbe": {"httpGet": {"port": "http"}},
		"readinessProbe": {"httpGet": {"port": "http", "path": "/ready"}}}]}}`

// change is one edit of a liveness probe, as a ProbePolicy makes it and as a MutatingAdmissionPolicy does.
type change struct {
	name string
	// fields are those of the ProbePolicy, beside the timeout.
	fields string
	// path and value are those of the MutatingAdmissionPolicy's patch.
	path, value string
	// handler is the probe's afterwards.
	handler string
}

var (
	fieldChange = change{
		name:    "field",
		path:    "/timeoutSeconds",
		value:   "c.livenessProbe.timeoutSeconds + 1",
		handler: `"httpGet"`,
	}
	handlerSwap = change{
		name:   "swap",
		fields: "grpc: {port: 8080}, periodSeconds: 2, failureThreshold: 6, ",
		value: `Object.spec.containers.livenessProbe{
			grpc: Object.spec.containers.livenessProbe.grpc{port: 8080},
			periodSeconds: 2, failureThreshold: 6, timeoutSeconds: c.livenessProbe.timeoutSeconds + 1,
			?initialDelaySeconds: c.livenessProbe.?initialDelaySeconds,
			?terminationGracePeriodSeconds: c.livenessProbe.?terminationGracePeriodSeconds}`,
		handler: `"grpc"`,
	}
)

// peerPolicy takes a name, a path and a value.
const peerPolicy = `{
	apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicy, metadata: {name: %[1]s},
	spec: {
		reinvocationPolicy: Never,
		matchConstraints: {
			namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: peer}},
			resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]},
		mutations: [{patchType: JSONPatch, jsonPatch: {expression:
			'object.spec.containers.transformList(i, c, c.name == "app" && has(c.livenessProbe),
			JSONPatch{op: "add", path: "/spec/containers/" + string(i) + "/livenessProbe%[2]s", value: %[3]s})'}}]}}
---
{apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: %[1]s},
	spec: {policyName: %[1]s}}`

// timeAdmission reports the times of dry runs under count policies that each make a change.
func timeAdmission(b *testing.B, c change, count int) {
	b.Helper()
	s := newSpace(b)
	peer := space{b, "peer"}
	var objects []string // those of the peer run in no set order, so each adds one
	for i := range count {
		name := fmt.Sprintf("p%03d", i)
		objects = append(objects,
			policy(name, fmt.Sprintf("livenessProbe: {%stimeoutSeconds: %d}", c.fields, i+2)),
			fmt.Sprintf(peerPolicy, name, c.path, c.value),
		)
	}
	s.apply(objects...)
	timeout := fmt.Sprintf(`"timeoutSeconds":%d`, count+1)
	s.awaitAdmitted(pod("name: p", httpProbe), timeout)
	peer.awaitAdmitted(pod("name: p", httpProbe), timeout)
	peer.awaitAdmitted(pod("name: p", httpProbe), c.handler)
	s.await(fmt.Sprintf("probepolicy/p%03d", count-1), "{..conditions[0].status}", "True")

	sample := testkit.Decode[corev1.Pod](b, benchPod)
	times := map[string][]time.Duration{}
	for b.Loop() {
		for _, in := range []space{{b, "default"}, s, peer} {
			for range 40 {
				start := time.Now()
				if _, err := in.dryRun(&sample); err != nil {
					b.Fatal(err)
				}
				times[in.name] = append(times[in.name], time.Since(start))
			}
		}
	}
	for label, name := range map[string]string{"none": "default", "probesmith": s.name, "peer": "peer"} {
		slices.Sort(times[name])
		for _, percentile := range []int{50, 99} {
			took := times[name][len(times[name])*percentile/100]
			b.ReportMetric(took.Seconds()*1000, fmt.Sprintf("%s-p%d-ms", label, percentile))
		}
	}
	s.kubectl("delete", "probepolicies", "--all", "--wait=false")
}

// BenchmarkAdmission sends dry runs, in turn, to a namespace with no admission,
// one with ProbePolicies, and one with MutatingAdmissionPolicies that do the same.
func BenchmarkAdmission(b *testing.B) {
	needsLab(b, "the API server must have MutatingAdmissionPolicy v1beta1 switched on")
	admin := space{b, "default"}
	testkit.Run(b, "", "helm", "upgrade", "probesmith", chart, "-n", "probesmith", "--wait", "--set", "excludedNamespaces={default,peer}")
	admin.kubectl("create", "namespace", "peer")
	for _, count := range []int{1, 20, 200} {
		for _, c := range []change{fieldChange, handlerSwap} {
			b.Run(fmt.Sprint(c.name, "/", count), func(b *testing.B) { timeAdmission(b, c, count) })
		}
	}
	admin.kubectl("delete", "--raw", "/apis/admissionregistration.k8s.io/v1beta1/mutatingadmissionpolicybindings")
}

// BenchmarkMemory reports the peak resident size of a controller that starts with 200 policies and the pods already there.
func BenchmarkMemory(b *testing.B) {
	needsLab(b, "it reads the controller's memory from this machine's /proc")
	s := newSpace(b)
	controller := space{b, "probesmith"}
	var policies []string
	for i := range 200 {
		slow := policy(fmt.Sprint("p", i), "livenessProbe: {timeoutSeconds: 5}")
		policies = append(policies, withTarget(slow, fmt.Sprintf("selector: {matchLabels: {group: '%d'}}", i)))
	}
	s.apply(policies...)
	made := 0
	peaks := map[int]float64{}
	for _, pods := range []int{1000, 10000} {
		parallel.For(pods-made, func(i int) {
			p := testkit.Decode[corev1.Pod](b, benchPod)
			p.Labels = map[string]string{
				"group":                      fmt.Sprint(i % 200),
				"app.kubernetes.io/name":     "web",
				"app.kubernetes.io/instance": fmt.Sprint("web-", i/10),
			}
			if _, err := client.CoreV1().Pods(s.name).Create(b.Context(), &p, metav1.CreateOptions{}); err != nil {
				b.Error(err)
			}
		})
		made = pods
		controller.kubectl("delete", "pods", "--all")
		s.kubectl("patch", "probepolicy/p0", "--type=merge", "-p", fmt.Sprintf(`{"spec":{"priority":%d}}`, pods))
		generation := s.get("probepolicy/p0", "{.metadata.generation}")
		s.await("probepolicy/p0", "{.status.observedGeneration} {.status.matched}", fmt.Sprintf("^%s %d$", generation, pods/200))
		for pid := range strings.FieldsSeq(testkit.Run(b, "", "pgrep", "-f", "^/probesmith-controller")) {
			var kibibytes float64
			_, rest, _ := strings.Cut(testkit.Read(b, "/proc/"+pid+"/status"), "VmHWM:")
			_, _ = fmt.Sscan(rest, &kibibytes)
			peaks[pods] = max(peaks[pods], kibibytes/1024)
		}
	}
	for b.Loop() { // the measurement is above, and is made once
	}
	for pods, peak := range peaks {
		b.ReportMetric(peak, fmt.Sprintf("MiB-at-%d", pods))
	}
}
