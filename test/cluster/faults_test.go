//go:build e2e

package cluster

// These tests disturb the controller, so they do not run in parallel.

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/probesmith/probesmith/internal/testkit"
)

const slowed = `"timeoutSeconds":9`

// disturbed returns a namespace with a policy in force, and the controller's own.
func disturbed(t *testing.T) (s, controller space) {
	s = newSpace(t)
	s.apply(policy("slow", "livenessProbe: {timeoutSeconds: 9}"))
	s.awaitAdmitted(pod("name: p", httpProbe), slowed)
	return s, space{t, "probesmith"}
}

func helm(t *testing.T, args ...string) {
	testkit.Run(t, "", "helm", append(args, "-n", "probesmith", "--wait")...)
}

func TestWithTheControllerDown(t *testing.T) {
	s, controller := disturbed(t)
	controller.kubectl("scale", "deployment/probesmith", "--replicas=0")
	controller.await("pods", "{.items}", `^\[\]$`)
	s.apply(workload("Deployment", "web", "", "", httpProbe))
	s.await("pods", "{..livenessProbe.timeoutSeconds} {..ready}", "^1 true$")
	before := s.get("pods", "{.items[*].metadata.uid}")
	out := testkit.Try(t, "", "probesmith", "rollout", "-n", s.name, "--all", "--yes", "--timeout=1s")
	testkit.Equal(t, "exit code", 1, out.Code)
	testkit.Contains(t, out.Stderr, "the webhook is not serving")
	testkit.Equal(t, "pods", before, s.get("pods", "{.items[*].metadata.uid}"))

	controller.kubectl("scale", "deployment/probesmith", "--replicas=2")
	testkit.Eventually(t, "the webhook, with no pod denied while it starts", func() (string, bool) {
		return "", strings.Contains(s.admitted(pod("name: p", httpProbe)), slowed)
	})
	s.await("probepolicy/slow", counts, "^1 0 1 0$")
	controller.kubectl("rollout", "status", "deployment/probesmith")
}

func TestAnExpiredCertificateIsReplaced(t *testing.T) {
	s, controller := disturbed(t)
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{NotAfter: time.Now().Add(-time.Hour), DNSNames: []string{"probesmith.probesmith.svc"}, IsCA: true, BasicConstraintsValid: true}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	key, _ := x509.MarshalPKCS8PrivateKey(private)
	certificate, keyPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
	patch, _ := json.Marshal(corev1.Secret{Data: map[string][]byte{"ca.crt": certificate, "ca.key": keyPEM, "tls.crt": certificate, "tls.key": keyPEM}})
	expired := controller.kubectl("patch", "secret/probesmith", "--type=merge", "-p", string(patch), "-o", `jsonpath={.data.ca\.crt}`)
	testkit.Eventually(t, "a new certificate, with no pod denied meanwhile", func() (string, bool) {
		ca, bundle := controller.get("secret/probesmith", `{.data.ca\.crt}`), controller.get("mutatingwebhookconfiguration/00-probesmith", "{..caBundle}")
		out := s.admitted(pod("name: p", httpProbe))
		return out, ca != expired && ca == bundle && strings.Contains(out, slowed)
	})
}

func TestARollingUpgradeMissesNoPod(t *testing.T) {
	s, controller := disturbed(t)
	sample := testkit.Decode[corev1.Pod](t, `{"metadata":{"name":"p"},"spec":{"containers":[{"name":"app","image":"app","livenessProbe":{"tcpSocket":{"port":1}}}]}}`)
	ctx, stop := context.WithCancel(t.Context())
	var stream sync.WaitGroup
	var sent, missed int
	stream.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
			made, err := client.CoreV1().Pods(s.name).Create(t.Context(), &sample, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
			if sent++; err != nil || made.Spec.Containers[0].LivenessProbe.TimeoutSeconds != 9 {
				missed++
			}
		}
	})
	// An older CRD must be brought up to date, too (case 4).
	const description = "{.spec.versions[0].schema.openAPIV3Schema.description}"
	current := controller.get("crd/probepolicies.probesmith.dev", description)
	controller.kubectl("patch", "crd/probepolicies.probesmith.dev", "--field-manager=helm", "--type=json", "-p", `[{"op":"add","path":"/spec/versions/0/schema/openAPIV3Schema/description","value":"old"}]`)
	helm(t, "upgrade", "probesmith", chart, "--set", "podAnnotations.round=two", "--force-conflicts")
	controller.await("pods", "{.items[*].metadata.annotations.round}|{..deletionTimestamp}", `^two two\|$`)
	stop()
	stream.Wait()
	t.Logf("%d pods were sent", sent)
	testkit.Equal(t, "pods missed", 0, missed)
	testkit.Equal(t, "the CRD", current, controller.get("crd/probepolicies.probesmith.dev", description))
}

func TestSettingAHandlerNeedsExecAlsoAfterAnUninstall(t *testing.T) {
	s, controller := disturbed(t)
	s.kubectl("create", "clusterrole", s.name, "--verb=*", "--resource=probepolicies,clusterprobepolicies")
	s.kubectl("create", "clusterrolebinding", s.name, "--clusterrole="+s.name, "--user=writer", "--user=executor")
	s.kubectl("create", "role", "exec", "--verb=create", "--resource=pods/exec")
	s.kubectl("create", "rolebinding", "exec", "--role=exec", "--user=executor")
	s.kubectl("create", "rolebinding", "admin", "--clusterrole=admin", "--user=admin")
	const timing, handler = "livenessProbe: {periodSeconds: 5}", "livenessProbe: {exec: {command: [id]}}"
	check := func() {
		for _, c := range []struct{ user, policy, refusal string }{
			{"writer", policy("new", timing), ""},
			{"writer", policy("new", handler), "needs the right to create pods/exec in namespace"},
			{"writer", policy("slow", handler), "needs the right to create pods/exec in namespace"},
			{"executor", policy("new", handler), ""},
			{"executor", strings.NewReplacer("kind: ", "kind: Cluster", "spec: {", "spec: {target: {namespaceSelector: {}}, ").Replace(policy("new", handler)), "in all namespaces"},
		} {
			out := s.try("---\n"+c.policy, "apply", "--dry-run=server", "--as", c.user, "-f", "-")
			if (out.Code == 0) != (c.refusal == "") || !strings.Contains(out.Stderr, c.refusal) {
				t.Errorf("%+v: got %+v", c, out)
			}
		}
	}
	check()
	testkit.Equal(t, "may an admin write one", "no\n", s.try("", "auth", "can-i", "create", "probepolicies", "--as=admin").Stdout)
	helm(t, "uninstall", "probesmith")
	testkit.Equal(t, "webhooks", "", controller.kubectl("get", "mutatingwebhookconfiguration/00-probesmith", "--ignore-not-found"))
	check()
	helm(t, "install", "probesmith", chart)
	s.awaitAdmitted(pod("name: p", httpProbe), slowed)
}
