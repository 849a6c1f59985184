//go:build e2e

package cluster

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

func TestCase1ReplaceHandlerInACluster(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.apply(workload("Deployment", "web", "", "", "livenessProbe: {tcpSocket: {port: 6933}, periodSeconds: 1, failureThreshold: 2}"))
	s.await("pods", "{..restartCount}", "[1-9]")
	template := s.get("deployment/web", "{.metadata.generation} {.spec}")

	s.apply(policy("grpc", "livenessProbe: {grpc: {port: 7233}, timeoutSeconds: 5}"))
	s.await("probepolicy/grpc", counts+" {.status.conditions[*].status}", "^1 0 1 0 True True True$")
	plan := s.probesmith("rollout", "--all", "--dry-run")
	testkit.Contains(t, s.probesmith("explain", "--live", "-o", "json"), "a new pod will differ because of ProbePolicy/grpc")
	drift := testkit.Try(t, "", "probesmith", "drift", "--live", "-n", s.name)
	testkit.Contains(t, drift.Stdout, "timeoutSeconds will be 5 in a new pod", "policy-pending")
	testkit.Contains(t, plan,
		"Deployment/"+s.name+"/web: 1 stale pod",
		"container app, liveness: tcpSocket -> grpc, timeoutSeconds 1 -> 5")
	testkit.Equal(t, "with nobody to ask", 2, testkit.Try(t, "", "probesmith", "rollout", "-n", s.name, "--all").Code)
	testkit.Equal(t, "after a no", 1, testkit.Try(t, "n\n", "probesmith", "rollout", "-n", s.name, "--all").Code)
	testkit.Equal(t, "another policy's plan", "", s.probesmith("rollout", "other", "--dry-run"))
	testkit.Run(t, "y\n", "probesmith", "rollout", "-n", s.name, "grpc")
	s.await("probepolicy/grpc", counts, "^1 1 0 0$")
	s.await("pods", "{..restartCount}", "^0$")
	version := s.get("probepolicy/grpc", "{.metadata.resourceVersion}")

	// By now the old probe would have killed it several times.
	testkit.Eventually(t, "ten probes that pass", func() (string, bool) {
		metrics := s.kubectl("get", "--raw", "/api/v1/nodes/"+node.Name+"/proxy/metrics/probes")
		for line := range strings.Lines(metrics) {
			if strings.HasPrefix(line, "prober_probe_total") && strings.Contains(line, s.name) && strings.Contains(line, "successful") {
				return line, len(strings.Fields(line)[1]) > 1
			}
		}
		return metrics, false
	})
	testkit.Equal(t, "restarts", "0", s.get("pods", "{..restartCount}"))
	testkit.Equal(t, "the Deployment", template, s.get("deployment/web", "{.metadata.generation} {.spec}"))
	testkit.Equal(t, "the policy's version, with nothing to report", version, s.get("probepolicy/grpc", "{.metadata.resourceVersion}"))
	testkit.Contains(t, s.probesmith("explain", "--live"),
		"ProbePolicy/grpc, was tcpSocket", "ProbePolicy/grpc, was 1", "(its template, not its pods)")
	testkit.Equal(t, "drift", "", s.probesmith("drift", "--live"))

	s.kubectl("delete", "probepolicy/grpc")
	testkit.Contains(t, s.rollout(1, "grpc"), "the new liveness handler of container app fails")
	s.rollout(0, "grpc", "--skip-first-look", "--soak=0")
	s.await("pods", "{..livenessProbe}{..annotations}",
		`^{"failureThreshold":2,"periodSeconds":1,"successThreshold":1,"tcpSocket":{"port":6933},"timeoutSeconds":1}$`)
}

func TestRolloutGoesByOwner(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.kubectl("create", "configmap", "operator")
	owned := s.ownedBy("configmap/operator")
	s.apply(
		workload("StatefulSet", "plain", "", "replicas: 2", httpProbe),
		workload("StatefulSet", "owned", owned, "", httpProbe),
		workload("DaemonSet", "agent", "", "", httpProbe),
		pod("name: bare", httpProbe),
		pod("name: direct, "+owned, httpProbe),
		"{apiVersion: batch/v1, kind: Job, metadata: {name: job}, spec: "+jobSpec(httpProbe)+"}",
	)
	s.await("pods", "{..ready}", "^(true ?){7}$")
	plain := s.awaitReady("plain", 2)
	s.apply(policy("slow", "livenessProbe: {timeoutSeconds: 5}"))

	testkit.Contains(t, s.rollout(1, "--all", "--soak=1s"),
		"the pod has no owner, so nothing would create it again",
		"a Job's pod would lose its work",
		"no profile says how ConfigMap restarts",
		"one of its pods may be a primary",
		"side effect: downtime",
		"probesmith rollout -n "+s.name+" daemonset/agent",
		"restart: plain-1, plain-0",
		"replaced 2 of 3 pods, and left 4 alone.")
	testkit.Equal(t, "ready pods", [2]int{1, 2}, plain.limits())
	s.rollout(0, "sts/owned", "ds/agent", "--soak=0")
	s.await("probepolicy/slow", counts, "^7 4 3 0$")
}

func TestATypoInAReadinessProbeTakesNoPodAndIsUndone(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.fault("web")
	ready := s.awaitReady("web", 3)
	pods := s.get("pods", identities)
	s.fault("bad-readiness")
	for range 3 {
		testkit.Contains(t, s.rollout(1, "oops", "--timeout=15s"), "the connection to port 8081 was refused")
		testkit.Contains(t, s.rollout(1, "oops", "--timeout=8s", "--skip-first-look"), "failed: after 8s, the new pod")
		s.awaitSame(pods)
	}
	testkit.Equal(t, "ready pods", [2]int{3, 3}, ready.limits())

	// Now something else replaces a pod.
	s.kubectl("delete", "pod", s.get("pods", "{.items[0].metadata.name}"))
	s.await("probepolicy/oops", condition("Healthy", "reason")+" {.status.unhealthy}", "^PodsUnready 1$")
	testkit.Contains(t, s.kubectl("get", "probepolicies"), "HEALTHY", "False")
	testkit.Contains(t, controllerMetrics(s),
		`probesmith_policy_unhealthy_pods{policy="oops",policy_namespace="`+s.name+`",reason="unready"} 1`)
	testkit.Contains(t, s.rollout(1, "oops", "--timeout=5s", "--skip-first-look"), "already has the new probes, and is not ready")
	s.kubectl("delete", "probepolicy/oops")
	s.rollout(0, "oops")
	testkit.Equal(t, "ready pods", [2]int{2, 3}, ready.limits())
	s.awaitReady("web", 3)
}

func controllerMetrics(s space) (text string) {
	controller := space{s.TB, "probesmith"}
	for name := range strings.FieldsSeq(controller.get("pods", "{.items[*].metadata.name}")) {
		text += controller.kubectl("get", "--raw", "/api/v1/namespaces/probesmith/pods/"+name+":8080/proxy/metrics")
	}
	return text
}

func TestATypoInALivenessProbeIsCaughtByTheSoak(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.fault("web")
	ready := s.awaitReady("web", 3)
	pods := s.get("pods", identities)
	s.fault("bad-liveness")
	testkit.Contains(t, s.rollout(1, "oops"), "the new liveness handler of container app fails")
	testkit.Contains(t, s.rollout(1, "oops", s.tenant("pods/portforward"), "-o", "json"),
		"the first look was skipped", `"outcome": "failed"`, "the new liveness probe has killed container app")
	s.awaitSame(pods)
	testkit.Equal(t, "ready pods", [2]int{3, 4}, ready.limits())

	s.kubectl("delete", "pod", s.get("pods", "{.items[0].metadata.name}"))
	s.await("probepolicy/oops", condition("Healthy", "reason"), "^PodsKilledByProbe$")
}

func TestASingleReplicaSurgesWithinItsBudget(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.fault("single")
	s.kubectl("create", "poddisruptionbudget", "one", "--selector=app=single", "--min-available=1")
	ready := s.awaitReady("single", 1)
	const desired = "{.metadata['generation','annotations']} {.spec}"
	before := s.get("deployment/single", desired)
	s.fault("single-policy")
	s.rollout(0, "single", s.tenant())
	s.await("pods", "{..livenessProbe.timeoutSeconds} {..ownerReferences[*].kind}", "^5 ReplicaSet$")
	testkit.Equal(t, "ready pods", [2]int{1, 2}, ready.limits())
	testkit.Equal(t, "the Deployment", before, s.get("deployment/single", desired))
}

func TestAnOutageIsEndedPastABudget(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.fault("drill")
	testkit.Eventually(t, "the pods to loop", func() (string, bool) {
		restarts := s.kubectl("get", "pods", "-l", "app in (slow,slowdb,ordered)", "-o", "jsonpath={..restartCount}")
		return restarts, regexp.MustCompile(`^([1-9] ?){7}$`).MatchString(restarts)
	})
	s.fault("drill-policy")
	testkit.Contains(t, s.rollout(1, "deployment/slow", s.tenant("delete")), "kubectl delete pod -n "+s.name+" slow-")

	// Whether the StatefulSets go without being named depends on whether their containers are down just then.
	out := testkit.Try(t, "", "probesmith", "rollout", "-n", s.name, "slow-start", "--yes")
	testkit.Contains(t, out.Stderr, "Deployment/"+s.name+"/slow: replaced")
	s.rollout(0, "sts/slowdb", "sts/ordered")
	s.await("probepolicy/slow-start", counts+" "+condition("Healthy", "status"), "^8 8 0 0 True$")
	s.awaitReady("ordered", 2)
}

func TestAPodThatMayBeRecoveringIsLeftUnlessNamed(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	const neverReady = "readinessProbe: {httpGet: {port: http, path: /nowhere}}"
	s.apply(workload("StatefulSet", "db", "", "replicas: 2, podManagementPolicy: Parallel", httpProbe+", "+neverReady))
	s.await("pods", "{..started}", "^true true$")
	pods := s.get("pods", identities)
	s.apply(policy("p", "livenessProbe: {timeoutSeconds: 5}"))
	testkit.Contains(t, s.rollout(1, "sts/db", "--timeout=2s"), "may be recovering data")
	s.apply(policy("p", "readinessProbe: {httpGet: {path: /}, periodSeconds: 1}"))
	testkit.Contains(t, s.rollout(1, "--all"), "probesmith rollout -n "+s.name+" statefulset/db")
	s.awaitSame(pods)
	testkit.Contains(t, s.rollout(0, "sts/db"), "restart: db-1, db-0")
}

func TestAHeldBackChangeNeedsTheWorkloadToBeNamed(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.apply(
		workload("StatefulSet", "manual", "", "replicas: 2, updateStrategy: {type: OnDelete}", quickProbe),
		workload("StatefulSet", "parted", "", "replicas: 2, updateStrategy: {rollingUpdate: {partition: 2}}", quickProbe),
		workload("DaemonSet", "agent", "", "updateStrategy: {type: OnDelete}", quickProbe),
		workload("Deployment", "paused", "", "", quickProbe))
	s.await("pods", "{..ready}", "^(true ?){6}$")
	s.kubectl("rollout", "pause", "deployment/paused")
	s.kubectl("set", "image", "sts,ds,deploy", "--all", "app="+appImage)
	s.await("sts", "{..observedGeneration}", "^2 2$")
	s.apply(policy("p", "readinessProbe: {timeoutSeconds: 5}"))

	out := s.rollout(1, "--all", "--soak=0")
	testkit.Contains(t, out, "parted: replaced", "paused: replaced", "blocked: manual-1, manual-0")
	testkit.Equal(t, "workloads with a held-back image", 2, strings.Count(out, "the image of container app, "+serverImage+" -> "+appImage))
	s.await("pods", "{..spec.containers[0].image}", "^("+serverImage+" ?){6}$")
	s.rollout(0, "sts/manual", "--soak=0")
	testkit.Equal(t, "the image", appImage, s.get("pod/manual-0", "{.spec.containers[0].image}"))
}

func TestABlockedWorkloadHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.apply(
		workload("StatefulSet", "a", "", "replicas: 2", quickProbe),
		workload("Deployment", "b", "", "replicas: 2, strategy: {rollingUpdate: {maxUnavailable: 1}}", quickProbe),
	)
	s.kubectl("create", "poddisruptionbudget", "all", "--selector=app=a", "--min-available=2")
	s.await("pods", "{..ready}", "^(true ?){4}$")
	s.kubectl("create", "quota", "full", "--hard=pods=4")
	s.await("pdb/all", "{.status.expectedPods}", "^2$")
	s.await("quota/full", "{.status.used.pods}", "^4$")
	ready := s.awaitReady("b", 2)
	s.apply(policy("p", "readinessProbe: {timeoutSeconds: 5}"))
	testkit.Contains(t, s.rollout(1, "--all", "--soak=0"),
		"the disruption budget all never allows a ready pod to be evicted", "there is no room", "/b: replaced")
	testkit.Equal(t, "ready pods", [2]int{1, 2}, ready.limits())
}

func TestAnInterruptLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.apply("{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: canary}, spec: {strategy: {canary: {maxUnavailable: 0}}}}")
	canary := workload("ReplicaSet", "canary", s.ownedBy("rollout/canary"), "", quickProbe)
	const surges = "minReadySeconds: 20, updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}"
	s.apply(
		strings.ReplaceAll(canary, "app: canary", "app: canary, rollouts-pod-template-hash: a"),
		workload("Deployment", "web", "", "", quickProbe),
		workload("DaemonSet", "agent", "", surges, quickProbe),
	)
	ready := map[string]*readyCount{}
	for _, app := range []string{"canary", "web", "agent"} {
		ready[app] = s.awaitReady(app, 1)
	}
	pods := s.get("pods", identities)
	s.apply(policy("p", "readinessProbe: {timeoutSeconds: 5}"))
	stop := func(object string, with os.Signal) {
		command := exec.CommandContext(t.Context(), "probesmith", "rollout", "-n", s.name, object, "--yes", "--soak=1h")
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		s.await("pods", "{..ready}", "^(true ?){4}$")
		_ = command.Process.Signal(with)
		_ = command.Wait()
	}
	for object, signal := range map[string]os.Signal{
		"rollout/canary": os.Interrupt,
		"deploy/web":     syscall.SIGHUP,
		"ds/agent":       syscall.SIGTERM,
	} {
		stop(object, signal)
		s.awaitSame(pods)
	}

	stop("deploy/web", os.Kill)
	testkit.Contains(t, s.rollout(0, "--all", "--soak=1s"), "an earlier run of rollout has set")
	s.await("pods", "{..timeoutSeconds} {..ownerReferences[*].kind}", "^5 5 5 DaemonSet ReplicaSet ReplicaSet$")
	for app, count := range ready {
		testkit.Equal(t, app, [2]int{1, 2}, count.limits())
	}
}
