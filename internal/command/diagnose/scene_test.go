package diagnose_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/probesmith/probesmith/internal/command/diagnose"
	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
)

// These helpers write dumps. Every time is in seconds from the start of the pod.

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func moment(second int) time.Time { return epoch.Add(time.Duration(second) * time.Second) }

func at(second int) string { return moment(second).Format(time.RFC3339) }

const (
	// liveness allows 20 s to start, and kills within 31 s.
	liveness  = "livenessProbe: {httpGet: {path: /live, port: 8080}}, "
	readiness = "readinessProbe: {httpGet: {path: /ready, port: 8080}}, "

	refused  = `Get "http://10.0.0.1:8080/live": dial tcp 10.0.0.1:8080: connect: connection refused`
	timedOut = `Get "http://10.0.0.1:8080/live": context deadline exceeded (Client.Timeout exceeded while awaiting headers)`
	notFound = "HTTP probe failed with statuscode: 404"
)

// pod is one of the Deployment "web", with the container "app". Only status must be set.
type pod struct {
	name, node, revision, metadata, probes, status string
	// readySince is when the pod turned ready, and unreadySince when it turned unready.
	readySince, unreadySince, created int
}

func (p pod) String() string {
	condition := fmt.Sprintf(`status: "False", lastTransitionTime: %s`, at(p.unreadySince))
	if p.readySince > 0 {
		condition = fmt.Sprintf(`status: "True", lastTransitionTime: %s`, at(p.readySince))
	}
	revision := cmp.Or(p.revision, "abc")
	return fmt.Sprintf(`---
apiVersion: v1
kind: Pod
metadata: {name: %[1]s, namespace: shop, uid: %[1]s-uid, creationTimestamp: %s, labels: {pod-template-hash: %s},
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-%[3]s, controller: true}], %s}
spec: {nodeName: %s, containers: [{name: app, image: app, %s}]}
status:
  phase: Running
  startTime: %s
  conditions: [{type: ContainersReady, %s}]
  containerStatuses: [{name: app, %s}]
`, cmp.Or(p.name, "web-1"), at(p.created), revision, p.metadata, cmp.Or(p.node, "a"),
		cmp.Or(p.probes, liveness), at(0), condition, p.status)
}

// looping is the status of a container that waits after a run.
func looping(from, to, exitCode int) string {
	return fmt.Sprintf("restartCount: 3, state: {waiting: {reason: CrashLoopBackOff}}, "+
		"lastState: {terminated: {startedAt: %s, finishedAt: %s, exitCode: %d, reason: Error}}", at(from), at(to), exitCode)
}

func running(since int, isReady bool) string {
	return fmt.Sprintf("restartCount: 0, started: true, ready: %v, state: {running: {startedAt: %s}}", isReady, at(since))
}

// event is about the pod "web-1".
func event(reason, message string, count, first, last int) string {
	kind := "Normal"
	if reason == "Unhealthy" {
		kind = "Warning"
	}
	return fmt.Sprintf(`---
apiVersion: v1
kind: Event
metadata: {name: %s.%d.%d}
involvedObject: {kind: Pod, namespace: shop, name: web-1, uid: web-1-uid, fieldPath: "spec.containers{app}"}
type: %s
reason: %[1]s
message: %[5]q
count: %d
firstTimestamp: %s
lastTimestamp: %s
`, reason, first, last, kind, message, count, at(first), at(last))
}

func failed(probe, output string, first, last int) string {
	return event("Unhealthy", probe+" probe failed: "+output, (last-first)/10+1, first, last)
}

func killed(second int) string {
	return event("Killing", "Container app failed liveness probe, will be restarted", 1, second, second)
}

// killedAtStart is a pod whose last run was killed after 25 s, with its events.
func killedAtStart(p pod, output string) string {
	p.status = looping(100, 125, 0)
	return p.String() + failed("Liveness", output, 105, 125) + killed(125)
}

func load(t *testing.T, dump ...string) *pipeline.Input {
	t.Helper()
	profiles, _ := profile.NewCatalog(true, nil)
	formats := []format.Format{documents.Format{Profiles: profiles}}
	return pipeline.New(formats, pipelinetest.File("dump.yaml", strings.Join(dump, "")))
}

func observe(t *testing.T, dump ...string) *diagnose.Observations {
	t.Helper()
	observed, err := diagnose.Observe(load(t, dump...), func() []model.PodEvent { return nil })
	if err != nil || observed.Coverage.Unreadable != nil {
		t.Fatal(err, observed.Coverage.Unreadable)
	}
	return observed
}

// diagnoseAt looks an hour back from a second.
func diagnoseAt(t *testing.T, now int, dump ...string) *diagnose.Result {
	t.Helper()
	return diagnose.Diagnose(observe(t, dump...), moment(now), time.Hour)
}

// summary has each row's cause and probe, then all that it says, and then the codes of what was not read.
func summary(result *diagnose.Result) (causes, text string) {
	for _, d := range result.List {
		causes += strings.TrimSpace(string(d.Cause) + " " + d.Probe)
		text += strings.Join(d.Evidence, "\n") + "\n" + d.Advice + "\n"
	}
	for _, unread := range result.Unread {
		text += "unread " + unread.Cause.Code + "\n"
	}
	return causes, text + result.Summary()
}
