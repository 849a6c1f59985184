//go:build e2e

package cluster

import (
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/probesmith/probesmith/internal/testkit"
)

// space is a test's own namespace.
type space struct {
	testing.TB
	name string
}

func newSpace(t testing.TB) space {
	t.Helper()
	name := strings.ToLower(regexp.MustCompile(`\W`).ReplaceAllString(t.Name(), "-"))
	s := space{t, strings.TrimSuffix(name[:min(len(name), 50)], "-")}
	s.kubectl("wait", "--for=delete", "--timeout=2m", "namespace/"+s.name) // an earlier run may have left it to end
	s.kubectl("create", "namespace", s.name)
	s.kubectl("wait", "--for=create", "serviceaccount/default")
	t.Cleanup(func() { s.kubectl("delete", "namespace", s.name, "--wait=false") })
	return s
}

// deleteAtEnd deletes objects that are in no namespace, and so would outlive the test.
func (s space) deleteAtEnd(objects ...string) {
	s.Cleanup(func() { s.kubectl(append([]string{"delete", "--ignore-not-found"}, objects...)...) })
}

// dryRun returns what admission makes of a pod.
func (s space) dryRun(pod *corev1.Pod) (*corev1.Pod, error) {
	return client.CoreV1().Pods(s.name).Create(s.Context(), pod, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
}

func (s space) try(stdin string, args ...string) testkit.Outcome {
	s.Helper()
	return testkit.Try(s, stdin, "kubectl", append([]string{"-n", s.name}, args...)...)
}

func (s space) kubectl(args ...string) string {
	s.Helper()
	return testkit.Run(s, "", "kubectl", append([]string{"-n", s.name}, args...)...)
}

func (s space) probesmith(command string, args ...string) string {
	s.Helper()
	return testkit.Run(s, "", "probesmith", append([]string{command, "-n", s.name}, args...)...)
}

func (s space) get(object, path string) string {
	s.Helper()
	return s.kubectl("get", object, "-o", "jsonpath="+path)
}

func (s space) apply(objects ...string) {
	s.Helper()
	testkit.Run(s, "---\n"+strings.Join(objects, "\n---\n"), "kubectl", "-n", s.name, "apply", "-f", "-")
}

// await waits until a JSONPath of an object gives a text that matches a regular expression.
func (s space) await(object, path, pattern string) {
	s.Helper()
	testkit.Eventually(s, object+" "+path+" to match "+pattern, func() (string, bool) {
		out := s.try("", "get", object, "-o", "jsonpath="+path)
		return out.Stdout + out.Stderr, regexp.MustCompile(pattern).MatchString(out.Stdout)
	})
}

// condition returns the JSONPath of a field of one of a policy's conditions.
func condition(name, field string) string {
	return `{.status.conditions[?(@.type=="` + name + `")].` + field + "}"
}

// ownedBy returns the metadata that makes an object in the namespace the controller of another.
func (s space) ownedBy(object string) string {
	s.Helper()
	fields := s.get(object, "apiVersion: {.apiVersion}, kind: {.kind}, name: {.metadata.name}, uid: {.metadata.uid}")
	return "ownerReferences: [{" + fields + ", controller: true}]"
}

// counts is a policy's matched, current, stale and skipped pods.
const counts = "{.status['matched','current','stale','skipped']}"

// admitted returns what admission makes of a pod, as JSON.
func (s space) admitted(pod string) string {
	s.Helper()
	return testkit.Run(s, "---\n"+pod, "kubectl", "-n", s.name, "create", "--dry-run=server", "-o", "jsonpath={}", "-f", "-")
}

// awaitAdmitted waits until admission gives a pod some text.
func (s space) awaitAdmitted(pod, text string) {
	s.Helper()
	testkit.Eventually(s, text, func() (string, bool) {
		out := s.admitted(pod)
		return out, strings.Contains(out, text)
	})
}
