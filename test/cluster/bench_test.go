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

const benchPod = `{"metadata":{"generateName":"web-"},"spec":{"schedulerName":"none","containers":[{"name":"app","image":"app","args":["serve"],
"ports":[{"name":"http","containerPort":8080}],"env":[{"name":"MODE","value":"production"},{"name":"IP","valueFrom":{"fieldRef":{"fieldPath":"status.podIP"}}}],
"livenessProbe":{"httpGet":{"port":"http"}},"readinessProbe":{"httpGet":{"port":"http","path":"/ready"}}}]}}`

// BenchmarkAdmission sends dry runs, in turn, to a namespace with no admission,
// one with ProbePolicies, and one with MutatingAdmissionPolicies that do the same.
func BenchmarkAdmission(b *testing.B) {
	sample := testkit.Decode[corev1.Pod](b, benchPod)
	admin := space{b, "default"}
	testkit.Run(b, "", "helm", "upgrade", "probesmith", chart, "-n", "probesmith", "--wait", "--set", "excludedNamespaces={default,peer}")
	admin.kubectl("create", "namespace", "peer")
	type change struct{ name, ours, path, value string }
	field := change{"field", "", "/timeoutSeconds", "c.livenessProbe.timeoutSeconds + 1"}
	swap := change{"swap", "grpc: {port: 8080}, periodSeconds: 2, failureThreshold: 6, ", "", `Object.spec.containers.livenessProbe{grpc: Object.spec.containers.livenessProbe.grpc{port: 8080},
		periodSeconds: 2, failureThreshold: 6, timeoutSeconds: c.livenessProbe.timeoutSeconds + 1,
		?initialDelaySeconds: c.livenessProbe.?initialDelaySeconds, ?terminationGracePeriodSeconds: c.livenessProbe.?terminationGracePeriodSeconds}`}
	for _, c := range []struct {
		change
		count int
	}{{field, 1}, {swap, 1}, {field, 20}, {swap, 20}, {field, 200}, {swap, 200}} {
		count := c.count
		b.Run(fmt.Sprint(c.name, "/", count), func(b *testing.B) {
			s := newSpace(b)
			var objects []string // those of the peer run in no set order, so each adds one
			for i := range count {
				objects = append(objects, policy(fmt.Sprintf("p%03d", i), fmt.Sprintf("livenessProbe: {%stimeoutSeconds: %d}", c.ours, i+2)),
					fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicy, metadata: {name: p%03d}, spec: {reinvocationPolicy: Never,
					matchConstraints: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: peer}}, resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]},
					mutations: [{patchType: JSONPatch, jsonPatch: {expression: 'object.spec.containers.transformList(i, c, c.name == "app" && has(c.livenessProbe),
					JSONPatch{op: "add", path: "/spec/containers/" + string(i) + "/livenessProbe%s", value: %s})'}}]}}`, i, c.path, c.value),
					fmt.Sprintf("{apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: p%03d}, spec: {policyName: p%03[1]d}}", i))
			}
			s.apply(objects...)
			for _, name := range []string{s.name, "peer"} {
				space{b, name}.awaitAdmitted(pod("name: p", httpProbe), fmt.Sprintf(`"timeoutSeconds":%d`, count+1))
			}
			space{b, "peer"}.awaitAdmitted(pod("name: p", httpProbe), map[change]string{field: `"httpGet"`, swap: `"grpc"`}[c.change])
			s.await(fmt.Sprintf("probepolicy/p%03d", count-1), "{..conditions[0].status}", "True")
			times := map[string][]time.Duration{}
			for b.Loop() {
				for _, name := range []string{"default", s.name, "peer"} {
					for range 40 {
						start := time.Now()
						if _, err := client.CoreV1().Pods(name).Create(b.Context(), &sample, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}); err != nil {
							b.Fatal(err)
						}
						times[name] = append(times[name], time.Since(start))
					}
				}
			}
			for label, name := range map[string]string{"none": "default", "probesmith": s.name, "peer": "peer"} {
				slices.Sort(times[name])
				for _, percentile := range []int{50, 99} {
					b.ReportMetric(times[name][len(times[name])*percentile/100].Seconds()*1000, fmt.Sprintf("%s-p%d-ms", label, percentile))
				}
			}
			s.kubectl("delete", "probepolicies", "--all", "--wait=false")
		})
	}
	admin.kubectl("delete", "--raw", "/apis/admissionregistration.k8s.io/v1beta1/mutatingadmissionpolicybindings")
}

// BenchmarkMemory reports the peak resident size of a controller that starts with 200 policies and the pods already there.
func BenchmarkMemory(b *testing.B) {
	s, controller := newSpace(b), space{b, "probesmith"}
	var policies []string
	for i := range 200 {
		policies = append(policies, strings.Replace(policy(fmt.Sprint("p", i), "livenessProbe: {timeoutSeconds: 5}"), "spec: {", fmt.Sprintf("spec: {target: {selector: {matchLabels: {group: '%d'}}}, ", i), 1))
	}
	s.apply(policies...)
	made, peaks := 0, map[int]float64{}
	for _, pods := range []int{1000, 10000} {
		parallel.For(pods-made, func(i int) {
			p := testkit.Decode[corev1.Pod](b, benchPod)
			p.Labels = map[string]string{"group": fmt.Sprint(i % 200), "app.kubernetes.io/name": "web", "app.kubernetes.io/instance": fmt.Sprint("web-", i/10)}
			if _, err := client.CoreV1().Pods(s.name).Create(b.Context(), &p, metav1.CreateOptions{}); err != nil {
				b.Error(err)
			}
		})
		made = pods
		controller.kubectl("delete", "pods", "--all")
		s.kubectl("patch", "probepolicy/p0", "--type=merge", "-p", fmt.Sprintf(`{"spec":{"priority":%d}}`, pods))
		s.await("probepolicy/p0", "{.status.observedGeneration} {.status.matched}", fmt.Sprintf("^%s %d$", s.get("probepolicy/p0", "{.metadata.generation}"), pods/200))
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
