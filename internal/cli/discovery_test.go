package cli_test

import (
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

func realCRD(t *testing.T, name string) string {
	return testkit.Corpus(t, "data", "operators", name+".crd.yaml")
}

// discoveredPaths returns those that explain finds in a CRD, in all its versions.
func discoveredPaths(t *testing.T, file string) (paths []string) {
	type explanation struct {
		CRDs []struct{ Paths map[string][]string }
	}
	out := run(t, "", "explain", "--no-profiles", "-o", "json", file)
	for _, ofVersion := range testkit.Decode[explanation](t, out.Stdout).CRDs[0].Paths {
		paths = append(paths, ofVersion...)
	}
	return paths
}

func TestDiscoveryFindsThePathsInRealCRDs(t *testing.T) {
	const calicoNode = "spec.calicoNodeDaemonSet.spec.template.spec.containers[]."
	var (
		cnpg         = []string{"spec.probes.liveness", "spec.probes.readiness", "spec.probes.startup"}
		redis        = []string{"spec.livenessProbe", "spec.readinessProbe"}
		redisCluster = []string{
			"spec.redisFollower.livenessProbe", "spec.redisFollower.readinessProbe",
			"spec.redisLeader.livenessProbe", "spec.redisLeader.readinessProbe",
		}
		strimzi = []string{"spec.entityOperator.topicOperator.startupProbe", "spec.kafka.livenessProbe"}
		otel    = []string{"spec.livenessProbe", "spec.startupProbe", "spec.additionalContainers[].livenessProbe"}
	)
	for name, want := range map[string]struct {
		count int
		some  []string
	}{
		"cnpg-v1.25.1-clusters":             {3, cnpg},
		"cnpg-v1.30.0-clusters":             {3, cnpg},
		"redis-f1c547e-redis":               {2, redis},
		"redis-8f925f17-redis":              {2, redis},
		"redis-f1c547e-redisclusters":       {4, redisCluster},
		"redis-8f925f17-redisclusters":      {4, redisCluster},
		"redis-v0.26.0-redisclusters":       {4, redisCluster},
		"tigera-v1.43.0-installations":      {12, []string{calicoNode + "livenessProbe"}},
		"tigera-40788b9-installations":      {13, []string{calicoNode + "startupProbe"}},
		"strimzi-kafka":                     {11, strimzi},
		"otel-collectors":                   {16, otel},
		"temporal-v0.18.0-temporalclusters": {},
		"temporal-v0.22.0-temporalclusters": {},
	} {
		paths := discoveredPaths(t, realCRD(t, name))
		all := strings.Join(paths, " ")
		testkit.Contains(t, all, want.some...)
		if len(paths) != want.count || strings.Contains(all, "status") {
			t.Errorf("%s: %d paths: %s", name, len(paths), all)
		}
		if want.count == 0 {
			testkit.Contains(t, run(t, "", "explain", "--no-profiles", realCRD(t, name)).Stdout, "It has no probe fields")
		}
	}
}

func TestARealCRDWithAMergeConflictIsAnError(t *testing.T) {
	out := run(t, "", "explain", "--no-profiles", realCRD(t, "redis-v0.10.0-redisclusters"))
	testkit.Contains(t, out.Stderr, ".crd.yaml:3428:1: error: unresolved merge conflict")
	testkit.Equal(t, "the exit code", 2, out.Code)
}

func TestARealCRDShowsTheRelease(t *testing.T) {
	for crd, tt := range map[string]struct{ resource, release string }{
		"cnpg-v1.25.1-clusters":        {"postgresql.cnpg.io/v1, kind: Cluster", "v1.25.1 to"},
		"cnpg-v1.30.0-clusters":        {"postgresql.cnpg.io/v1, kind: Cluster", "v1.26.0 and later"},
		"redis-f1c547e-redis":          {"redis.redis.opstreelabs.in/v1beta1, kind: Redis", "up to v0.11"},
		"redis-8f925f17-redisclusters": {"redis.redis.opstreelabs.in/v1beta1, kind: RedisCluster", "v0.12.0 to"},
		"redis-v0.26.0-redisclusters":  {"redis.redis.opstreelabs.in/v1beta2, kind: RedisCluster", "v0.18.0 and later"},
		"tigera-v1.43.0-installations": {"operator.tigera.io/v1, kind: Installation", "operator v1.43.0"},
		"tigera-40788b9-installations": {"operator.tigera.io/v1, kind: Installation", "after v1.43.0"},
	} {
		resource := "{apiVersion: " + tt.resource + ", metadata: {name: a}}"
		out := run(t, resource, "explain", "-o", "json", "-", realCRD(t, crd))
		testkit.Contains(t, out.Stdout, tt.release)
	}
}
