package probe_test

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/probesmith/probesmith/probe"
)

// serverTemplate is what an operator builds: the handlers, without the numbers.
func serverTemplate() *corev1.PodTemplateSpec {
	handler := corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromString("rpc")}}
	server := corev1.Container{
		Name:          "server",
		Ports:         []corev1.ContainerPort{{Name: "rpc", ContainerPort: 7233}},
		LivenessProbe: &corev1.Probe{ProbeHandler: handler},
	}
	return &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{server}}}
}

var serverDefaults = &probe.Defaults{
	Liveness: probe.Settings{PeriodSeconds: probe.Setting{Default: 15, Max: 300}},
}

func ExampleApplyToTemplate() {
	// This comes from the user's resource, and may be nil.
	overrides := &probe.OverrideSet{LivenessProbe: &probe.Override{Handler: probe.Handler{GRPC: &probe.GRPC{}}}}

	template, result := probe.ApplyToTemplate(serverTemplate(), probe.Change{
		Container: "server",
		Defaults:  serverDefaults,
		Overrides: overrides,
		Path:      field.NewPath("spec", "probes"),
	})

	liveness := template.Spec.Containers[0].LivenessProbe
	fmt.Println(liveness.TCPSocket == nil, liveness.GRPC.Port, liveness.PeriodSeconds)
	fmt.Println(result.Source("server", probe.Liveness, probe.FieldPeriod).Layer, result.Condition("ProbesApplied", 1).Status)
	// Output:
	// true 7233 15
	// owner-default True
}

func ExampleResult_Errors() {
	overrides := &probe.TimingSet{
		LivenessProbe: &probe.Timing{PeriodSeconds: ptr.To[int32](0)},
		StartupProbe:  &probe.Timing{FailureThreshold: ptr.To[int32](30)},
	}

	template, result := probe.ApplyToTemplate(serverTemplate(), probe.Change{
		Container: "server",
		Defaults:  serverDefaults,
		Overrides: overrides,
		Path:      field.NewPath("spec", "probes"),
	})

	fmt.Println(template.Spec.Containers[0].LivenessProbe.PeriodSeconds)
	for _, err := range result.Errors() {
		fmt.Println(err)
	}
	// Output:
	// 15
	// spec.probes.livenessProbe.periodSeconds: Invalid value: periodSeconds is 0, and must be at least 1; the default applies
	// spec.probes.startupProbe: Invalid value: there is no startup probe to change; only a handler with its port or command can add one
}

func ExampleApplyToProbe() {
	base := serverTemplate().Spec.Containers[0].LivenessProbe

	liveness, _ := probe.ApplyToProbe(probe.Liveness, base, serverDefaults, &probe.Timing{TimeoutSeconds: ptr.To[int32](5)}, nil)

	fmt.Println(liveness.PeriodSeconds, liveness.TimeoutSeconds)
	// Output: 15 5
}

func ExampleMergePodTemplate() {
	patch := `{"spec": {"containers": [{"name": "server", "image": "server:2", "livenessProbe": {"grpc": {"port": 9000}}}]}}`

	template, err := probe.MergePodTemplate(serverTemplate(), []byte(patch))

	server := template.Spec.Containers[0]
	fmt.Println(server.Image, server.LivenessProbe.TCPSocket == nil, server.LivenessProbe.GRPC.Port, err)
	// Output: server:2 true 9000 <nil>
}

func ExampleMergePodTemplate_nestedWrongly() {
	_, err := probe.MergePodTemplate(serverTemplate(), []byte(`containers: [{name: server, livenessProbe: {periodSeconds: 5}}]`))

	fmt.Println(err)
	// Output: containers: Forbidden: unknown field here; the nearest field of that name is spec.containers
}

func ExampleOverride() {
	base := serverTemplate().Spec.Containers[0].LivenessProbe
	override := &probe.Override{
		Timing:   probe.Timing{TimeoutSeconds: ptr.To[int32](5)},
		Handler:  probe.Handler{HTTPGet: &probe.HTTPGet{Path: ptr.To("/healthz")}},
		Strategy: probe.Replace,
	}

	liveness, _ := probe.ApplyToProbe(probe.Liveness, base, serverDefaults, override, nil)

	fmt.Println(liveness.HTTPGet.Path, liveness.HTTPGet.Port.String(), liveness.TimeoutSeconds, liveness.PeriodSeconds)
	// Output: /healthz rpc 5 15
}
