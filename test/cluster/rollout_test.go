//go:build e2e

package cluster

import (
	"strings"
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
	s.await("probepolicy/grpc", counts+" {.status.conditions[*].status}", "^1 0 1 0 True True$")
	plan := s.probesmith("rollout", "--all", "--dry-run")
	testkit.Contains(t, plan, "Deployment/"+s.name+"/web: 1 stale pod", "container app, liveness: tcpSocket -> grpc, timeoutSeconds 1 -> 5", "evict one pod at a time")
	testkit.Equal(t, "with nobody to ask", 2, testkit.Try(t, "", "probesmith", "rollout", "-n", s.name, "--all").Code)
	testkit.Equal(t, "after a no", 1, testkit.Try(t, "n\n", "probesmith", "rollout", "-n", s.name, "--all").Code)
	testkit.Equal(t, "another policy's plan", "", s.probesmith("rollout", "other", "--dry-run"))
	testkit.Equal(t, "the plan that is carried out", plan, testkit.Run(t, "y\n", "probesmith", "rollout", "-n", s.name, "grpc"))
	s.await("probepolicy/grpc", counts, "^1 1 0 0$")
	version := s.get("probepolicy/grpc", "{.metadata.resourceVersion}")

	// By now the old probe would have killed it several times.
	testkit.Eventually(t, "ten probes that pass", func() (string, bool) {
		metrics := s.kubectl("get", "--raw", "/api/v1/nodes/lab-node/proxy/metrics/probes")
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
	testkit.Contains(t, s.probesmith("explain", "--live"), "ProbePolicy/grpc, was tcpSocket", "ProbePolicy/grpc, was 1")
	testkit.Equal(t, "drift", "", s.probesmith("drift", "--live"))

	s.kubectl("delete", "probepolicy/grpc")
	s.probesmith("rollout", "grpc", "--yes")
	s.await("pods", "{..livenessProbe}{..annotations}", `^{"failureThreshold":2,"periodSeconds":1,"successThreshold":1,"tcpSocket":{"port":6933},"timeoutSeconds":1}$`)
}

func TestRolloutGoesByOwner(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.kubectl("create", "configmap", "operator")
	owned := "ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: operator, controller: true, uid: " + s.get("configmap/operator", "{.metadata.uid}") + "}]"
	s.apply(
		workload("StatefulSet", "plain", "", "replicas: 2", httpProbe), workload("StatefulSet", "owned", owned, "", httpProbe), workload("DaemonSet", "agent", "", "", httpProbe),
		pod("name: bare", httpProbe), pod("name: direct, "+owned, httpProbe),
		"{apiVersion: batch/v1, kind: Job, metadata: {name: job}, spec: {template: {spec: {restartPolicy: Never, "+podSpec(httpProbe)[1:]+"}}}")
	s.await("pods", "{..ready}", "^(true ?){7}$")
	s.apply(policy("slow", "livenessProbe: {timeoutSeconds: 5}"))

	out := testkit.Try(t, "", "probesmith", "rollout", "-n", s.name, "--all", "--yes")
	testkit.Contains(t, out.Stdout, "nothing would make the pod again", "a Job's pod would lose its work", "no profile says how ConfigMap restarts", "it may have a primary")
	testkit.Contains(t, out.Stderr, "evicting plain-1 (1 of 2)", "evicting plain-0 (2 of 2)", "Replaced 3 pods, and left 4 alone.")
	s.probesmith("rollout", "sts/owned", "--yes")
	s.await("probepolicy/slow", counts, "^7 4 3 0$")
}

func TestRolloutStops(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.apply(workload("Deployment", "web", "", "replicas: 2", "readinessProbe: {httpGet: {port: http}, periodSeconds: 1}"))
	s.kubectl("create", "poddisruptionbudget", "all", "--selector=app=web", "--min-available=2")
	s.await("pods", "{..ready}", "^true true$")
	s.apply(policy("wrong", "readinessProbe: {httpGet: {path: /nowhere}}"))
	stops := func(reason, after string) {
		out := testkit.Try(t, "", "probesmith", "rollout", "-n", s.name, "--all", "--yes", "--timeout", "5s")
		testkit.Equal(t, "exit code", 1, out.Code)
		testkit.Contains(t, out.Stderr, "stopped at Deployment/", reason)
		s.await("probepolicy/wrong", counts, after)
	}
	stops("a disruption budget does not let", "^2 0 2 0$")
	s.kubectl("delete", "poddisruptionbudget/all")
	stops("is not ready", "^2 1 1 0$")
}
