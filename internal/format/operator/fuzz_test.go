package operator_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

var fuzzedSettings = []string{
	"liveness.timeoutSeconds=7",
	"readiness.periodSeconds=13 readiness.initialDelaySeconds=0",
	"startup.budgetSeconds=500",
	"readiness.tcpSocket.port=81",
	"liveness.httpGet.path=/x liveness.httpGet.port=81",
	"readiness.exec.command=[check]",
	"liveness.strategy=Remove",
	"startup.strategy=AddIfMissing startup.from=readiness",
}

// FuzzAnEditThatIsMadeIsPredictedBack changes one container of a resource, and reads the edited text afresh.
func FuzzAnEditThatIsMadeIsPredictedBack(f *testing.F) {
	recordings, _ := filepath.Glob("testdata/recorded/*/*.yaml")
	for i, path := range recordings {
		text, _, _ := strings.Cut(testkit.Read(f, path), "---\n")
		f.Add(text, uint8(i), uint8(0))
	}
	for i, text := range []string{
		resource(awx, "{web_liveness_period: 15, task_readiness_period: 5}"),
		resource(ceph, "{healthCheck: {livenessProbe: {mon: {probe: {timeoutSeconds: 9}}, mgr: {disabled: true}}}}"),
		resource(clickhouse, withTemplate),
		resource(envoy, "{provider: {kubernetes: {envoyDeployment: {patch: {type: StrategicMerge}}}}}"),
		resource(flink, "{podTemplate: {spec: {containers: [{name: flink-main-container}]}}}"),
		resource(keycloak, "{livenessProbe: {periodSeconds: 2}, unsupported: {podTemplate: {spec: {containers: [{}]}}}}"),
		resource(minio, "{pools: [{name: a}], liveness: &a {grpc: {port: 1}}, readiness: *a}"),
		resource(mongodb, "{statefulSet: {spec: {}}}"),
		resource(nvidia, "{driver: {startupProbe: {periodSeconds: 1}}}"),
		connect + "{livenessProbe: {timeoutSeconds: 10}}",
		tigera + "{}",
	} {
		f.Add(text, uint8(i), uint8(0))
	}
	f.Fuzz(func(t *testing.T, text string, setting, container uint8) {
		unit := readResource(text)
		if unit == nil {
			return
		}
		containers := containersOf(unit)
		chosen := containers[int(container)%len(containers)]
		settings := fuzzedSettings[int(setting)%len(fuzzedSettings)]
		change := engine.Resolve(nil, &chosen.Container, stepsFor(t, chosen, settings)...)
		for _, d := range append(change.Diagnostics, chosen.Write(&change)...) {
			if d.Severity == engine.SeverityError {
				return
			}
		}
		edits, err := unit.Edits()
		if err != nil {
			return
		}

		edited := string(edits[0].Text())
		again := readResource(edited)
		if again == nil || len(containersOf(again)) != len(containers) {
			t.Fatalf("%s changes which containers there are:\n%s", settings, edited)
		}
		for i, c := range containersOf(again) {
			want := engine.Resolve(nil, &containers[i].Container).Before
			if containers[i] == chosen {
				want = change.After
			}
			got := engine.Resolve(nil, &c.Container).Before
			testkit.Equal(t, settings+" on container "+chosen.Name+" gives\n"+edited+"\n"+c.Name, effective(want), effective(got))
		}
	})
}

// readResource returns the first document of a text if a container is predicted from it, and otherwise nil.
func readResource(text string) *format.Unit {
	file, err := source.New("resource.yaml", []byte(text))
	if err != nil {
		return nil
	}
	in := pipeline.New([]format.Format{documents.Format{Profiles: builtIn}}, file)
	units, _, _ := pipeline.Visit(in, "", func(unit *format.Unit) *format.Unit { return unit })
	if len(units) == 0 || units[0] == nil || containersOf(units[0]) == nil {
		return nil
	}
	return units[0]
}

// containersOf returns the containers that are predicted, and not those that the resource only lists.
func containersOf(unit *format.Unit) (containers []*model.Container) {
	for _, pod := range unit.Pods {
		if pod.Resource.Kind != "" {
			containers = append(containers, pod.Containers...)
		}
	}
	return containers
}

// effective spells out the probes of a container, with their defaults.
func effective(probes [3]*engine.Resolved) (lines []string) {
	for _, p := range probes {
		lines = append(lines, fmt.Sprint(describe(p), " ", pipelinetest.Written(&engine.Written{Actions: p.EffectiveActions()})))
	}
	return lines
}
