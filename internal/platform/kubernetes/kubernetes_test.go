package kubernetes_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/internal/platform/kubernetes"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

func TestKubernetesHasTheKubeletsTimingAndEveryGeneralRule(t *testing.T) {
	p := kubernetes.Platform{}
	testkit.Equal(t, "the default period", 10, p.Table().Defaults.Setting(engine.Liveness, engine.FieldPeriod).Default)
	testkit.Equal(t, "the least grace", 2, p.Timing().Kill.LeastGraceSeconds)
	testkit.Equal(t, "the time to start with no startup probe", 0, p.Timing().ImplicitStartSeconds)
	testkit.Equal(t, "a general rule holds", true, p.Holds("exec-timeout"))
	testkit.Equal(t, "rules of its own", 0, len(p.Rules()))
}

func TestTheSkeletonHasADeploymentOrAJobForEachApp(t *testing.T) {
	server := platform.Container{Container: engine.Container{Name: "server"}, Image: "shop"}
	server.Probes[engine.Readiness] = &engine.Written{
		Actions: []engine.Action{{Type: engine.HandlerTCPSocket, Port: new(intstr.FromInt32(8080))}},
	}
	proxy := platform.Container{Container: engine.Container{Name: "proxy", Role: engine.RoleSidecar}, Image: "envoy"}

	got := kubernetes.Platform{}.Targets()[0].Skeleton([]platform.App{
		{Name: "Shop", Containers: []platform.Container{server}},
		{Name: "shop", RunsToEnd: true, Containers: []platform.Container{proxy}},
	})
	testkit.Equal(t, "the skeleton", `apiVersion: apps/v1
kind: Deployment
metadata:
  name: "shop"
spec:
  selector:
    matchLabels: {app: "shop"}
  template:
    metadata:
      labels: {app: "shop"}
    spec:
      containers:
        - name: server
          image: shop
          readinessProbe:
            tcpSocket:
              port: 8080
---
apiVersion: batch/v1
kind: Job
metadata:
  name: "shop-2"
spec:
  template:
    spec:
      restartPolicy: Never
      initContainers:
        - name: proxy
          image: envoy
          restartPolicy: Always
`, got)
}
