package cli_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/format/operator"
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

// withEveryComponent takes a group, a version and a kind. Its spec switches on the optional workloads of every built-in profile.
const withEveryComponent = `apiVersion: %s/%s
kind: %s
metadata: {name: a}
spec:
  ui: {enabled: true}
  admintools: {enabled: true}
  services: {internalFrontend: {enabled: true}}
  cruiseControl: {}
  kafkaExporter: {}
  entityOperator: {topicOperator: {}, userOperator: {}}
  config: {service: {extensions: [health_check]}}
`

func TestEveryBuiltInProfilePredictsValidProbes(t *testing.T) {
	catalog, _ := operator.NewCatalog(true, nil)
	if len(catalog.Groups()) != 7 {
		t.Errorf("the groups are %v", catalog.Groups())
	}
	for _, group := range catalog.Groups() {
		profile := catalog.Profile(group, "")
		testkit.Equal(t, "the file's name", group, profile.Group)
		for _, release := range profile.Releases {
			for _, resource := range release.Resources {
				out := run(t, fmt.Sprintf(withEveryComponent, group, release.APIVersions[0], resource.Kind), "explain")
				hasCommand := strings.Contains(out.Stdout, "kubectl patch "+resource.Plural)
				if out.Code != 0 || !hasCommand || strings.Contains(out.Stdout, "Error:") {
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
				if maps.Equal(labels, w.Labels) {
					continue // no label has the resource's name
				}
				recognised++
				ref, _ := catalog.Recognise("", labels)
				testkit.Equal(t, w.Name, group+" "+resource.Kind+"/mine", ref.Group()+" "+ref.String())
			}
		}
	}
	if recognised < 20 {
		t.Errorf("only %d workloads have a label with the resource's name", recognised)
	}
}
