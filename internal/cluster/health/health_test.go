package health_test

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/cluster/health"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

func at(second int) time.Time { return time.Date(2030, 1, 1, 0, 0, second, 0, time.UTC) }

func stamp(second int) string { return `"` + at(second).Format(time.RFC3339) + `"` }

func running(since int) string { return `{"running": {"startedAt": ` + stamp(since) + `}}` }

// ended returns a run that began at 100 s.
func ended(to, code int, reason string) string {
	const state = `{"terminated": {"startedAt": %s, "finishedAt": %s, "exitCode": %d, "reason": %q}}`
	return fmt.Sprintf(state, stamp(100), stamp(to), code, reason)
}

// observe takes a container's status. Its liveness probe kills at 20 to 31 s. killedAt is the time of an event, or zero.
func observe(t *testing.T, status string, killedAt int) health.Pod {
	t.Helper()
	pod := testkit.Decode[corev1.Pod](t, `{
		"metadata": {"uid": "u", "creationTimestamp": `+stamp(0)+`},
		"spec": {"containers": [{
			"name": "app",
			"livenessProbe": {"tcpSocket": {"port": 1}},
			"readinessProbe": {"tcpSocket": {"port": 1}, "periodSeconds": 2}}]},
		"status": {"containerStatuses": [{"name": "app", `+status+`}]}}`)
	kills := health.Kills{}
	for message, second := range map[string]int{
		"Container app failed liveness probe, will be restarted": killedAt,
		"Stopping container app":                                 5000,
	} {
		if second > 0 {
			kills.Note(new(testkit.Decode[corev1.Event](t, fmt.Sprintf(`{"reason": "Killing", "message": %q, "lastTimestamp": %s,
				"involvedObject": {"uid": "u", "fieldPath": "spec.containers{app}"}}`, message, stamp(second)))))
		}
	}
	return health.Of(&pod, admission.Read(&pod).Containers, kills)
}

func TestWhetherAProbeIsKillingAContainer(t *testing.T) {
	down := func(last string) string { return `"restartCount": 3, "state": {"waiting": {}}, "lastState": ` + last }
	up := func(since int, last string) string {
		return `"restartCount": 3, "started": true, "state": ` + running(since) + `, "lastState": ` + last
	}
	for name, tt := range map[string]struct {
		status        string
		killedAt, now int
		want          string
	}{
		"an event, whatever the exit code":        {down(ended(900, 1, "Error")), 899, 910, "confirmed"},
		"an event, while it is still stopping":    {`"started": true, "state": ` + running(100), 130, 140, "confirmed"},
		"it has only just started again":          {up(140, ended(130, 0, "Completed")), 130, 150, "confirmed"},
		"it has run quietly since":                {up(140, ended(130, 0, "Completed")), 130, 200, ""},
		"no event, but the time and the signal":   {down(ended(130, 143, "Error")), 0, 140, "possible"},
		"an old event, and the time":              {down(ended(130, 2, "Error")), 50, 140, "confirmed"},
		"an old event, and a signal long after":   {down(ended(900, 137, "Error")), 50, 910, "confirmed"},
		"no event, and a signal long after":       {down(ended(900, 137, "Error")), 0, 910, ""},
		"an old event, and a crash long after":    {down(ended(900, 1, "Error")), 50, 910, ""},
		"a crash at that time":                    {down(ended(130, 1, "Error")), 0, 140, ""},
		"a SIGKILL within the grace period":       {down(ended(125, 137, "Error")), 50, 140, ""},
		"an exit before any probe could kill":     {down(ended(108, 0, "Completed")), 50, 140, ""},
		"out of memory, with probe kills earlier": {down(ended(130, 137, "OOMKilled")), 50, 140, ""},
	} {
		pod := observe(t, tt.status, tt.killedAt)
		got := ""
		if victim := pod.BeingKilled(at(tt.now)); victim != nil {
			got = map[bool]string{true: "confirmed", false: "possible"}[victim.Kill.IsConfirmed()]
		}
		testkit.Equal(t, name, tt.want, got)
	}
}

func TestAProbesOwnGracePeriodDatesItsKill(t *testing.T) {
	container := testkit.Decode[corev1.Container](t, `{"livenessProbe": {"tcpSocket": {"port": 1}, "terminationGracePeriodSeconds": 2}}`)
	probes := health.Probes(engine.Resolve(nil, engine.NewContainer(&container, engine.RoleApp)).Before)
	killers := probes.Killers(time.Hour)
	got := killers.KillOf(&model.Run{Started: at(0), Finished: at(27), ExitCode: health.BySIGKILL}, health.Kill{})
	testkit.Equal(t, "the kill", health.Kill{Probe: engine.Liveness, At: at(25), Evidence: health.FromTimingAlone}, got)
}

func TestAnUnreadyPodIsOverdueOnlyAfterItsTimeToStart(t *testing.T) {
	for status, want := range map[string]int{
		`"started": true, "state": ` + running(10):                    32,
		`"state": {"waiting": {}}`:                                    120,
		`"restartCount": 1, "started": true, "state": ` + running(60): 0,
	} {
		pod := observe(t, status, 0)
		testkit.Equal(t, status, at(want).Unix(), pod.OverdueAt().Unix())
	}
}

func TestOnlyAContainerThatRunsCanBeRecovering(t *testing.T) {
	for status, want := range map[string]bool{`"state": ` + running(10): true, `"state": {"waiting": {}}`: false} {
		pod := observe(t, status, 0)
		testkit.Equal(t, status, want, pod.IsWorking())
	}
}
