package engine_test

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/probesmith/probesmith/probe/engine"
)

func ExampleResolve() {
	server := &corev1.Container{
		Name:          "server",
		LivenessProbe: &corev1.Probe{ProbeHandler: corev1.ProbeHandler{GRPC: &corev1.GRPCAction{Port: 7233}}},
	}
	addStartup := &engine.Step{
		Kind: engine.Startup,
		Rule: engine.Rule{From: "livenessProbe", BudgetSeconds: ptr.To[int32](300)},
	}

	resolution := engine.Resolve(engine.Kubernetes(), engine.NewContainer(server, engine.RoleApp), addStartup)

	schedule, _ := resolution.After[engine.Startup].Schedule()
	fmt.Println(schedule.Failures, schedule.SafeStart(), schedule.Kill(engine.Failing))
	// Output: 31 300 {300 310}
}
