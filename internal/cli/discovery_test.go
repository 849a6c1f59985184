package cli_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/testkit"
)

func TestDiscoveryFindsThePathsInRealCRDs(t *testing.T) {
	const (
		cnpg    = "spec.probes.liveness spec.probes.readiness spec.probes.startup"
		redis   = "spec.livenessProbe spec.readinessProbe"
		cluster = "spec.redisFollower.livenessProbe spec.redisFollower.readinessProbe spec.redisLeader.livenessProbe spec.redisLeader.readinessProbe"
		node    = "spec.calicoNodeDaemonSet.spec.template.spec.containers[]."
	)
	for name, want := range map[string]struct {
		count int
		among string
	}{
		"cnpg-v1.25.1-clusters": {3, cnpg}, "cnpg-v1.30.0-clusters": {3, cnpg},
		"redis-f1c547e-redis": {2, redis}, "redis-8f925f17-redis": {2, redis},
		"redis-f1c547e-redisclusters": {4, cluster}, "redis-8f925f17-redisclusters": {4, cluster}, "redis-v0.26.0-redisclusters": {4, cluster},
		"tigera-v1.43.0-installations": {12, node + "livenessProbe"}, "tigera-40788b9-installations": {13, node + "startupProbe"},
		"strimzi-kafka":                     {11, "spec.entityOperator.topicOperator.startupProbe spec.kafka.livenessProbe"},
		"otel-collectors":                   {16, "spec.livenessProbe spec.startupProbe spec.additionalContainers[].livenessProbe"},
		"temporal-v0.18.0-temporalclusters": {}, "temporal-v0.22.0-temporalclusters": {},
	} {
		file := testkit.Corpus(t, "data", "operators", name+".crd.yaml")
		var paths []string
		for _, found := range testkit.Decode[struct {
			CRDs []struct{ Paths map[string][]string }
		}](t, run(t, "", "explain", "--no-profiles", "-o", "json", file).Stdout).CRDs[0].Paths {
			paths = append(paths, found...)
		}
		all := strings.Join(paths, " ")
		if testkit.Contains(t, all, strings.Fields(want.among)...); len(paths) != want.count || strings.Contains(all, "status") {
			t.Errorf("%s: %d paths: %s", name, len(paths), all)
		}
		if want.count == 0 {
			testkit.Contains(t, run(t, "", "explain", "--no-profiles", file).Stdout, "It has no probe fields")
		}
	}
	broken := run(t, "", "explain", "--no-profiles", testkit.Corpus(t, "data", "operators", "redis-v0.10.0-redisclusters.crd.yaml"))
	if testkit.Contains(t, broken.Stderr, ".crd.yaml:3428:1: error: unresolved merge conflict"); broken.Code != 2 {
		t.Errorf("exit code %d", broken.Code)
	}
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
		out := run(t, "{apiVersion: "+tt.resource+", metadata: {name: a}}", "explain", "-o", "json", "-", testkit.Corpus(t, "data", "operators", crd+".crd.yaml"))
		testkit.Contains(t, out.Stdout, tt.release)
	}
}

func TestEveryBuiltInProfilePredictsValidProbes(t *testing.T) {
	catalog, _ := operator.NewCatalog(true, nil)
	if len(catalog.Groups()) != 7 {
		t.Errorf("the groups are %v", catalog.Groups())
	}
	const everything = `{ui: {enabled: true}, admintools: {enabled: true}, services: {internalFrontend: {enabled: true}}, cruiseControl: {}, kafkaExporter: {},
		entityOperator: {topicOperator: {}, userOperator: {}}, config: {service: {extensions: [health_check]}}}`
	for _, group := range catalog.Groups() {
		profile := catalog.Profile(group, "")
		testkit.Equal(t, "the file's name", group, profile.Group)
		for _, release := range profile.Releases {
			for _, resource := range release.Resources {
				out := run(t, "{apiVersion: "+group+"/"+release.APIVersions[0]+", kind: "+resource.Kind+", metadata: {name: a}, spec: "+strings.ReplaceAll(everything, "\t", " ")+"}", "explain")
				if out.Code != 0 || !strings.Contains(out.Stdout, "kubectl patch "+resource.Plural) || strings.Contains(out.Stdout, "Error:") {
					t.Errorf("%s %s: %+v", group, resource.Kind, out)
				}
			}
		}
	}
}

func TestEveryBuiltInWorkloadIsRecognisedByItsLabels(t *testing.T) {
	catalog, _ := operator.NewCatalog(true, nil)
	recognised := 0
	for _, group := range catalog.Groups() {
		for _, resource := range catalog.Profile(group, "").Releases[0].Resources {
			for _, w := range resource.Workloads {
				labels := map[string]string{}
				for key, value := range w.Labels {
					labels[key] = strings.ReplaceAll(value, "{name}", "mine")
				}
				if ref, _ := catalog.Recognise("", labels); !maps.Equal(labels, w.Labels) {
					recognised++
					testkit.Equal(t, w.Name, group+" "+resource.Kind+"/mine", ref.Group()+" "+ref.String())
				}
			}
		}
	}
	if recognised < 20 {
		t.Errorf("only %d workloads have a label with the resource's name", recognised)
	}
}
