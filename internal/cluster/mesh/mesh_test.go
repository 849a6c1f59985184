package mesh_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/probesmith/probesmith/internal/cluster/mesh"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

const (
	consulKey    = "consul.hashicorp.com/original-pod"
	consulRecord = `{"metadata":{"name":"p"},
		"spec":{"containers":[{"name":"app","image":"app","livenessProbe":{"httpGet":{"port":20301}}}]}}`
)

func TestOnlyAMeshsOwnRewriteCounts(t *testing.T) {
	kuma := map[string]string{"kuma.io/application-probe-proxy-port": "9001"}
	consul := func(record string) map[string]string { return map[string]string{consulKey: record} }
	for name, tt := range map[string]struct {
		annotations map[string]string
		proxy, path string
		port        int32
		// restored is the port that the probe had. It is empty if it was not rewritten, and "unknown" if nothing records it.
		restored string
	}{
		"Kuma":                            {kuma, "kuma-sidecar", "/80/live", 9001, "80"},
		"Kuma's annotation with no proxy": {kuma, "other", "/80/live", 9001, ""},
		"another port":                    {kuma, "kuma-sidecar", "/80/live", 80, ""},
		"Consul":                          {consul(consulRecord), "consul-dataplane", "/", 20300, "20301"},
		"Consul, shortened":               {consul(mesh.Shorten(consulKey, consulRecord)), "consul-dataplane", "/", 20300, "20301"},
		"an own port in Consul's range":   {consul(consulRecord), "consul-dataplane", "/", 20301, ""},
		"a damaged record":                {consul("{"), "consul-dataplane", "/", 20300, "unknown"},
		"Istio with no record":            {nil, "istio-proxy", "/app-health/app/livez", 15020, "unknown"},
	} {
		get := &corev1.HTTPGetAction{Path: tt.path, Port: intstr.FromInt32(tt.port)}
		liveness := &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: get}}
		app := engine.NewContainer(&corev1.Container{Name: "app", LivenessProbe: liveness}, engine.RoleApp)
		pod := mesh.Pod{Containers: []*engine.Container{app, {Name: tt.proxy}}, Annotations: tt.annotations}
		got := ""
		if actions := pod.Restore(app).Probes[engine.Liveness].Actions; actions == nil {
			got = "unknown"
		} else if pod.Rewrote(app, engine.Liveness) {
			got = actions[0].Port.String()
		}
		testkit.Equal(t, name, tt.restored, got)
	}
}

func TestIstiosRecordGivesTheHandlerBack(t *testing.T) {
	spec := testkit.DecodeYAML[corev1.PodSpec](t, `
containers:
  - name: app
    livenessProbe: {httpGet: {path: /app-health/app/livez, port: 15020}, periodSeconds: 7}
  - name: istio-proxy
    env: [{name: ISTIO_KUBE_APP_PROBERS, value: '{"/app-health/app/livez": {"grpc": {"port": 7233}}}'}]
`)
	app := engine.NewContainer(&spec.Containers[0], engine.RoleApp)
	pod := mesh.Pod{Containers: []*engine.Container{app, engine.NewContainer(&spec.Containers[1], engine.RoleApp)}}
	restored := engine.Resolve(nil, pod.Restore(app)).Before[engine.Liveness].Effective()
	testkit.Equal(t, "the port", 7233, restored.GRPC.Port)
	testkit.Equal(t, "the period", 7, restored.PeriodSeconds)
}
