package operator_test

import (
	"cmp"
	"strings"
	"sync"
	"testing"

	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

// readPod reads a Pod, and gives it a workload of this name.
func readPod(t *testing.T, name, containers string) *model.Pod {
	t.Helper()
	pod := readObject(t, "kind: Pod\nmetadata: {name: p}\nspec: {containers: ["+containers+"]}").Pods[0].Read(nil, nil)
	pod.Workload = model.Workload{Kind: "Deployment", Name: name}
	return pod
}

const (
	webContainer = "{name: web, image: a, livenessProbe: {grpc: {port: 1}, initialDelaySeconds: 4, periodSeconds: 7}}"
	// These are schemas.
	containerList = "{items: {properties: {name: {}, image: {}, livenessProbe: PROBE}}}"
	wholeProbe    = "{properties: {grpc: {properties: {port: {}}}, initialDelaySeconds: {}, periodSeconds: {}, timeoutSeconds: {}}}"
)

func withoutProfile(t *testing.T, spec, properties string) *operator.Instance {
	t.Helper()
	object := readObject(t, shop+spec)
	findCRD := func() *operator.CRD { return readCRD(t, shop, properties) }
	return operator.NewInstance(object.Ref, object, builtIn, operator.Surroundings{FindCRD: sync.OnceValue(findCRD)})
}

func TestAPlaceIsTiedToAContainerOnlyWhereThatIsSure(t *testing.T) {
	const (
		roles    = "{leader: {properties: {liveness: PROBE}}, follower: {properties: {liveness: PROBE}}}"
		pools    = "{pools: {items: {properties: {liveness: PROBE}}}}"
		template = "{statefulSet: {properties: {spec: {properties: {containers: " + containerList + "}}}}}"
	)
	for _, tt := range []struct{ name, workload, containers, spec, properties, path, candidates string }{
		{name: "the one place", properties: "{liveness: PROBE, readiness: PROBE}", path: "spec.liveness"},
		{name: "no place", properties: "{readiness: PROBE}"},
		{name: "a place for no probe in particular", properties: "{check: PROBE}", candidates: "spec.check"},
		{name: "a component's place", workload: "s-follower", properties: roles, path: "spec.follower.liveness"},
		{name: "other components' places", properties: roles, candidates: "spec.leader.liveness spec.follower.liveness"},
		{name: "another component's place", properties: "{driver: {properties: {liveness: PROBE}}}", candidates: "spec.driver.liveness"},
		{name: "a component with no place", workload: "s-pooler", properties: "{liveness: PROBE, connectionPooler: {type: object}}",
			candidates: "spec.liveness"},
		{name: "a sidecar", containers: "{name: shop, image: a}, ", properties: "{liveness: PROBE}", candidates: "spec.liveness"},
		{name: "an item by its name", workload: "s-b", spec: "{pools: [{name: a}, {name: b}]}", properties: pools,
			path: "spec.pools[name=b].liveness"},
		{name: "an item that nothing names", spec: "{pools: [{size: 1}]}", properties: pools, candidates: "spec.pools[].liveness"},
		{name: "beside sidecars", properties: "{liveness: PROBE, sidecarContainers: " + containerList + "}", path: "spec.liveness"},
		{name: "a list that may be of sidecars", properties: "{containers: " + containerList + "}",
			candidates: "spec.containers[name=web].livenessProbe"},
		{name: "a list that has it", spec: "{containers: [{name: web}]}", properties: "{containers: " + containerList + "}",
			path: "spec.containers[name=web].livenessProbe"},
		{name: "a pod template", properties: strings.Replace(template, "statefulSet", "deployment", 1),
			path: "spec.deployment.spec.containers[name=web].livenessProbe"},
		{name: "another kind's template", properties: template, candidates: "spec.statefulSet.spec.containers[name=web].livenessProbe"},
	} {
		pod := readPod(t, cmp.Or(tt.workload, "s"), tt.containers+webContainer)
		bindings := withoutProfile(t, cmp.Or(tt.spec, "{}"), tt.properties).Bind(pod)
		at := bindings[len(bindings)-1].SetAt(engine.Liveness)
		testkit.Equal(t, tt.name, tt.path, at.Path)
		testkit.Equal(t, tt.name, tt.candidates, strings.Join(at.Candidates, " "))
	}
}

func TestAtADiscoveredPlaceOnlyWhatIsRightUnderAnyMergeIsWritten(t *testing.T) {
	const timeout = "liveness.timeoutSeconds=2"
	for _, tt := range []struct{ spec, schema, settings, written, refusal string }{
		{"{}", wholeProbe, timeout, `{"grpc":{"port":1},"initialDelaySeconds":4,"periodSeconds":7,"timeoutSeconds":2}`, ""},
		{"{}", "PROBE", timeout, `{"periodSeconds":7,"timeoutSeconds":2}`, ""},
		{"{}", "PROBE", "liveness.failureThreshold=2", "", "failureThreshold cannot be set to 2 in Shop/s"},
		{"{}", wholeProbe, "liveness.grpc.port=2", "", "some operators ignore a new handler"},
		{"{}", wholeProbe, "liveness.initialDelaySeconds=0", "", "take 0 as not set"},
		{"{}", wholeProbe, "liveness.strategy=Remove", "", "no way to remove"},
		{"{}", strings.Replace(wholeProbe, "grpc", "exec", 1), timeout, "", "cannot hold its handler"},
		{"{liveness: {periodSeconds: 99}}", wholeProbe, timeout, "", "the pod does not have the values at spec.liveness"},
		{"{livenessDelaySec: 4}", wholeProbe, timeout, "", "spec.livenessDelaySec also configures this probe"},
	} {
		in := withoutProfile(t, tt.spec, "{liveness: "+tt.schema+"}")
		draft := in.Object.Doc.Draft()
		want := specOf(draft)
		if tt.written != "" {
			want = `{"liveness":` + tt.written + "}"
		}
		message := write(t, in.Discover([]*model.Pod{readPod(t, "s", webContainer)}, draft).Pods[0], tt.settings)
		testkit.Contains(t, message, tt.refusal)
		testkit.Equal(t, tt.settings+" with "+tt.spec, want, specOf(draft))
	}
}

func TestAPlaceThatFitsTwoWorkloadsIsNotWritten(t *testing.T) {
	in := withoutProfile(t, "{}", "{liveness: PROBE}")
	pods := []*model.Pod{readPod(t, "s-a", webContainer), readPod(t, "s-b", webContainer)}
	message := write(t, in.Discover(pods, in.Object.Doc.Draft()).Pods[0], "liveness.timeoutSeconds=2")
	testkit.Contains(t, message, "no field of the CRD can be matched to this container")
}

func TestAProbeThatAWebhookMayHaveChangedIsNotCopied(t *testing.T) {
	in := withoutProfile(t, "{}", "{liveness: PROBE}")
	pod := readPod(t, "s", webContainer)
	pod.State.Annotations = map[string]string{"sidecar.istio.io/status": "{}"}
	message := write(t, in.Discover([]*model.Pod{pod}, in.Object.Doc.Draft()).Pods[0], "liveness.timeoutSeconds=2")
	testkit.Contains(t, message, "the input does not show the probe as the operator made it")
}

func TestASchemalessFieldIsNeverSaidToHaveNoSetting(t *testing.T) {
	in := withoutProfile(t, "{}", "{podTemplate: {x-kubernetes-preserve-unknown-fields: true}}")
	note := in.Bind(readPod(t, "s", webContainer))[0].SetAt(engine.Liveness).Note
	testkit.Contains(t, note, "there may be one: the CRD has no schema for spec.podTemplate")
}

func TestAValueThatTheResourceMaySetIsNoDefaultOfTheOperator(t *testing.T) {
	for spec, want := range map[string]engine.Layer{
		"{size: 3}":       engine.LayerOwnerDefault,
		"{checkEvery: 7}": engine.LayerWritten,
		"{template: {livenessProbe: {timeoutSeconds: 1}}}": engine.LayerWritten,
	} {
		pod := readPod(t, "s", webContainer)
		traced := withoutProfile(t, spec, "{liveness: PROBE}").Bind(pod)[0].Trace(pod.Containers[0].Site)
		testkit.Equal(t, spec, want, traced.Origin(pod.Resolve()[0].After[engine.Liveness], engine.FieldPeriod).End().Layer)
	}
}

func TestARunningContainerIsExplainedThroughItsResource(t *testing.T) {
	const containers = "{name: postgres, image: a, livenessProbe: " +
		"{httpGet: {scheme: HTTPS, path: /healthz, port: 8000}, periodSeconds: 2, timeoutSeconds: 99}}, {name: proxy, image: a}"
	pod := readPod(t, "p", containers)
	pod.PodLabels = map[string]string{"cnpg.io/cluster": "db", "cnpg.io/podRole": "instance"}
	bindings := newInstance(t, postgres+"{probes: {liveness: {periodSeconds: 2}}}").Bind(pod)
	traced := bindings[0].Trace(pod.Containers[0].Site)
	p := pod.Resolve()[0].After[engine.Liveness]
	for f, want := range map[engine.Field]string{
		engine.FieldPeriod:  "Cluster/db",
		engine.FieldHandler: "cloudnative-pg",
		engine.FieldTimeout: "", // the resource does not explain it
	} {
		testkit.Equal(t, string(f), want, traced.Origin(p, f).End().Name)
	}
	testkit.Equal(t, "where to change it", "spec.probes.liveness", traced.SetAt(engine.Liveness).Path)
	testkit.Equal(t, "an injected container", nil, bindings[1])
}
