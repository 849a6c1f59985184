package admission_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/testkit"
)

func policyOf(t *testing.T, settings ...string) *policy.Set {
	t.Helper()
	p, errs := policy.FromFlags(settings, nil)
	if errs != nil {
		t.Fatal(errs)
	}
	return policy.NewSet([]*policy.Policy{p}, "")
}

func podOf(t *testing.T, annotations, liveness, proxy string) *corev1.Pod {
	t.Helper()
	var pod corev1.Pod
	text := fmt.Sprintf(`
metadata: {annotations: {%s}}
spec:
  containers: [{name: app, ports: [{name: web, containerPort: 8080}], livenessProbe: %s}, %s]
`, annotations, liveness, proxy)
	if err := yaml.Unmarshal([]byte(text), &pod); err != nil {
		t.Fatal(err)
	}
	return &pod
}

func TestAPodThatAMeshRewroteAfterTheWebhookIsCurrent(t *testing.T) {
	const (
		kuma      = `kuma.io/application-probe-proxy-port: "9001"`
		oldKuma   = `kuma.io/virtual-probes-port: "9000"`
		kumaProxy = "{name: kuma-sidecar, livenessProbe: {httpGet: {path: /ready, port: 9901}}}"
		timeout   = `{name: X-Kuma-Probes-Timeout, value: "5"}`
		consul    = `consul.hashicorp.com/original-pod: ` +
			`'{"spec":{"containers":[{"name":"app","livenessProbe":{"httpGet":{"port":"web"}}}]}}'`
	)
	for name, tt := range map[string]struct{ original, annotations, rewritten, proxy string }{
		"Kuma, HTTP": {
			original: `httpGet: {port: web, path: live, scheme: HTTPS, host: localhost,
				httpHeaders: [{name: Host, value: shop}, {name: A, value: b}]}`,
			annotations: kuma,
			rewritten: `httpGet: {port: 9001, path: /8080/live, scheme: HTTP, httpHeaders: [
				{name: X-Kuma-Probes-Host, value: shop}, {name: A, value: b},
				{name: X-Kuma-Probes-Scheme, value: HTTPS}, ` + timeout + "]}",
			proxy: kumaProxy,
		},
		"Kuma, TCP": {
			original:    "tcpSocket: {port: web}",
			annotations: kuma,
			rewritten:   "httpGet: {port: 9001, path: /tcp/8080, httpHeaders: [" + timeout + "]}",
			proxy:       kumaProxy,
		},
		"Kuma, gRPC": {
			original:    "grpc: {port: 7233, service: shop}",
			annotations: kuma,
			rewritten: `httpGet: {port: 9001, path: /grpc/7233,
				httpHeaders: [` + timeout + ", {name: X-Kuma-Probes-GRPC-Service, value: shop}]}",
			proxy: kumaProxy,
		},
		"Kuma's virtual probes": {
			original:    "httpGet: {port: web, scheme: HTTPS}",
			annotations: oldKuma,
			rewritten:   "httpGet: {port: 9000, path: /8080/, scheme: HTTPS}",
			proxy:       kumaProxy,
		},
		"Consul": {
			original:    "httpGet: {port: web, path: /live}",
			annotations: consul,
			rewritten:   "httpGet: {port: 20300, path: /live}",
			proxy:       "{name: consul-dataplane, livenessProbe: {tcpSocket: {port: 20000}}}",
		},
		"Linkerd": {
			original:  "tcpSocket: {port: web}",
			rewritten: "tcpSocket: {port: web}",
			proxy:     "{name: linkerd-proxy, livenessProbe: {httpGet: {path: /live, port: 4191}}}",
		},
	} {
		slow := policyOf(t, "liveness.timeoutSeconds=5")
		_, trace := admission.Admit(admission.Read(podOf(t, "", "{"+tt.original+"}", "")), slow, &model.Subject{})
		text, _ := json.Marshal(trace)
		stale := func(pod *corev1.Pod, policies *policy.Set) string {
			var changes []string
			for _, s := range admission.Judge(admission.Read(pod), policies, &model.Subject{}).Stale {
				changes = append(changes, s.String())
			}
			return strings.Join(changes, "; ")
		}
		pod := podOf(t, tt.annotations, "{timeoutSeconds: 5, "+tt.rewritten+"}", tt.proxy)
		testkit.Equal(t, name+", with no trace", "", stale(pod, slow))
		pod.Annotations[admission.TraceAnnotation] = string(text)
		testkit.Equal(t, name, "", stale(pod, slow))
		testkit.Contains(t, stale(pod, policyOf(t, "liveness.timeoutSeconds=5", "liveness.tcpSocket.port=81")), "container app, liveness")
	}
}
