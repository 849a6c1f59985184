package admission_test

import (
	"encoding/json"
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
	text := "{metadata: {annotations: {" + annotations + "}}, spec: {containers: [{name: app, ports: [{name: web, containerPort: 8080}], livenessProbe: " + liveness + "}, " + proxy + "]}}"
	if err := yaml.Unmarshal([]byte(text), &pod); err != nil {
		t.Fatal(err)
	}
	return &pod
}

func TestAPodThatAMeshRewroteAfterTheWebhookIsCurrent(t *testing.T) {
	const (
		kuma, oldKuma = `kuma.io/application-probe-proxy-port: "9001"`, `kuma.io/virtual-probes-port: "9000"`
		kumaProxy     = "{name: kuma-sidecar, livenessProbe: {httpGet: {path: /ready, port: 9901}}}"
		consul        = `consul.hashicorp.com/original-pod: '{"spec":{"containers":[{"name":"app","livenessProbe":{"httpGet":{"port":"web"}}}]}}'`
		timeout       = `{name: X-Kuma-Probes-Timeout, value: "5"}`
	)
	for name, tt := range map[string]struct{ original, annotations, rewritten, proxy string }{
		"Kuma, HTTP": {
			"httpGet: {port: web, path: live, scheme: HTTPS, host: localhost, httpHeaders: [{name: Host, value: shop}, {name: A, value: b}]}", kuma,
			"httpGet: {port: 9001, path: /8080/live, scheme: HTTP, httpHeaders: [{name: X-Kuma-Probes-Host, value: shop}, {name: A, value: b}, " +
				"{name: X-Kuma-Probes-Scheme, value: HTTPS}, " + timeout + "]}", kumaProxy,
		},
		"Kuma, TCP": {"tcpSocket: {port: web}", kuma, "httpGet: {port: 9001, path: /tcp/8080, httpHeaders: [" + timeout + "]}", kumaProxy},
		"Kuma, gRPC": {
			"grpc: {port: 7233, service: shop}", kuma,
			"httpGet: {port: 9001, path: /grpc/7233, httpHeaders: [" + timeout + ", {name: X-Kuma-Probes-GRPC-Service, value: shop}]}", kumaProxy,
		},
		"Kuma's virtual probes": {"httpGet: {port: web, scheme: HTTPS}", oldKuma, "httpGet: {port: 9000, path: /8080/, scheme: HTTPS}", kumaProxy},
		"Consul": {
			"httpGet: {port: web, path: /live}", consul, "httpGet: {port: 20300, path: /live}", "{name: consul-dataplane, livenessProbe: {tcpSocket: {port: 20000}}}",
		},
		"Linkerd": {"tcpSocket: {port: web}", "", "tcpSocket: {port: web}", "{name: linkerd-proxy, livenessProbe: {httpGet: {path: /live, port: 4191}}}"},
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
