package operator_test

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

// The profiles that were run are tested against recordings, in internal/cli. These tests hold the others to what their sources say.

// resource takes an apiVersion and a kind, as in "apps/v1 Deployment".
func resource(kind, spec string) string {
	apiVersion, kind, _ := strings.Cut(kind, " ")
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: x}\nspec: %s", apiVersion, kind, spec)
}

const (
	awx        = "awx.ansible.com/v1beta1 AWX"
	ceph       = "ceph.rook.io/v1 CephCluster"
	clickhouse = "clickhouse.altinity.com/v1 ClickHouseInstallation"
	crunchy    = "postgres-operator.crunchydata.com/v1 PostgresCluster"
	envoy      = "gateway.envoyproxy.io/v1alpha1 EnvoyProxy"
	flink      = "flink.apache.org/v1beta1 FlinkDeployment"
	keycloak   = "k8s.keycloak.org/v2alpha1 Keycloak"
	kserve     = "serving.kserve.io/v1beta1 InferenceService"
	minio      = "minio.min.io/v2 Tenant"
	mongodb    = "mongodbcommunity.mongodb.com/v1 MongoDBCommunity"
	nvidia     = "nvidia.com/v1 ClusterPolicy"

	withTemplate = "{configuration: {clusters: [{name: a}, {name: b}]}, defaults: {templates: {podTemplate: t}}, " +
		"templates: {podTemplates: [{name: t, spec: {containers: [{name: db, image: a}]}}]}}"
	sklearn        = "{predictor: {model: {modelFormat: {name: sklearn}}}}"
	servingRuntime = "{metadata: {name: r}, spec: {supportedModelFormats: [{name: sklearn, autoSelect: true}], " +
		"containers: [{name: kserve-container, readinessProbe: {httpGet: {port: 80}, periodSeconds: 4}}]}}"
)

// predictWith takes the other objects of the input by their kinds.
func predictWith(t *testing.T, text string, objects map[string]string) (*operator.Prediction, *document.Draft) {
	t.Helper()
	object := readObject(t, text)
	around := operator.Surroundings{Objects: func(kind string) []*document.Node {
		if objects[kind] == "" {
			return nil
		}
		n, err := document.ParseValue(objects[kind])
		testkit.Equal(t, "the error in "+kind, nil, err)
		return []*document.Node{n}
	}}
	draft := object.Doc.Draft()
	return operator.NewInstance(object.Ref, object, builtIn, around).Predict(draft), draft
}

// summary has a line for each probe, with its workload, its container and what [describe] says.
func summary(p *operator.Prediction) (text string) {
	for _, pod := range p.Pods {
		for i, r := range pod.Resolve() {
			for _, k := range engine.Kinds() {
				text += fmt.Sprintln(pod.Name, pod.Containers[i].Name, k, describe(r.Before[k]))
			}
		}
	}
	for _, unread := range p.Unread {
		text += unread.What + "\n"
	}
	return text
}

func TestProfilesThatWereReadPredictWhatTheirSourcesSay(t *testing.T) {
	for _, tt := range []struct{ kind, spec, want string }{
		{"cassandra.datastax.com/v1beta1 CassandraDatacenter", "{}", "cassandra liveness httpGet 15 15 10 1 3"},
		{clickhouse, "{}", "chi-x-* clickhouse liveness httpGet 60 3 1 1 10"},
		{clickhouse, withTemplate, "chi-x-b-* db readiness httpGet 10 3 1 1 3"},
		{clickhouse, "{useTemplates: [{name: t}]}", "a template outside the resource"},
		{kserve, sklearn, "x-predictor kserve-container readiness tcpSocket 0 10 1 1 3"},
		{flink, "{}", "x flink-main-container startup httpGet 0 1 1 1 2147483647"},
		{
			flink, "{flinkConfiguration: {kubernetes.operator.jm-deployment.startup.probe.enabled: 'false'}}",
			"x flink-main-container startup none",
		},
		{"apps.emqx.io/v2beta1 EMQX", "{replicantTemplate: {}}", "x-replicant-* emqx readiness httpGet 10 5 1 1 12"},
		{minio, "{pools: [{name: p}], liveness: {grpc: {port: 1}}}", "x-p minio liveness grpc 0 10 1 1 3"},
		{"sparkoperator.k8s.io/v1beta2 SparkApplication", "{driver: {}}", "x-driver spark-kubernetes-driver liveness none"},
		{mongodb, "{}", "x mongodb-agent readiness exec 5 10 1 1 40"},
		{envoy, "{}", "envoy-* envoy readiness httpGet 0 5 1 1 1"},
		{ceph, "{}", "rook-ceph-osd-* osd startup exec 10 10 5 1 720"},
		{ceph, "{healthCheck: {livenessProbe: {mgr: {disabled: true}}}}", "rook-ceph-mgr-* mgr liveness none"},
		{ceph, "{healthCheck: {livenessProbe: {mon: {probe: {grpc: {port: 1}, timeoutSeconds: 9}}}}}", "mon liveness exec 10 10 9 1 3"},
		{keycloak, "{startupProbe: {periodSeconds: 2}}", "x keycloak startup httpGet 0 2 1 1 3"},
		{nvidia, "{}", "nvidia-driver-ctr startup exec 60 10 60 1 120"},
		{awx, "{web_liveness_timeout: 9}", "x-web x-web liveness none"},
		{awx, "{task_readiness_period: 15}", "x-task x-task readiness exec 20 15 1 1 3"},
		{crunchy, "{instances: [{name: a}]}", "x-a-* database liveness httpGet 3 10 5 1 3"},
		{crunchy, "{instances: [{}], patroni: {syncPeriodSeconds: 7, leaderLeaseDurationSeconds: 60}}", "readiness httpGet 3 7 3 1 8"},
		{crunchy, "{instances: [{}], patroni: {leaderLeaseDurationSeconds: '${LEASE}'}}", "readiness httpGet 3 10 5 1 ?"},
		{"monitoring.coreos.com/v1 Prometheus", "{maximumStartupDurationSeconds: '600'}", "startup httpGet 0 ? 3 1 ?"},
		{crunchy, "{instances: '${SETS}'}", "the list that defines these workloads is a placeholder"},
		{"pgv2.percona.com/v2 PerconaPGCluster", "{crVersion: 2.7.0, instances: [{name: a}]}", "database liveness exec 3 10 5 1 3"},
		{"pgv2.percona.com/v2 PerconaPGCluster", "{crVersion: 2.6.0, instances: [{name: a}]}", "database liveness httpGet 3 10 5 1 3"},
		{"argoproj.io/v1beta1 ArgoCD", "{}", "x-server argocd-server liveness httpGet 3 30 1 1 3"},
		{"dragonflydb.io/v1alpha1 Dragonfly", "{customStartupProbeConfigMap: {name: s}}", "x dragonfly startup exec 0 5 5 1 60"},
		{"kafka.strimzi.io/v1 KafkaMirrorMaker2", "{}", "x-mirrormaker2 x-mirrormaker2 liveness httpGet 60 10 5 1 3"},
	} {
		prediction, _ := predictWith(t, resource(tt.kind, tt.spec), nil)
		testkit.Contains(t, summary(prediction), tt.want)
	}
}

func TestDefaultsMayComeFromAnotherObject(t *testing.T) {
	const (
		goldmane      = "operator.tigera.io/v1 Goldmane"
		configuration = "{apiVersion: acid.zalan.do/v1, configuration: {kubernetes: {liveness_probe: {grpc: {port: 1}, periodSeconds: 4}}}}"
		rayOperator   = "{spec: {template: {spec: {containers: [{env: [{name: ENABLE_PROBES_INJECTION, value: 'false'}]}]}}}}"
		rayHead       = "{headGroupSpec: {template: {spec: {containers: [{name: a}]}}}}"
	)
	for _, tt := range []struct{ kind, spec, otherKind, other, want string }{
		{kserve, sklearn, "ClusterServingRuntime", servingRuntime, "kserve-container readiness httpGet 0 4 1 1 3"},
		{"acid.zalan.do/v1 postgresql", "{}", "OperatorConfiguration", configuration, "postgres liveness grpc 0 4 1 1 3"},
		{"ray.io/v1 RayCluster", rayHead, "Deployment/ENABLE_PROBES_INJECTION", rayOperator, "x-head a liveness none"},
		{goldmane, "{}", "Installation", "{spec: {variant: Calico}}", "goldmane liveness exec 0 60 5 1 3"},
		{goldmane, "{}", "Installation", "{spec: {variant: TigeraSecureEnterprise}}", "goldmane liveness exec 0 10 5 1 3"},
	} {
		prediction, _ := predictWith(t, resource(tt.kind, tt.spec), map[string]string{tt.otherKind: tt.other})
		testkit.Contains(t, summary(prediction), tt.want)
	}
}

func TestAServingRuntimeCountsOnlyInItsOwnNamespace(t *testing.T) {
	model := strings.Replace(resource(kserve, sklearn), "{name: x}", "{name: x, namespace: shop}", 1)
	for namespace, want := range map[string]string{"shop": "readiness httpGet", "other": "readiness tcpSocket"} {
		runtime := strings.Replace(servingRuntime, "{name: r}", "{name: r, namespace: "+namespace+"}", 1)
		prediction, _ := predictWith(t, model, map[string]string{"ServingRuntime": runtime})
		testkit.Contains(t, summary(prediction), want)
	}
}

// change applies settings to the containers that a pattern for "WORKLOAD CONTAINER" selects, and returns what is said of that.
func change(t *testing.T, p *operator.Prediction, pattern, settings string) (messages string) {
	t.Helper()
	for _, pod := range p.Pods {
		for _, c := range pod.Containers {
			if selects, _ := path.Match(pattern, pod.Name+" "+c.Name); !selects {
				continue
			}
			resolution := engine.Resolve(nil, &c.Container, stepsFor(t, c, settings)...)
			for _, d := range c.Write(&resolution) {
				messages += d.Message
			}
		}
	}
	if err := p.Prove(); err != nil {
		messages += err.Error()
	}
	return messages
}

func TestEachWayOfSettingAProbeIsWritten(t *testing.T) {
	const (
		timeout     = "liveness.timeoutSeconds=9"
		sidecar     = "{podTemplate: {spec: {containers: [{name: logs}]}}}"
		whole       = "{unsupported: {podTemplate: {spec: {containers: [{livenessProbe: {grpc: {port: 1}}}]}}}}"
		secretPath  = "{additionalOptions: [{name: http-relative-path, secret: {name: s, key: k}}]}"
		twoPools    = "{pools: [{name: a}, {name: b}], liveness: {grpc: {port: 1}}}"
		addAWXProbe = "readiness.strategy=AddIfMissing readiness.httpGet.path=/api/v2/ping/ readiness.httpGet.port=8052"
	)
	for _, tt := range []struct{ kind, spec, containers, settings, written, message string }{
		{keycloak, "{}", "*", "startup.periodSeconds=2", `{"startupProbe":{"periodSeconds":2,"failureThreshold":600}}`, ""},
		{
			keycloak, "{}",
			"*", timeout, `"containers":[{"name":"keycloak","livenessProbe":{"httpGet":{"path":"/health/live","port":9000`, "",
		},
		{keycloak, whole, "*", "liveness.periodSeconds=2", `{"livenessProbe":{"grpc":{"port":1},"periodSeconds":2}}`, ""},
		{keycloak, secretPath, "*", timeout, "", "cannot be set to 9"},
		{awx, "{web_liveness_period: 15}", "x-web *", timeout, `{"web_liveness_period":15,"web_liveness_timeout":9}`, ""},
		{awx, "{web_liveness_period: 15}", "x-web *", "liveness.strategy=Remove", `{"web_liveness_period":0}`, ""},
		{awx, "{}", "x-web *", addAWXProbe + " readiness.periodSeconds=15", `"web_readiness_period":15`, ""},
		{ceph, "{}", "* osd", "liveness.strategy=Remove", `{"healthCheck":{"livenessProbe":{"osd":{"disabled":true}}}}`, ""},
		{ceph, "{}", "* osd", "liveness.grpc.port=1", "", "takes timings only"},
		{
			envoy, "{}", "* envoy", "liveness.tcpSocket.port=1", `{"httpGet":null,"tcpSocket":{"port":1}}}]}}}}}}},"type":"Kubernetes"}`,
			"needs a null",
		},
		{envoy, "{provider: {kubernetes: {envoyDeployment: {patch: {type: JSONMerge}}}}}", "* envoy", timeout, "", "is a JSON merge"},
		{"apps.emqx.io/v2beta1 EMQX", "{}", "*", timeout, `"timeoutSeconds":9},"replicas":1}`, ""},
		{flink, "{}", "x *", "startup.timeoutSeconds=9", `"httpGet":{"path":"/config","port":"rest"}`, ""},
		{flink, sidecar, "x *", "startup.timeoutSeconds=9", "", "in different orders"},
		{clickhouse, "{}", "*", timeout, "", "needs a pod template"},
		{clickhouse, withTemplate, "*", timeout, `"initialDelaySeconds":60`, ""},
		{clickhouse, withTemplate, "chi-x-a-* *", timeout, `"timeoutSeconds":9`, "would also change this probe"},
		{minio, twoPools, "x-a minio", timeout, `"timeoutSeconds":9`, "would also change this probe"},
		{minio, twoPools, "* minio", "liveness.strategy=Remove", `{"name":"b"}]}`, ""},
		{mongodb, "{}", "* mongodb-agent", "readiness.tcpSocket.port=1", "", "would not give the probe this handler"},
		{kserve, sklearn, "*", "readiness.timeoutSeconds=9", "", "so add that to the input"},
		{nvidia, "{}", "* nvidia-driver-ctr", "liveness.strategy=AddIfMissing liveness.from=startup", "", "has no setting"},
		{crunchy, "{instances: [{}]}", "*", timeout, "", "has no setting"},
		{"operator.victoriametrics.com/v1beta1 VMAgent", "{extraArgs: {tls: 'true'}}", "* vmagent", "startup.timeoutSeconds=9",
			`"timeoutSeconds":9`, "would also change this probe"},
	} {
		prediction, draft := predictWith(t, resource(tt.kind, tt.spec), nil)
		before := specOf(draft)
		message := change(t, prediction, tt.containers, tt.settings)
		testkit.Contains(t, message, tt.message)
		testkit.Contains(t, specOf(draft), tt.written)
		testkit.Equal(t, tt.kind+" "+tt.settings+" says "+message, tt.message == "", message == "")
		testkit.Equal(t, tt.kind+" "+tt.settings+" writes nothing", tt.written == "", before == specOf(draft))
	}
}

func TestSettingsThatDoNotWorkAreNamed(t *testing.T) {
	withPatch := func(operation string) string {
		return "{services: {worker: {overrides: {deployment: {jsonPatch: [" + operation + "]}}}}}"
	}
	const (
		temporalCluster = "temporal.io/v1beta1 TemporalCluster"
		probe           = "/spec/template/spec/containers/0/livenessProbe"
		bothPlaces      = "{livenessProbe: {periodSeconds: 2}, " +
			"unsupported: {podTemplate: {spec: {containers: [{livenessProbe: {grpc: {port: 1}}}]}}}}"
	)
	for _, tt := range []struct{ kind, spec, want string }{
		{nvidia, "{driver: {readinessProbe: {periodSeconds: 1}}}", "if spec.driver.readinessProbe is set, the operator crashes"},
		{awx, "{web_liveness_timeout: 9}", "awx-operator gives this container no liveness probe, and ignores the settings for one"},
		{awx, "{web_liveness_timeout: 1, web_liveness_period: 0}", ""},
		{
			keycloak,
			bothPlaces,
			"spec.unsupported.podTemplate.spec.containers[0].livenessProbe overrides this value, so periodSeconds is 10",
		},
		{
			temporalCluster, withPatch("{op: remove, path: " + probe + "}"),
			"temporal-operator ignores a remove operation; set the value to null instead",
		},
		{
			temporalCluster, withPatch("{op: add, path: " + probe + "/periodSeconds, value: 1}"),
			"the patch fails, since this container has no liveness probe, and so temporal-operator makes no pod",
		},
	} {
		prediction, _ := predictWith(t, resource(tt.kind, tt.spec), nil)
		got := ""
		for _, pod := range prediction.Pods {
			for _, f := range pod.Remarks() {
				got += f.Message
			}
		}
		testkit.Equal(t, tt.spec, tt.want, got)
	}
}

func TestAPatchThatNoStanzaCanStandForHidesTheProbes(t *testing.T) {
	for patch, isUnread := range map[string]bool{
		`[{"op": "add", "path": "/spec/containers/-", "value": {}}]`:                             false,
		`[{"op": "add", "path": "/spec/containers/0", "value": {}}]`:                             true,
		`[{"op": "replace", "path": "/spec", "value": {}}]`:                                      true,
		`[{"op": "copy", "from": "/x", "path": "/spec/containers/0/startupProbe"}]`:              true,
		`[{"op": "add", "path": "/spec/containers/0/livenessProbe/exec/command/0", "value": 1}]`: true,
		`not a patch`: true,
	} {
		text := strings.Replace(postgres, "namespace: dev", "annotations: {cnpg.io/podPatch: '"+patch+"'}", 1) + "{}"
		prediction, _ := predictWith(t, text, nil)
		testkit.Equal(t, patch, isUnread, prediction.Pods == nil && prediction.Unread != nil)
	}
}

func TestALockInThePodTemplateHolds(t *testing.T) {
	const spec = "{version: 9.0.0, podTemplate: {metadata: {labels: {a: b}, annotations: {probesmith.dev/lock: all}}}}"
	prediction, _ := predictWith(t, resource("kibana.k8s.elastic.co/v1 Kibana", spec), nil)
	testkit.Equal(t, "the lock", engine.LockAll, prediction.Pods[0].Containers[0].Lock)
	testkit.Equal(t, "the label", "b", prediction.Pods[0].PodLabels["a"])
}
