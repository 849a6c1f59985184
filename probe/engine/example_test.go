package engine_test

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/probesmith/probesmith/probe/engine"
)

// serverTemplate is what an operator builds: the handlers, without the numbers.
func serverTemplate() *corev1.PodTemplateSpec {
	return &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{
		Name:          "server",
		Ports:         []corev1.ContainerPort{{Name: "rpc", ContainerPort: 7233}},
		LivenessProbe: &corev1.Probe{ProbeHandler: corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromString("rpc")}}},
	}}}}
}

var serverDefaults = &engine.Defaults{
	Liveness: engine.Settings{PeriodSeconds: engine.Setting{Default: 15, Max: 300}},
}

func ExampleApplyToTemplate() {
	// This comes from the user's resource, and may be nil.
	overrides := &engine.OverrideSet{LivenessProbe: &engine.Override{Handler: engine.Handler{GRPC: &engine.GRPC{}}}}

	template, result := engine.ApplyToTemplate(serverTemplate(), engine.Change{
		Container: "server", Defaults: serverDefaults, Overrides: overrides, Path: field.NewPath("spec", "probes"),
	})

	liveness := template.Spec.Containers[0].LivenessProbe
	fmt.Println(liveness.TCPSocket == nil, liveness.GRPC.Port, liveness.PeriodSeconds)
	fmt.Println(result.Source("server", engine.Liveness, engine.FieldPeriod).Layer, result.Condition("ProbesApplied", 1).Status)
	// Output:
	// true 7233 15
	// owner-default True
}

func ExampleResult_Errors() {
	overrides := &engine.TimingSet{
		LivenessProbe: &engine.Timing{PeriodSeconds: new(int32(0))},
		StartupProbe:  &engine.Timing{FailureThreshold: new(int32(30))},
	}

	template, result := engine.ApplyToTemplate(serverTemplate(), engine.Change{
		Container: "server", Defaults: serverDefaults, Overrides: overrides, Path: field.NewPath("spec", "probes"),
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

	liveness, _ := engine.ApplyToProbe(engine.Liveness, base, serverDefaults, &engine.Timing{TimeoutSeconds: new(int32(5))}, nil)

	fmt.Println(liveness.PeriodSeconds, liveness.TimeoutSeconds)
	// Output: 15 5
}

func ExampleMergePodTemplate() {
	patch := `{"spec": {"containers": [{"name": "server", "image": "server:2", "livenessProbe": {"grpc": {"port": 9000}}}]}}`

	template, err := engine.MergePodTemplate(serverTemplate(), []byte(patch))

	server := template.Spec.Containers[0]
	fmt.Println(server.Image, server.LivenessProbe.TCPSocket == nil, server.LivenessProbe.GRPC.Port, err)
	// Output: server:2 true 9000 <nil>
}

func ExampleResolve() {
	container := engine.NewContainer(&serverTemplate().Spec.Containers[0], engine.RoleApp)
	addStartup := &engine.Step{Kind: engine.Startup, Rule: engine.Rule{From: "livenessProbe", BudgetSeconds: new(int32(300))}}

	resolution := engine.Resolve(engine.Kubernetes(), container, addStartup)

	schedule, _ := resolution.After[engine.Startup].Schedule()
	fmt.Println(schedule.Failures, schedule.SafeStart(), schedule.Kill(engine.Failing))
	// Output: 31 300 {300 310}
}
