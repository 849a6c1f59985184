//go:build e2e

package cluster

// These tests disturb the controller, so they do not run in parallel.

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/testkit"
)

const slowed = `"timeoutSeconds":9`

var isReady = condition("Ready", "status")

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
	testkit.Equal(t, "the policy", "False Unknown", s.get("probepolicy/slow", isReady+" "+condition("Healthy", "status")))
	s.apply(workload("Deployment", "web", "", "", httpProbe))
	s.await("pods", "{..livenessProbe.timeoutSeconds} {..ready}", "^1 true$")
	before := s.get("pods", "{.items[*].metadata.uid}")
	out := testkit.Try(t, "", "probesmith", "rollout", "-n", s.name, "--all", "--yes", "--timeout=2s")
	testkit.Equal(t, "exit code", 1, out.Code)
	testkit.Contains(t, out.Stderr, "the webhook is not serving")
	testkit.Equal(t, "pods", before, s.get("pods", "{.items[*].metadata.uid}"))

	controller.kubectl("scale", "deployment/probesmith", "--replicas=2")
	testkit.Eventually(t, "the webhook, with no pod denied while it starts", func() (string, bool) {
		return "", strings.Contains(s.admitted(pod("name: p", httpProbe)), slowed)
	})
	s.await("probepolicy/slow", counts+" "+isReady, "^1 0 1 0 True$")
	controller.kubectl("rollout", "status", "deployment/probesmith")
}

func TestReadyIsFalseWhileTheAPIServerDoesNotReachTheWebhook(t *testing.T) {
	needsLab(t, "the API server must reach a webhook on the test's loopback")
	s, controller := disturbed(t)
	own, err := client.CoreV1().Secrets("probesmith").Get(t.Context(), "probesmith", metav1.GetOptions{})
	if err != nil {
		t.Fatal(err)
	}
	const webhook = "mutatingwebhookconfiguration/00-probesmith"
	service := controller.get(webhook, "{.webhooks[0].clientConfig}")
	point := func(to string) {
		patch := fmt.Sprintf(`[{"op":"replace","path":"/webhooks/0/clientConfig","value":%s}]`, to)
		controller.kubectl("patch", webhook, "--field-manager=helm", "--type=json", "-p", patch)
	}
	// Each server would pass the check but for its one fault.
	answer := func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		_ = json.NewDecoder(r.Body).Decode(&review)
		review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true, Warnings: []string{admission.PingPrefix}}
		_ = json.NewEncoder(w).Encode(&review)
	}
	hang := func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}
	for _, tt := range []struct {
		handler  http.HandlerFunc
		validFor time.Duration
		ready    string
	}{{hang, time.Hour, "False"}, {answer, time.Hour, "True"}, {answer, -time.Hour, "False"}} {
		server := httptest.NewUnstartedServer(tt.handler)
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.TLS = &tls.Config{Certificates: []tls.Certificate{issue(t, own, tt.validFor)}}
		server.StartTLS()
		t.Cleanup(server.Close)
		point(fmt.Sprintf(`{"url":%q,"caBundle":%q}`, server.URL, base64.StdEncoding.EncodeToString(own.Data["ca.crt"])))
		s.await("probepolicy/slow", isReady, "^"+tt.ready+"$")
		s.admitted(pod("name: p", httpProbe))
	}
	point(service)
	s.await("probepolicy/slow", isReady, "^True$")
}

// issue returns a certificate for loopback, from the controller's own authority.
func issue(t *testing.T, own *corev1.Secret, validFor time.Duration) tls.Certificate {
	authority, err := tls.X509KeyPair(own.Data["ca.crt"], own.Data["ca.key"])
	if err != nil {
		t.Fatal(err)
	}
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{
		NotBefore:   time.Now().Add(-2 * time.Hour),
		NotAfter:    time.Now().Add(validFor),
		IPAddresses: []net.IP{{127, 0, 0, 1}},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, authority.Leaf, public, authority.PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}
}

func TestAsASubchartOnTheHostsNetworkAndAsAnyUser(t *testing.T) {
	s := newSpace(t)
	parent := t.TempDir()
	if err := os.CopyFS(parent+"/charts/probesmith", os.DirFS(chart)); err != nil {
		t.Fatal(err)
	}
	testkit.Write(t, parent+"/Chart.yaml", `
apiVersion: v2
name: shop
version: 1.0.0
dependencies: [{name: probesmith, condition: probesmith.enabled}]
`)
	testkit.Write(t, parent+"/values.yaml", `
probesmith:
  enabled: true
  replicas: 1
  hostNetwork: true
  podSecurityContext: {runAsUser: 1000650000, runAsGroup: 0}
  webhook: {port: 10260}
  metrics: {port: 10261}
  health: {port: 10262}
`)
	helm(t, "uninstall", "probesmith")
	install := []string{"upgrade", "--install", "shop", parent, "-n", s.name, "--wait", "--take-ownership", "--force-conflicts"}
	testkit.Run(t, "", "helm", install...)
	t.Cleanup(func() {
		testkit.Run(t, "", "helm", "uninstall", "shop", "-n", s.name, "--wait")
		helm(t, "install", "probesmith", chart, "--take-ownership", "--force-conflicts")
	})
	testkit.Run(t, "", "helm", append(install, "--set", "probesmith.podAnnotations.round=two")...)

	s.apply(policy("slow", "livenessProbe: {timeoutSeconds: 9}"))
	s.awaitAdmitted(pod("name: p", httpProbe), slowed)
	s.await("probepolicy/slow", isReady, "^True$")
	annotations := s.get("mutatingwebhookconfiguration/00-probesmith", "{.metadata.annotations}")
	testkit.Contains(t, annotations, `"admissions.enforcer/disabled":"true"`)
}

func TestAnExpiredCertificateIsReplaced(t *testing.T) {
	s, controller := disturbed(t)
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{
		NotAfter:              time.Now().Add(-time.Hour),
		DNSNames:              []string{"probesmith.probesmith.svc"},
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	key, _ := x509.MarshalPKCS8PrivateKey(private)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
	patch, _ := json.Marshal(corev1.Secret{Data: map[string][]byte{
		"ca.crt":  certificate,
		"ca.key":  keyPEM,
		"tls.crt": certificate,
		"tls.key": keyPEM,
	}})
	expired := controller.kubectl("patch", "secret/probesmith", "--type=merge", "-p", string(patch), "-o", `jsonpath={.data.ca\.crt}`)
	testkit.Eventually(t, "a new certificate, with no pod denied meanwhile", func() (string, bool) {
		ca := controller.get("secret/probesmith", `{.data.ca\.crt}`)
		bundle := controller.get("mutatingwebhookconfiguration/00-probesmith", "{..caBundle}")
		out := s.admitted(pod("name: p", httpProbe))
		return out, ca != expired && ca == bundle && strings.Contains(out, slowed)
	})
}

func TestSettingAHandlerNeedsExecAlsoAfterAnUninstall(t *testing.T) {
	s, controller := disturbed(t)
	s.deleteAtEnd("clusterrole/"+s.name, "clusterrolebinding/"+s.name)
	s.kubectl("create", "clusterrole", s.name, "--verb=*", "--resource=probepolicies,clusterprobepolicies")
	s.kubectl("create", "clusterrolebinding", s.name, "--clusterrole="+s.name, "--user=writer", "--user=executor")
	s.kubectl("create", "role", "exec", "--verb=create", "--resource=pods/exec")
	s.kubectl("create", "rolebinding", "exec", "--role=exec", "--user=executor")
	s.kubectl("create", "rolebinding", "admin", "--clusterrole=admin", "--user=admin")
	const (
		timing  = "livenessProbe: {periodSeconds: 5}"
		handler = "livenessProbe: {exec: {command: [id]}}"
	)
	check := func() {
		for _, c := range []struct{ user, policy, refusal string }{
			{"writer", policy("new", timing), ""},
			{"writer", policy("new", handler), "needs the right to create pods/exec in namespace"},
			{"writer", policy("slow", handler), "needs the right to create pods/exec in namespace"},
			{"executor", policy("new", handler), ""},
			{"executor", clusterWide(withTarget(policy("new", handler), "namespaceSelector: {}")), "in all namespaces"},
		} {
			out := s.try("---\n"+c.policy, "apply", "--dry-run=server", "--as", c.user, "-f", "-")
			if (out.Code == 0) != (c.refusal == "") || !strings.Contains(out.Stderr, c.refusal) {
				t.Errorf("%+v: got %+v", c, out)
			}
		}
	}
	check()
	testkit.Equal(t, "may an admin write one", "no\n", s.try("", "auth", "can-i", "create", "probepolicies", "--as=admin").Stdout)
	s.await("probepolicy/slow", isReady, "^True$")
	helm(t, "uninstall", "probesmith")
	s.await("probepolicy/slow", isReady, "^False$")
	testkit.Equal(t, "webhooks", "", controller.kubectl("get", "mutatingwebhookconfiguration/00-probesmith", "--ignore-not-found"))
	check()
	helm(t, "install", "probesmith", chart)
	s.awaitAdmitted(pod("name: p", httpProbe), slowed)
}
