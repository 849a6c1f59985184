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

const redisCluster = `
kind: RedisCluster
metadata: {name: a}
spec:
  clusterSize: 3
  kubernetesConfig: {image: redis}
`

const kafka = `
apiVersion: kafka.strimzi.io/v1
kind: Kafka
metadata: {name: a}
spec:
  kafka: {listeners: [{name: a, port: 9092, type: internal, tls: false}]}
  entityOperator: {topicOperator: {}}
`

const collector = `
apiVersion: opentelemetry.io/v1beta1
kind: OpenTelemetryCollector
metadata: {name: a}
spec:
  managementState: managed
  config: {receivers: {}, exporters: {}, extensions: {health_check: {}}, service: {pipelines: {}, extensions: [health_check]}}
`

// withoutUID takes out the UID that an example gives its resource, since the API server sets that.
func withoutUID(resource string) string {
	return strings.ReplaceAll(resource, ", uid: 00000000-0000-0000-0000-000000000003", "")
}

func TestPatchedResourcesAndPrintedCommandsPassTheRealCRDs(t *testing.T) {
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
		{
			crd:      "temporal-v0.22.0-temporalclusters",
			resource: example(t, "1-replace-handler", "temporalcluster.yaml"),
			flags:    policy("1-replace-handler"),
			want: `"$patch":"replace","grpc":{"port":7233,"service":"temporal.api.workflowservice.v1.WorkflowService"},` +
				`"tcpSocket":null`,
		},
		{
			crd: "temporal-v0.22.0-temporalclusters",
			resource: example(t, "1-replace-handler", "temporalcluster.yaml") +
				"  services: {frontend: {overrides: {deployment: {spec: {template: {spec: {containers: [{name: it's, image: a}]}}}}}}}\n",
			flags: []string{"--set", `liveness.exec.command=[sh, -c, "echo 'a' $HOME"]`, "-c", "service"},
			want:  `["sh","-c","echo 'a' $HOME"]},"tcpSocket":null`,
			kept:  `"name":"it's"`,
		},
		{
			crd:      "tigera-v1.43.0-installations",
			resource: example(t, "2-timing-only", "installation.yaml"),
			flags:    policy("2-timing-only"),
			want:     `"readinessProbe":{"periodSeconds":15,"timeoutSeconds":8}`,
		},
		{
			crd:      "redis-f1c547e-redisclusters",
			resource: "apiVersion: redis.redis.opstreelabs.in/v1beta1" + redisCluster,
			flags:    set("a-leader"),
			want:     `"failureThreshold":5,"initialDelaySeconds":15,"periodSeconds":15,"timeoutSeconds":77`,
		},
		{
			crd:      "redis-8f925f17-redisclusters",
			resource: "apiVersion: redis.redis.opstreelabs.in/v1beta1" + redisCluster,
			flags:    set("a-leader"),
			want:     `"timeoutSeconds":77`,
		},
		{
			crd:      "redis-v0.26.0-redisclusters",
			resource: "apiVersion: redis.redis.opstreelabs.in/v1beta2" + redisCluster,
			flags:    set("a-follower"),
			want:     `"redisFollower":{"livenessProbe":{"timeoutSeconds":77}`,
		},
		{
			crd:      "cnpg-v1.25.1-clusters",
			resource: example(t, "4-crd-default-ignored", "cluster.yaml"),
			flags:    policy("4-crd-default-ignored"),
			want:     `"startup":{"failureThreshold":60,"timeoutSeconds":30}`,
		},
		{
			crd:      "cnpg-v1.30.0-clusters",
			resource: example(t, "4-crd-default-ignored", "cluster.yaml") + "  probes: {startup: {type: query}}\n",
			flags:    policy("4-crd-default-ignored"),
			want:     `"failureThreshold":60,"timeoutSeconds":30`,
			kept:     `"type":"query"`,
		},
		{
			crd:      "strimzi-kafka",
			resource: kafka,
			flags:    set("topic-operator"),
			want:     `"livenessProbe":{"initialDelaySeconds":10,"timeoutSeconds":77}`,
		},
		{
			crd:      "otel-collectors",
			resource: collector,
			flags:    set("otc-container"),
			want:     `"livenessProbe":{"timeoutSeconds":77}`,
		},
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
				kubectl(t, withoutUID(testkit.Read(t, file)), "create", "--validate=strict", "-f", "-")
			}

			// The commands are those for the resource as the cluster has it.
			create()
			commands := map[string]bool{}
			explained := testkit.Run(t, "", "probesmith", append([]string{"explain", "--live", "-o", "json"}, tt.flags...)...)
			for _, row := range testkit.Decode[testkit.Explanation](t, explained).Probes {
				if command := row.SetAt.Command; !commands[command] {
					commands[command] = true
					testkit.Run(t, "", "sh", "-c", command)
				}
			}
			check()

			stream := testkit.Run(t, "", "probesmith", append([]string{"patch", file, crd}, tt.flags...)...)
			patched, _, _ := strings.Cut(stream, "\n---\n")
			testkit.Write(t, file, patched)
			create()
			check()
		})
	}
}

func TestCase4HelmLeavesTheCRDAlone(t *testing.T) {
	chart := t.TempDir()
	edited := example(t, "4-crd-default-ignored", "crd.yaml")
	testkit.Write(t, chart+"/Chart.yaml", "{apiVersion: v2, name: db, version: 1.0.0}")
	testkit.Write(t, chart+"/crds/crd.yaml", strings.Replace(edited, ", default: 6", "", 1))
	testkit.Write(t, chart+"/templates/cluster.yaml", withoutUID(example(t, "4-crd-default-ignored", "cluster.yaml")))
	testkit.Run(t, "", "helm", "install", "db", chart)
	t.Cleanup(func() {
		testkit.Run(t, "", "helm", "uninstall", "db")
		kubectl(t, "", "delete", "pod/db-1", "crd/clusters.postgresql.cnpg.io")
	})
	kubectl(t, example(t, "4-crd-default-ignored", "pod.yaml"), "create", "-f", "-")
	drift := func() string {
		var rules []string
		out := testkit.Try(t, "", "probesmith", "drift", "--live", "-o", "json", chart+"/crds", "cluster/db")
		for _, f := range testkit.Decode[testkit.Findings](t, out.Stdout).Findings {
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
