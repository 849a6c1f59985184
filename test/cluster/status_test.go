//go:build e2e

package cluster

import (
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

func TestAShorterStartIsReportedAndAGapIsNot(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.apply(workload("StatefulSet", "db", "", "", httpProbe))
	s.awaitReady("db", 1)
	s.apply(policy("quick", "livenessProbe: {periodSeconds: 5}"))
	const warning = "container app: the time that the container has to start falls from 20 s to 10 s"
	s.await("probepolicy/quick", "{.status.warnings}", warning)
	testkit.Contains(t, s.rollout(0, "sts/db", "--soak=0"), "warning: "+warning)

	s.kubectl("scale", "sts/db", "--replicas=0")
	s.await("pods", "{.items}", `^\[\]$`)
	s.await("probepolicy/quick", counts, "^0 0 0 0$")
	s.kubectl("scale", "sts/db", "--replicas=1")
	s.await("probepolicy/quick", counts, "^1 1 0 0$")
	events := s.kubectl("get", "events", "--field-selector=involvedObject.name=quick", "-o", "jsonpath={..reason}")
	testkit.Equal(t, "events", "ShorterStart", events)
}

func TestAResourcesKindSelectsItsPods(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.apply(`
apiVersion: redis.redis.opstreelabs.in/v1beta2
kind: Redis
metadata: {name: app, labels: {app.kubernetes.io/managed-by: Helm}}
spec: {}
`)
	s.apply(
		workload("StatefulSet", "app", s.ownedBy("redis/app"), "", quickProbe+", "+httpProbe),
		workload("StatefulSet", "other", "", "", quickProbe),
	)
	s.await("pods", "{..ready}", "^true true$")
	const byKind = "testdata/faults/by-cr.yaml"
	testkit.Contains(t, s.probesmith("explain", "--live", "-p", byKind, "-o", "json", "redis/app"), `"name":"all-redis"`)

	s.kubectl("apply", "-f", byKind)
	t.Cleanup(func() { s.kubectl("delete", "-f", byKind) })
	s.await("clusterprobepolicy/all-redis", counts, "^1 0 1 0$")
	s.rollout(0, "redis/app", "--soak=0")
	testkit.Equal(t, "timeouts", "5 1", s.get("pods", "{..readinessProbe.timeoutSeconds}"))

	// The command leaves out what the policy sets, also beside a preview of another.
	other := testkit.Write(t, t.TempDir()+"/p.yaml", policy("other", "livenessProbe: {periodSeconds: 7}"))
	for flags, want := range map[string]string{
		"":            `"readinessProbe":{"periodSeconds":10,"failureThreshold":3}`,
		"-p " + other: `{"spec":{"livenessProbe":{"periodSeconds":7}}}`,
		"--set readiness.timeoutSeconds=2 -c app": "That has no effect on timeoutSeconds",
	} {
		explained := s.probesmith("explain", append(strings.Fields(flags), "--live", "-o", "json", "redis/app")...)
		rows := testkit.Decode[testkit.Explanation](t, explained).Probes
		setAt := rows[len(rows)-1].SetAt
		testkit.Contains(t, setAt.Command+setAt.Note, want, "Helm owns that resource")
		testkit.Equal(t, flags+": a command", !strings.HasPrefix(flags, "--set"), setAt.Command != "")
	}
}

func TestATenantMaySeeItsOwnNamespacesLabelsOrIsRefused(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.kubectl("label", "namespace", s.name, "tenant=one")
	s.apply(workload("Deployment", "web", "", "", quickProbe))
	s.awaitReady("web", 1)
	tenants := clusterWide(policy("tenants", "readinessProbe: {timeoutSeconds: 5}"))
	s.apply(withTarget(tenants, "namespaceSelector: {matchLabels: {tenant: one}}"))
	s.deleteAtEnd("clusterprobepolicy/tenants")
	testkit.Contains(t, s.rollout(2, "--all", s.tenant("namespaces")), "you may not read the labels of namespace "+s.name)
	testkit.Contains(t, s.rollout(0, "--all", "--dry-run", s.tenant()), "1 stale pod")
}
