package knative

import (
	"fmt"
	"math/rand/v2"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	servingv1 "knative.dev/serving/pkg/apis/serving/v1"
)

// generator makes services of which about half are valid.
type generator struct{ *rand.Rand }

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g generator) service(index int) *servingv1.Service {
	web := g.container("web", 2)
	if g.oneIn(2) {
		web.Ports = []corev1.ContainerPort{{Name: pick(g, "", "http1", "h2c"), ContainerPort: pick[int32](g, 8080, 3000)}}
	}
	service := &servingv1.Service{
		TypeMeta:   metav1.TypeMeta{APIVersion: "serving.knative.dev/v1", Kind: "Service"},
		ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("case-", index)},
	}
	spec := &service.Spec.Template.Spec
	spec.Containers = []corev1.Container{web}
	if web.Ports != nil && g.oneIn(3) {
		spec.Containers = append(spec.Containers, g.container("proxy", 4))
	}
	if g.oneIn(10) {
		spec.InitContainers = []corev1.Container{g.container("setup", 6)}
	}
	return service
}

// container has each probe with a chance of one in rarity.
func (g generator) container(name string, rarity int) corev1.Container {
	probe := func() *corev1.Probe {
		if !g.oneIn(rarity) {
			return nil
		}
		return g.probe()
	}
	return corev1.Container{Name: name, Image: name, LivenessProbe: probe(), ReadinessProbe: probe(), StartupProbe: probe()}
}

func (g generator) probe() *corev1.Probe {
	probe := &corev1.Probe{
		InitialDelaySeconds: pick[int32](g, 0, 0, 0, 5, 5, 20),
		PeriodSeconds:       pick[int32](g, 0, 0, 3, 15),
		TimeoutSeconds:      pick[int32](g, 0, 0, 2),
		FailureThreshold:    pick[int32](g, 0, 0, 0, 6),
	}
	if g.oneIn(12) {
		probe.SuccessThreshold = pick[int32](g, 1, 2)
	}
	if g.oneIn(30) {
		*pick(g, &probe.InitialDelaySeconds, &probe.PeriodSeconds, &probe.TimeoutSeconds, &probe.FailureThreshold) = -1
	}
	for range pick(g, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2) {
		g.addHandler(probe)
	}
	return probe
}

func (g generator) addHandler(probe *corev1.Probe) {
	port := intstr.FromInt32(pick[int32](g, 0, 8080, 3000, 9000))
	if g.oneIn(6) {
		port = intstr.FromString(pick(g, "http", "http1", "admin"))
	}
	switch g.IntN(6) {
	case 0:
		probe.Exec = &corev1.ExecAction{Command: []string{"check"}}
	case 1:
		probe.GRPC = &corev1.GRPCAction{Port: port.IntVal}
	case 2:
		probe.TCPSocket = &corev1.TCPSocketAction{Port: port}
	default:
		probe.HTTPGet = &corev1.HTTPGetAction{Path: "/healthz", Port: port}
	}
}
