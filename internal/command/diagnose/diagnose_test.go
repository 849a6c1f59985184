package diagnose_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

const (
	slowStart = "killed-while-starting liveness"
	execProbe = "livenessProbe: {exec: {command: [check]}}, "
)

// wellPeer has run since second 1, and was ready at 19.
func wellPeer(p pod) string {
	p.status = running(1, true)
	p.readySince = 19
	return p.String()
}

// finishedInit is a pod that is well, whose init container has been restarted once.
func finishedInit(lastState string) string {
	status := fmt.Sprintf("  initContainerStatuses: [{name: wait, ready: true, restartCount: 1, lastState: %s,\n"+
		"    state: {terminated: {startedAt: %s, finishedAt: %s}}}]\n", lastState, at(3), at(4))
	return strings.Replace(wellPeer(pod{}), "spec: {", "spec: {initContainers: [{name: wait, image: app}], ", 1) + status
}

var scenes = map[string]struct {
	dump, cause string
	says        []string
}{
	"a replica that did start tells how long that takes": {
		killedAtStart(pod{probes: liveness + readiness}, refused) + wellPeer(pod{name: "web-2", probes: liveness + readiness}),
		slowStart, []string{"did start in 1 run, and took up to 18 s", "Give it 75 s to start"},
	},
	"with no such replica it fits two causes": {
		killedAtStart(pod{}, refused), slowStart, []string{"or a port that never opens", "300 s to start. That is a guess"},
	},
	"trouble on one node": {
		killedAtStart(pod{}, refused) + wellPeer(pod{name: "web-2", node: "b"}),
		slowStart, []string{"only on node a", "kubectl describe node a"},
	},
	"a 404 is no wrong check where a replica passes it": {killedAtStart(pod{}, notFound) + wellPeer(pod{name: "web-2"}), slowStart, nil},
	"a replica of another revision shows nothing": {
		killedAtStart(pod{}, notFound) + wellPeer(pod{name: "web-2", revision: "old"}),
		"wrong-check liveness", []string{"Only revision abc is in trouble"},
	},
	"replicas with different causes": {
		killedAtStart(pod{}, refused) + pod{name: "web-2", status: looping(100, 101, 1)}.String(),
		slowStart, []string{"In 1 other pod the cause is crashed"},
	},
	"timeouts from the start fit two causes": {
		killedAtStart(pod{}, timedOut), slowStart, []string{"always take longer than the timeout", "a timeout of 5 s"},
	},
	"a 500 from the start": {killedAtStart(pod{}, "HTTP probe failed with statuscode: 500"), "unhealthy liveness", []string{"warms up"}},
	"a mesh's proxy answers 500 for a closed port": {
		killedAtStart(pod{probes: "livenessProbe: {httpGet: {path: /app-health/app/livez, port: 15020}}"},
			"HTTP probe failed with statuscode: 500"),
		slowStart, nil,
	},
	"a path does not pass for the cause": {
		killedAtStart(pod{}, `Get "http://10.0.0.1:8080/malformed HTTP": dial tcp: connection refused`), slowStart, nil,
	},
	"nor does what a command prints": {killedAtStart(pod{probes: execProbe}, notFound), slowStart, nil},
	"a shell that lacks a program":   {killedAtStart(pod{probes: execProbe}, "/bin/sh: 1: curl: not found"), "wrong-check liveness", nil},
	"a 404 after it had passed": {
		pod{status: looping(10, 125, 0)}.String() + failed("Liveness", notFound, 105, 125) + killed(125), "unhealthy liveness", nil,
	},
	"it is being killed, and has yet to restart": {
		pod{status: running(100, true), readySince: 100}.String() + failed("Liveness", refused, 105, 125) + killed(125), slowStart, nil,
	},
	"a kill that counts the failures of runs which something else ended": {
		pod{status: looping(100, 105, 0)}.String() + failed("Liveness", refused, 45, 105) + killed(105),
		"unknown", []string{"after 5 s, though the probe allows 20 s", "failures from earlier runs", "run diagnose again"},
	},
	"such a kill, while it is under way": {
		pod{status: running(100, true), readySince: 100}.String() + failed("Liveness", refused, 45, 105) + killed(105),
		"unknown", []string{"failures from earlier runs"},
	},
	"the soonest kill that one run can earn, by a clock of whole seconds": {
		pod{status: looping(100, 119, 0)}.String() + failed("Liveness", refused, 100, 119) + killed(119), slowStart, nil,
	},
	"a crash after an earlier kill": {
		pod{status: looping(100, 125, 1)}.String() + killed(30) + event("Started", "Started", 2, 1, 100), "crashed", nil,
	},
	"an exit with code 0 among failures": {
		pod{status: looping(100, 125, 0)}.String() + failed("Liveness", refused, 105, 125) + event("Started", "Started", 4, 1, 100),
		"crashed", []string{"ended by itself"},
	},
	"a SIGKILL before the grace period is over is no probe's": {
		pod{status: looping(100, 125, 137)}.String() + killed(30) + event("Pulled", "Pulled", 30, 1, 40), "unknown", nil,
	},
	"a loop so old that only its back-off has events": {
		pod{status: looping(100, 125, 143)}.String() + event("Pulled", "Pulled", 90, 1, 100),
		"unknown", []string{"fits a kill by its liveness probe", "replacing this pod"},
	},
	"an init container that failed, and then did its work": {
		finishedInit(fmt.Sprintf("{terminated: {startedAt: %s, finishedAt: %s, exitCode: 3}}", at(1), at(2))),
		"crashed", []string{"code 3"},
	},
	"an init container that has only run again": {finishedInit("{}"), "", nil},
	"pods alone":           {pod{status: looping(100, 125, 0)}.String(), "unknown", []string{"no events were read", "unread no-events"}},
	"too short for a kill": {pod{status: looping(100, 105, 0)}.String(), "crashed", []string{"in less than 20 s"}},
	"the events are an earlier pod's": {
		strings.ReplaceAll(killedAtStart(pod{}, refused), "name: web-1, uid: web-1-uid", "name: web-1, uid: earlier"),
		"unknown", []string{"events expire"},
	},
	"events of the newer API": {
		strings.NewReplacer("v1\nkind: Event", "events.k8s.io/v1\nkind: Event", "involvedObject:", "regarding:", "\nmessage:", "\nnote:",
			"\ncount:", "\ndeprecatedCount:", "firstTimestamp", "deprecatedFirstTimestamp", "lastTimestamp", "deprecatedLastTimestamp",
		).Replace(killedAtStart(pod{}, notFound)),
		"wrong-check liveness", []string{"at least 3 times"},
	},
	"an event that is listed twice": {
		killedAtStart(pod{}, refused) + failed("Liveness", refused, 105, 125), slowStart, []string{"at least 3 times"},
	},
	"a reboot": {
		strings.Replace(pod{status: looping(100, 125, 255)}.String(), "reason: Error", "reason: Unknown", 1), "unknown", []string{"reboot"},
	},
	"a run that the kubelet has removed": {
		pod{status: "restartCount: 2, state: {running: {startedAt: " + at(126) + "}}"}.String() + killed(125),
		"unknown", []string{"removed the dead container", "Its liveness probe killed it"},
	},
	"unready, with no event": {pod{probes: readiness, status: running(1, false)}.String(), "unknown", []string{"try --live"}},
	"unready within its time": {
		pod{probes: readiness, status: running(190, false)}.String(), "", []string{"1 unready but still within their time"},
	},
	"a slow starter whose answers timed out until it was ready": {
		pod{probes: readiness, status: running(1, true), readySince: 100}.String() + failed("Readiness", timedOut, 2, 92), "", nil,
	},
	"an outage that is over": {
		pod{probes: readiness, status: running(1, true), readySince: 150}.String() + failed("Readiness", timedOut, 120, 140),
		"slow-answers readiness", []string{"came back 50 s ago"},
	},
	"a container that is never created": {
		pod{status: "restartCount: 0, state: {waiting: {reason: ContainerCreating}}"}.String() + event("FailedMount", "no volume", 1, 9, 9),
		"not-started", []string{"no volume"},
	},
	"a node whose clock is behind": {
		pod{probes: readiness, status: running(1, false), created: 190}.String(), "", []string{"1 unready but still"},
	},
	"a node whose clock is ahead": {pod{status: looping(9000, 9005, 1)}.String(), "crashed", []string{"clock is off", "ended 0 s ago"}},
	"a pod that is being deleted": {
		killedAtStart(pod{metadata: "deletionTimestamp: " + at(130)}, refused), "", []string{"unread pod-deleted", "0 pods"},
	},
	"a job that has finished": {
		strings.Replace(killedAtStart(pod{}, refused), "phase: Running", "phase: Succeeded", 1), "", []string{"unread pod-ended"},
	},
	"an owner with no name": {strings.Replace(killedAtStart(pod{}, refused), "name: web-abc, ", "", 1), "", []string{"unread no-name"}},
	"two dumps in one file, with no line between them": {
		pod{status: looping(100, 105, 1)}.String() + strings.TrimPrefix(wellPeer(pod{name: "web-2"}), "---\n"),
		"", []string{"unread repeated-key"},
	},
	"a status that is damaged": {pod{status: "restartCount: many"}.String(), "", []string{"unread no-status"}},
	"a lost node": {
		strings.Replace(wellPeer(pod{}), "conditions: [", `conditions: [{type: Ready, status: "False"}, `, 1),
		"", []string{"pod-held-back"},
	},
	"a pod that Helm's StatefulSet has made": {
		strings.NewReplacer("ReplicaSet, name: web-abc", "StatefulSet, name: db",
			"labels: {", "labels: {app.kubernetes.io/managed-by: Helm, ",
			"creationTimestamp", "annotations: {meta.helm.sh/release-name: db}, creationTimestamp").Replace(killedAtStart(pod{}, refused)),
		slowStart, []string{"the chart's values", "--all skips", "probesmith rollout statefulset/db -n shop"},
	},
}

func TestScenes(t *testing.T) {
	for name, scene := range scenes {
		t.Run(name, func(t *testing.T) {
			cause, text := summary(diagnoseAt(t, 200, scene.dump))
			testkit.Equal(t, "cause\n"+text, scene.cause, cause)
			testkit.Contains(t, text, scene.says...)
		})
	}
}

func TestTheWorstComesFirst(t *testing.T) {
	named := func(workload, dump string) string { return strings.ReplaceAll(dump, "web-", workload+"-") }
	result := diagnoseAt(t, 200,
		named("a", killedAtStart(pod{}, refused)+wellPeer(pod{name: "web-2"})),
		named("b", killedAtStart(pod{}, refused)),
		named("c", killedAtStart(pod{}, refused)+pod{name: "web-2", status: looping(100, 125, 0)}.String()),
	)
	var order []string
	for _, d := range result.List {
		order = append(order, d.Workload.Name)
	}
	testkit.Equal(t, "order", []string{"c", "b", "a"}, order)
	testkit.Equal(t, "pods and restarts", [2]int64{2, 6}, [2]int64{int64(result.List[0].Pods), result.List[0].Restarts})
}
