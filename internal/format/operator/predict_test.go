package operator_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

// Each of these starts a resource, and is followed by its spec.
const (
	postgres   = "apiVersion: postgresql.cnpg.io/v1\nkind: Cluster\nmetadata: {name: db, namespace: dev}\nspec: "
	connect    = "apiVersion: kafka.strimzi.io/v1\nkind: KafkaConnect\nmetadata: {name: k}\nspec: "
	prometheus = "apiVersion: monitoring.coreos.com/v1\nkind: Prometheus\nmetadata: {name: p}\nspec: "
	redis      = "apiVersion: redis.redis.opstreelabs.in/v1beta2\nkind: Redis\nmetadata: {name: r}\nspec: "
	temporal   = "apiVersion: temporal.io/v1beta1\nkind: TemporalCluster\nmetadata: {name: t}\nspec: "
	tigera     = "apiVersion: operator.tigera.io/v1\nkind: Installation\nmetadata: {name: default}\nspec: "
	shop       = "apiVersion: example.com/v1\nkind: Shop\nmetadata: {name: s}\nspec: "
)

var builtIn, _ = profile.NewCatalog(true, nil)

func readObject(t *testing.T, text string) *manifest.Object {
	t.Helper()
	spans := document.Split(&source.File{Name: "f.yaml", Text: []byte(text)})
	doc, err := spans[0].Parse()
	if err != nil {
		t.Fatal(err)
	}
	return manifest.Objects(doc, "")[0]
}

func newInstance(t *testing.T, text string) *operator.Instance {
	t.Helper()
	object := readObject(t, text)
	return operator.NewInstance(object.Ref, object, builtIn, operator.Surroundings{})
}

// predict returns the first pod that a resource yields, and the draft that takes its changes.
func predict(t *testing.T, text string) (*model.Pod, *document.Draft) {
	t.Helper()
	in := newInstance(t, text)
	draft := in.Object.Doc.Draft()
	return in.Predict(draft).Pods[0], draft
}

// describe returns a probe's handlers, and then its delay, period, timeout, success threshold and failure threshold.
func describe(p *engine.Resolved) string {
	if p == nil {
		return "none"
	}
	var words []string
	for _, a := range p.Actions {
		words = append(words, string(a.Type))
	}
	for _, f := range []engine.Field{
		engine.FieldInitialDelay, engine.FieldPeriod, engine.FieldTimeout, engine.FieldSuccessThreshold, engine.FieldFailureThreshold,
	} {
		if value, known := p.Value(f); known {
			words = append(words, fmt.Sprint(value))
		} else {
			words = append(words, "?")
		}
	}
	return strings.Join(words, " ")
}

func withTemporalProbe(probe string) string {
	return temporal + "{services: {overrides: {deployment: {spec: {template: {spec: " +
		"{containers: [{name: service, livenessProbe: " + probe + "}]}}}}}}}"
}

func withPrometheusProbe(probe string) string {
	return prometheus + "{containers: [{name: prometheus, livenessProbe: " + probe + "}]}"
}

func TestAProbeIsPredictedAsItsOperatorMergesIt(t *testing.T) {
	for _, tt := range []struct{ name, resource, want string }{
		{"the operator's defaults", postgres + "{}", "httpGet 0 10 5 1 3"},
		{"a timing", postgres + "{probes: {liveness: {periodSeconds: 2}}}", "httpGet 0 2 5 1 3"},
		{"a zero that is ignored", postgres + "{probes: {liveness: {timeoutSeconds: 0}}}", "httpGet 0 10 5 1 3"},
		{"a handler that is ignored", postgres + "{probes: {liveness: {grpc: {port: 1}}}}", "httpGet 0 10 5 1 3"},
		{"a parameter", postgres + "{livenessProbeTimeout: 80}", "httpGet 0 10 5 1 8"},
		{"a parameter that is filled in later", postgres + "{livenessProbeTimeout: $LIMIT}", "httpGet 0 10 5 1 ?"},
		{"no stanza", connect + "{}", "httpGet 60 10 5 1 3"},
		{"a stanza that drops the defaults", connect + "{livenessProbe: {}}", "httpGet 15 10 5 1 3"},
		{"a handler that evicts", withPrometheusProbe("{grpc: {port: 1}}"), "grpc 0 5 3 1 6"},
		{"a handler that merges", withPrometheusProbe("{httpGet: {path: /x}}"), "httpGet 0 5 3 1 6"},
		{"a handler that stacks", withTemporalProbe("{grpc: {port: 1}}"), "tcpSocket grpc 150 10 1 1 3"},
		{"a null that drops one", withTemporalProbe("{$patch: replace, tcpSocket: null, grpc: {port: 1}}"), "grpc 150 10 1 1 3"},
		{"a handler that no profile knows", redis + "{}", "0 10 1 1 3"},
		{"a handler that is taken whole", redis + "{livenessProbe: {grpc: {port: 1}}}", "grpc 0 10 1 1 3"},
		{"a condition", strings.Replace(prometheus, "Prometheus", "Alertmanager", 1) + "{listenLocal: true}", "none"},
	} {
		pod, _ := predict(t, tt.resource)
		testkit.Equal(t, tt.name, tt.want, describe(pod.Resolve()[0].After[engine.Liveness]))
	}
}

func TestAWorkloadIsPredictedOnlyIfItsConditionHolds(t *testing.T) {
	for when, want := range map[string]int{
		"spec.yes":          1,
		"spec.no":           0,
		"spec.absent":       0,
		"!spec.absent":      1,
		"spec.mode=a|b":     1,
		"spec.mode=c":       0,
		"spec.list~x":       1,
		"spec.list~z":       0,
		"spec.list[name=x]": 1,
		"spec.list[name=z]": 0,
	} {
		catalog := catalogWith(t, strings.Replace(shopProfile, "restart: {method: Evict}", "when: '"+when+"'", 1))
		object := readObject(t, shop+"{'yes': true, 'no': false, mode: b, list: [{name: x}]}")
		testkit.Equal(t, when, want, len(operator.NewInstance(object.Ref, object, catalog, operator.Surroundings{}).Predict(nil).Pods))
	}
}

func TestEachValueHasItsOrigin(t *testing.T) {
	pod, _ := predict(t, postgres+"\n  livenessProbeTimeout: 80\n  probes: {liveness: {periodSeconds: 2}}")
	p := pod.Resolve()[0].After[engine.Liveness]
	for f, want := range map[engine.Field]model.Origin{
		engine.FieldHandler:          {Layer: engine.LayerOwnerDefault, Name: "cloudnative-pg"},
		engine.FieldTimeout:          {Layer: engine.LayerOwnerDefault, Name: "cloudnative-pg"},
		engine.FieldSuccessThreshold: {Layer: engine.LayerPlatformDefault},
		engine.FieldPeriod:           {Layer: engine.LayerWritten, Name: "Cluster/db", File: "f.yaml", Line: 6},
		engine.FieldFailureThreshold: {Layer: engine.LayerDerived, Name: "spec.livenessProbeTimeout", File: "f.yaml", Line: 5},
	} {
		testkit.Equal(t, string(f), want, pod.Containers[0].Origin(p, f))
	}
	want := model.SetAt{Kind: "Cluster", Name: "db", Path: "spec.probes.liveness", Note: "It takes timings only."}
	testkit.Equal(t, "where to change it", want, pod.Containers[0].SetAt(engine.Liveness))
}

func TestRemarksNameSettingsThatWillNotWork(t *testing.T) {
	for _, tt := range []struct{ resource, want string }{
		{postgres + "{probes: {liveness: {timeoutSeconds: 9}}}", ""},
		{postgres + "{probes: {liveness: {timeoutSeconds: 0}}}", "cloudnative-pg takes 0 as not set, so timeoutSeconds is 5"},
		{postgres + "{probes: {liveness: {grpc: {port: 1}}}}", "cloudnative-pg takes timings only, and keeps its own handler"},
		{
			connect + "{livenessProbe: {initialDelaySeconds: 60, terminationGracePeriodSeconds: 1}}",
			"strimzi does not take terminationGracePeriodSeconds",
		},
		{connect + "{livenessProbe: {}}", "setting any field drops all the defaults of strimzi, so initialDelaySeconds goes from 60 to 15"},
	} {
		pod, _ := predict(t, tt.resource)
		got := ""
		for _, f := range pod.Remarks() {
			got += f.Message
		}
		testkit.Equal(t, tt.resource, tt.want, got)
	}
}

func TestAResourceIsRejectedOnlyForBreakingItsSchema(t *testing.T) {
	for _, tt := range []struct {
		resource string
		rejected bool
	}{
		{withPrometheusProbe("{periodSeconds: soon}"), true},
		{withPrometheusProbe("{periodSeconds: 'a?b=c'}"), true}, // the message has a part masked
		{withPrometheusProbe("{periodSeconds: -1}"), false},
		{withTemporalProbe("{periodSeconds: soon}"), false},
	} {
		pod, _ := predict(t, tt.resource)
		fault := pod.Resolve()[0].After[engine.Liveness].Faults()[0]
		f := model.Finding{Rule: string(fault.Code), Severity: fault.Severity, Field: fault.Path, Rejected: true, Message: "reworded"}
		testkit.Equal(t, "kept", true, pod.Containers[0].AdaptFinding(engine.Liveness, &f))
		testkit.Equal(t, tt.resource, tt.rejected, f.Rejected)
	}
}

func TestAFindingIsAdaptedToTheOperator(t *testing.T) {
	pod, _ := predict(t, withTemporalProbe("{grpc: {port: 1}}"))
	adapt := pod.Containers[0].AdaptFinding
	notWritten := model.Finding{Rule: "liveness-tight-timeout", Severity: engine.SeverityWarning, Field: "timeoutSeconds"}
	testkit.Equal(t, "a finding on the operator's own default is kept", false, adapt(engine.Liveness, &notWritten))

	twoHandlers := model.Finding{Rule: string(engine.CodeMultipleHandlers), Severity: engine.SeverityError}
	adapt(engine.Liveness, &twoHandlers)
	testkit.Contains(t, twoHandlers.Hint, "$patch: replace")
}

func stepsFor(t *testing.T, c *model.Container, settings string) []*engine.Step {
	t.Helper()
	if settings == "" {
		return nil
	}
	p, errs := policy.FromFlags(strings.Fields(settings), nil)
	if errs != nil {
		t.Fatal(errs)
	}
	return policy.Steps(policy.NewSet([]*policy.Policy{p}, "").Entries(), &c.Container)
}

// write applies settings to a pod's first container, and returns the messages of what it has to say.
func write(t *testing.T, pod *model.Pod, settings string) (messages string) {
	t.Helper()
	c := pod.Containers[0]
	resolution := engine.Resolve(nil, &c.Container, stepsFor(t, c, settings)...)
	for _, d := range c.Write(&resolution) {
		messages += d.Message
	}
	return messages
}

func specOf(draft *document.Draft) string { return document.JSON(document.Get(draft.Root(), "spec")) }

func TestAChangeIsWrittenSoThatNothingElseChanges(t *testing.T) {
	for _, tt := range []struct{ resource, settings, spec, message string }{
		{postgres + "{}", "liveness.periodSeconds=2", `{"probes":{"liveness":{"periodSeconds":2}}}`, ""},
		{connect + "{}", "liveness.periodSeconds=2", `{"livenessProbe":{"initialDelaySeconds":60,"periodSeconds":2}}`, ""},
		{prometheus + "{}", "liveness.grpc.port=1", `{"containers":[{"name":"prometheus","livenessProbe":{"grpc":{"port":1}}}]}`, ""},
		{temporal + "{}", "liveness.grpc.port=1", `{"$patch":"replace","tcpSocket":null,"grpc":{"port":1}}`, "needs a null"},
	} {
		pod, draft := predict(t, tt.resource)
		message := write(t, pod, tt.settings)
		testkit.Contains(t, specOf(draft), tt.spec)
		testkit.Contains(t, message, tt.message)
		testkit.Equal(t, "silent", tt.message == "", message == "")
	}
}

func TestAChangeThatTheResourceCannotSayIsRefused(t *testing.T) {
	const addStartup = "startup.strategy=AddIfMissing startup.from=liveness"
	for _, tt := range []struct{ resource, settings, want string }{
		{postgres + "{}", "liveness.strategy=Remove", "has no setting that removes this probe"},
		{postgres + "{}", "liveness.grpc.port=1", "takes timings only"},
		{postgres + "{probes: {liveness: {periodSeconds: $P}}}", "liveness.periodSeconds=2", "is a placeholder"},
		{postgres + "{probes: $PROBES}", "liveness.periodSeconds=2", "spec.probes is a placeholder or"},
		{prometheus + "{containers: $MORE}", "liveness.periodSeconds=2", "spec.containers is a placeholder or"},
		{prometheus + "{containers: {name: proxy}}", "liveness.periodSeconds=2", "spec.containers is a placeholder or"},
		{connect + "{}", addStartup, "has no setting for this container's startup probe"},
		{tigera + "{}", "readiness.successThreshold=2", "successThreshold cannot be set to 2"},
		{temporal + "{services: {frontend: {overrides: {deployment: {jsonPatch: []}}}}}", "liveness.periodSeconds=2", "together with"},
	} {
		pod, draft := predict(t, tt.resource)
		before := specOf(draft)
		testkit.Contains(t, write(t, pod, tt.settings), tt.want)
		testkit.Equal(t, "the resource", before, specOf(draft))
	}
}

func TestARepairChangesTheResourceOnlyOnceApplied(t *testing.T) {
	pod, draft := predict(t, redis+"{livenessProbe: {periodSeconds: '5'}}")
	repairs := pod.Containers[0].Repairs(engine.Liveness, func(engine.Code) bool { return true })
	testkit.Equal(t, "before", `{"livenessProbe":{"periodSeconds":"5"}}`, specOf(draft))
	repairs[0].Apply()
	testkit.Equal(t, "after", `{"livenessProbe":{"periodSeconds":5}}`, specOf(draft))
}

func TestCommand(t *testing.T) {
	const (
		patchPostgres   = "kubectl patch clusters.v1.postgresql.cnpg.io/db --namespace=dev --type=merge -p "
		patchPrometheus = "kubectl patch prometheuses.v1.monitoring.coreos.com/p --type=json -p "
	)
	periodIsHidden := func(_ engine.Kind, f engine.Field) bool { return f == engine.FieldPeriod }
	for _, tt := range []struct{ name, resource, settings, want string }{
		{
			"a merge patch",
			postgres + "{}",
			"liveness.timeoutSeconds=2",
			patchPostgres + `'{"spec":{"probes":{"liveness":{"timeoutSeconds":2}}}}'`,
		},
		{"today's values", postgres + "{}", "", `"readiness":{"timeoutSeconds":5,"failureThreshold":3},"startup":{"timeoutSeconds":5}`},
		{"YAML's own quotes", postgres + "{probes: {liveness: {type: 'query'}}}", "", `{"liveness":{"type":"query",`},
		{"a hidden field", postgres + "{}", "liveness.periodSeconds=2", ""},
		{"a secret", prometheus + "{}", "liveness.httpGet.path=/?token=a", ""},
		{
			"an item that is there", withPrometheusProbe("{}"), "liveness.timeoutSeconds=2",
			patchPrometheus + `'[{"op":"test","path":"/spec/containers/0/name","value":"prometheus"},` +
				`{"op":"add","path":"/spec/containers/0/livenessProbe","value":{"timeoutSeconds":2}}]'`,
		},
		{
			"missing parents", tigera + "{}", "liveness.timeoutSeconds=2",
			`--type=merge -p '{"spec":{"calicoNodeDaemonSet":{"spec":{}}}}' && kubectl patch installations.v1.operator.tigera.io/default ` +
				`--type=json -p '[{"op":"test","path":"/spec/calicoNodeDaemonSet/spec/template","value":null},`,
		},
	} {
		pod, _ := predict(t, tt.resource)
		c := pod.Containers[0]
		got := operator.BindingOf(c.Site).Command(stepsFor(t, c, tt.settings), periodIsHidden)
		testkit.Contains(t, got, tt.want)
		testkit.Equal(t, tt.name+" gives no command", tt.want == "", got == "")
	}
}

func TestCoversTellsTheProfilesContainersFromTheUsersOwn(t *testing.T) {
	in := newInstance(t, prometheus+"{containers: [{name: own}, {name: prometheus}]}")
	for path, want := range map[string]bool{
		"spec.containers[name=prometheus]": true,
		"spec.containers[1].livenessProbe": true,
		"spec.containers[name=own]":        false,
		"spec.containers[0].livenessProbe": false,
	} {
		testkit.Equal(t, path, want, in.Predict(nil).Covers(path))
	}
}

func TestWhatARestartReplaces(t *testing.T) {
	instances := &model.Subject{Workload: model.Workload{Kind: "Cluster", Name: "db"}}
	for spec, keepsPrimary := range map[string]bool{"{}": false, "{primaryUpdateStrategy: supervised}": true} {
		in := newInstance(t, postgres+spec)
		restart := &in.Workload(instances).Restart
		testkit.Equal(t, spec+" keeps the primary", keepsPrimary, in.KeepsPrimary(restart))
		testkit.Equal(t, "its own pods", true, in.Reaches(restart, instances))
		testkit.Equal(t, "another workload", false, in.Reaches(restart, &model.Subject{}))
	}
	byPattern := &profile.Restart{Reaches: []string{"{name}*"}}
	testkit.Equal(t, "by a pattern", true, newInstance(t, postgres+"{}").Reaches(byPattern, instances))
}

const shopProfile = `apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: shop-operator
group: example.com
releases:
  - name: any
    apiVersions: [v1]
    resources:
      - kind: Shop
        plural: shops
        workloads:
          - kind: Deployment
            name: "{name}-web"
            labels: {shop: "{name}", part: "{name}-web"}
            restart: {method: Evict}
            containers:
              - name: web
                handlers: {liveness: {tcpSocket: {port: 80}}}
                paths: ["spec.{probe}"]
                settings: {}
`

// catalogWith returns the built-in profiles and the profile given.
func catalogWith(t *testing.T, text string) *profile.Catalog {
	t.Helper()
	catalog, errs := profile.NewCatalog(true, []*source.File{{Name: "p.yaml", Text: []byte(text)}})
	if errs != nil {
		t.Fatal(errs)
	}
	return catalog
}
