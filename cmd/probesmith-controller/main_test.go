//go:build unix

package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/internal/testkit/apiserver"
)

// asController makes the test binary the controller, which can be started only once in a process.
const asController = "PROBESMITH_TEST_AS_CONTROLLER"

func TestMain(m *testing.M) {
	if os.Getenv(asController) != "" {
		main()
		os.Exit(0)
	}
	m.Run()
}

// installed is what the chart makes, less what the controller does not read.
const installed = `
apiVersion: v1
kind: Secret
metadata: {name: probesmith, namespace: probesmith}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: 00-probesmith}
webhooks:
  - name: pods.probesmith.dev
    clientConfig: {service: {namespace: probesmith, name: probesmith}}
    rules: [{resources: [pods]}]
    namespaceSelector: {}
    objectSelector: {}
`

// endpoints takes whether the replica is ready.
const endpoints = `
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: probesmith-a, namespace: probesmith, labels: {kubernetes.io/service-name: probesmith}}
endpoints: [{conditions: {ready: %t}}]
`

// policy takes a timeout.
const policy = `
apiVersion: probesmith.dev/v1alpha1
kind: ProbePolicy
metadata: {name: slow}
spec:
  containers:
    - {name: app, livenessProbe: {timeoutSeconds: %d}}
    - {name: absent, livenessProbe: {timeoutSeconds: 2}}
`

// pod takes a timeout.
const pod = `{
  "apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"},
  "spec": {"containers": [{"name": "app", "livenessProbe": {"tcpSocket": {"port": 80}, "timeoutSeconds": %d}}]}}`

// replica is a running controller.
type replica struct {
	t       testing.TB
	api     *apiserver.Server
	process *exec.Cmd
	// These are its addresses.
	webhook, health, metrics string
}

// freeAddresses returns distinct addresses on loopback.
func freeAddresses(t testing.TB, n int) (addresses []string) {
	for range n {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses
}

func start(t testing.TB, api *apiserver.Server) *replica {
	addresses := freeAddresses(t, 3)
	r := &replica{t: t, api: api, webhook: addresses[0], health: addresses[1], metrics: addresses[2]}
	api.Handle("PATCH /apis/probesmith.dev/v1alpha1/namespaces/shop/probepolicies/slow/status", r.passOnSelfCheck)
	_, webhookPort, _ := net.SplitHostPort(r.webhook)
	r.process = exec.CommandContext(t.Context(), os.Args[0],
		"-kubeconfig="+api.Kubeconfig,
		"-cert-dir="+t.TempDir(),
		"-webhook-port="+webhookPort,
		"-health-address="+r.health,
		"-metrics-address="+r.metrics,
		"-drain=0",
	)
	r.process.Env = append(os.Environ(), asController+"=1")
	r.process.Stderr = t.Output()
	if err := r.process.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.process.Wait() })
	return r
}

// passOnSelfCheck does what the API server does with a dry run of a policy's status.
func (r *replica) passOnSelfCheck(w http.ResponseWriter, _ *http.Request) {
	response, _ := r.review(`{"dryRun": true, "kind": {"group": "probesmith.dev"}}`)
	for _, warning := range response.Warnings {
		apiserver.Warn(w, warning)
	}
	apiserver.Answer(w, struct{}{})
}

// review calls the webhook as the API server does: it trusts only the configuration's CA, and wants the Service's name.
func (r *replica) review(request string) (response admissionv1.AdmissionResponse, err error) {
	configuration := r.api.Get("mutatingwebhookconfigurations.admissionregistration.k8s.io", "00-probesmith")
	webhooks, _, _ := unstructured.NestedSlice(configuration.Object, "webhooks")
	encoded, _, _ := unstructured.NestedString(webhooks[0].(map[string]any), "clientConfig", "caBundle")
	bundle, _ := base64.StdEncoding.DecodeString(encoded)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(bundle)
	trust := &tls.Config{RootCAs: roots, ServerName: "probesmith.probesmith.svc"}

	text, err := r.send(trust, http.MethodPost, "https://"+r.webhook+"/mutate", `{"request": `+request+"}")
	if err != nil {
		return response, err
	}
	err = json.Unmarshal([]byte(text), &admissionv1.AdmissionReview{Response: &response})
	return response, err
}

func (r *replica) send(trust *tls.Config, method, url, body string) (string, error) {
	request, err := http.NewRequestWithContext(r.t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: trust, DisableKeepAlives: true}}
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return string(text), err
}

// await waits until what look returns holds some text.
func (r *replica) await(text string, look func() string) {
	r.t.Helper()
	testkit.Eventually(r.t, text, func() (string, bool) {
		saw := look()
		return saw, strings.Contains(saw, text)
	})
}

func (r *replica) page(url string) func() string {
	return func() string {
		text, _ := r.send(nil, http.MethodGet, url, "")
		return text
	}
}

// patch returns what the webhook does to a new pod.
func (r *replica) patch() string {
	object := fmt.Sprintf(pod, 1)
	response, err := r.review(`{"kind": {"kind": "Pod"}, "operation": "CREATE", "namespace": "shop", "object": ` + object + "}")
	if err != nil {
		return err.Error()
	}
	return string(response.Patch)
}

func (r *replica) status() string {
	return apiserver.Field(r.api.Get("probepolicies.probesmith.dev", "slow"), "status")
}

func (r *replica) events() (notes string) {
	for _, event := range r.api.List("events.events.k8s.io") {
		notes += apiserver.Field(event, "reason") + ": " + apiserver.Field(event, "note") + "\n"
	}
	return notes
}

func TestAReplicaFromItsStartToItsEnd(t *testing.T) {
	api := apiserver.New(t, apiserver.PolicyCRDs, installed, fmt.Sprintf(endpoints, true), fmt.Sprintf(policy, 5), fmt.Sprintf(pod, 1))
	r := start(t, api)

	t.Log("It makes its certificate, and serves.")
	r.await("ok", r.page("http://"+r.health+"/readyz"))
	r.await(`"path":"/spec/containers/0/livenessProbe/timeoutSeconds","value":5`, r.patch)

	t.Log("It reports on the policy.")
	r.await("reason:InForce", r.status)
	r.await("stale:1", r.status)
	r.await(`Unmatched: spec.containers[1]: "absent" selects no container`, r.events)
	r.await(`probesmith_policy_pods{policy="slow",policy_namespace="shop",state="stale"} 1`, r.page("http://"+r.metrics+"/metrics"))

	t.Log("It follows changes to pods and to policies.")
	api.Apply(fmt.Sprintf(pod, 5))
	r.await("current:1", r.status)
	api.Apply(fmt.Sprintf(policy, 7))
	r.await(`"value":7`, r.patch)
	r.await("stale:1", r.status)

	t.Log("As the last replica, it tells the policies that it has gone.")
	api.Apply(fmt.Sprintf(endpoints, false))
	r.await("No replica of the webhook is ready.", r.status)
	if err := r.process.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	testkit.Equal(t, "how it ends", nil, r.process.Wait())
	testkit.Contains(t, r.status(), "reason:WebhookNotServing", "reason:NotObserved")
}
