//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

func example(t *testing.T, parts ...string) string {
	return testkit.Read(t, testkit.Root(append([]string{"examples"}, parts...)...))
}

func TestPatchedResourcesAndPrintedCommandsPassTheRealCRDs(t *testing.T) {
	const redis = "\nmetadata: {name: a}\nspec:\n  clusterSize: 3\n  kubernetesConfig: {image: redis}\n"
	policy := func(folder string) []string { return []string{"-p", testkit.Root("examples", folder, "policy.yaml")} }
	set := func(container string) []string {
		return []string{"--set", "liveness.timeoutSeconds=77", "-c", container}
	}
	for _, tt := range []struct {
		crd, resource string
		flags         []string
		// want is in the stored resource afterwards, and kept is in it before and after.
		want, kept string
	}{
		{"temporal-v0.22.0-temporalclusters", example(t, "1-replace-handler", "temporalcluster.yaml"), policy("1-replace-handler"), `"$patch":"replace","grpc":{"port":7233,"service":"temporal.api.workflowservice.v1.WorkflowService"},"tcpSocket":null`, ""},
		{"temporal-v0.22.0-temporalclusters", example(t, "1-replace-handler", "temporalcluster.yaml") + "  services: {frontend: {overrides: {deployment: {spec: {template: {spec: {containers: [{name: it's, image: a}]}}}}}}}\n",
			[]string{"--set", "liveness.exec.command=[sh, -c, \"echo 'a' $HOME\"]", "-c", "service"}, `["sh","-c","echo 'a' $HOME"]},"tcpSocket":null`, `"name":"it's"`},
		{"tigera-v1.43.0-installations", example(t, "2-timing-only", "installation.yaml"), policy("2-timing-only"), `"readinessProbe":{"periodSeconds":15,"timeoutSeconds":8}`, ""},
		{"redis-f1c547e-redisclusters", "apiVersion: redis.redis.opstreelabs.in/v1beta1\nkind: RedisCluster" + redis, set("a-leader"), `"failureThreshold":5,"initialDelaySeconds":15,"periodSeconds":15,"timeoutSeconds":77`, ""},
		{"redis-8f925f17-redisclusters", "apiVersion: redis.redis.opstreelabs.in/v1beta1\nkind: RedisCluster" + redis, set("a-leader"), `"timeoutSeconds":77`, ""},
		{"redis-v0.26.0-redisclusters", "apiVersion: redis.redis.opstreelabs.in/v1beta2\nkind: RedisCluster" + redis, set("a-follower"), `"redisFollower":{"livenessProbe":{"timeoutSeconds":77}`, ""},
		{"cnpg-v1.25.1-clusters", example(t, "4-crd-default-ignored", "cluster.yaml"), policy("4-crd-default-ignored"), `"startup":{"failureThreshold":60,"timeoutSeconds":30}`, ""},
		{"cnpg-v1.30.0-clusters", example(t, "4-crd-default-ignored", "cluster.yaml") + "  probes: {startup: {type: query}}\n", policy("4-crd-default-ignored"), `"failureThreshold":60,"timeoutSeconds":30`, `"type":"query"`},
		{"strimzi-kafka", "apiVersion: kafka.strimzi.io/v1\nkind: Kafka\nmetadata: {name: a}\nspec:\n  kafka: {listeners: [{name: a, port: 9092, type: internal, tls: false}]}\n  entityOperator: {topicOperator: {}}\n", set("topic-operator"), `"livenessProbe":{"initialDelaySeconds":10,"timeoutSeconds":77}`, ""},
		{"otel-collectors", "apiVersion: opentelemetry.io/v1beta1\nkind: OpenTelemetryCollector\nmetadata: {name: a}\nspec:\n  managementState: managed\n  config: {receivers: {}, exporters: {}, service: {pipelines: {}, extensions: [health_check]}}\n", set("otc-container"), `"livenessProbe":{"timeoutSeconds":77}`, ""},
	} {
		t.Run(tt.crd, func(t *testing.T) {
			crd := testkit.Corpus(t, "data", "operators", tt.crd+".crd.yaml")
			installCRD(t, testkit.Read(t, crd))
			file := testkit.Write(t, filepath.Join(t.TempDir(), "resource.yaml"), tt.resource)
			check := func() {
				t.Helper()
				testkit.Contains(t, kubectl(t, "", "get", "-f", file, "-o", "jsonpath={.spec}"), tt.want, tt.kept)
				kubectl(t, "", "delete", "-f", file)
			}
			create := func() {
				kubectl(t, strings.ReplaceAll(testkit.Read(t, file), ", uid: 00000000-0000-0000-0000-000000000003", ""), "create", "--validate=strict", "-f", "-")
			}

			// The commands are those for the resource as the cluster has it.
			create()
			commands := map[string]bool{}
			for _, row := range testkit.Decode[testkit.Explanation](t, testkit.Run(t, "", "probesmith", append([]string{"explain", "--live", "-o", "json"}, tt.flags...)...)).Probes {
				if command := row.SetAt.Command; !commands[command] {
					commands[command] = true
					testkit.Run(t, "", "sh", "-c", command)
				}
			}
			check()

			patched, _, _ := strings.Cut(testkit.Run(t, "", "probesmith", append([]string{"patch", file, crd}, tt.flags...)...), "\n---\n")
			testkit.Write(t, file, patched)
			create()
			check()
		})
	}
}

func TestCase4HelmLeavesTheCRDAlone(t *testing.T) {
	chart, edited := t.TempDir(), example(t, "4-crd-default-ignored", "crd.yaml")
	testkit.Write(t, chart+"/Chart.yaml", "{apiVersion: v2, name: db, version: 1.0.0}")
	testkit.Write(t, chart+"/crds/crd.yaml", strings.Replace(edited, ", default: 6", "", 1))
	testkit.Write(t, chart+"/templates/cluster.yaml", strings.Replace(example(t, "4-crd-default-ignored", "cluster.yaml"), ", uid: 00000000-0000-0000-0000-000000000003", "", 1))
	testkit.Run(t, "", "helm", "install", "db", chart)
	t.Cleanup(func() {
		testkit.Run(t, "", "helm", "uninstall", "db")
		kubectl(t, "", "delete", "pod/db-1", "crd/clusters.postgresql.cnpg.io")
	})
	kubectl(t, example(t, "4-crd-default-ignored", "pod.yaml"), "create", "-f", "-")
	drift := func() string {
		var rules []string
		for _, f := range testkit.Decode[testkit.Findings](t, testkit.Try(t, "", "probesmith", "drift", "--live", "-o", "json", chart+"/crds", "cluster/db").Stdout).Findings {
			rules = append(rules, f.Rule)
		}
		return strings.Join(rules, " ")
	}
	testkit.Equal(t, "before the edit", "", drift())

	testkit.Write(t, chart+"/crds/crd.yaml", edited)
	testkit.Run(t, "", "helm", "upgrade", "db", chart)
	testkit.Equal(t, "after the upgrade", "installed-crd-differs", drift())

	kubectl(t, edited, "apply", "--server-side", "--force-conflicts", "-f", "-")
	testkit.Equal(t, "after applying the CRD", "default-never-applies", drift())
}
