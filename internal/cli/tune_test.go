package cli_test

import (
	"context"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/probesmith/probesmith/internal/testkit"
)

// slowStarter is a script that is healthy while the file $0 is there. It writes the ID of a child of its own to $0.pid.
const slowStarter = `
trap 'rm -f "$0"; exit' TERM
sleep 999 &
echo $! > "$0.pid"
sleep 0.4
touch "$0"
wait`

// tuning runs tune on a pod whose generous liveness probe passes while a file is there.
type tuning struct {
	t         *testing.T
	file, pod string
}

func newTuning(t *testing.T) tuning {
	file := t.TempDir() + "/healthy"
	const timings = "initialDelaySeconds: 100, timeoutSeconds: 50, failureThreshold: 1"
	return tuning{t: t, file: file, pod: podWith("livenessProbe: {exec: {command: [test, -f, " + file + "]}, " + timings + "}")}
}

// run tunes a script, which gets the file as $0.
func (tu tuning) run(ctx context.Context, script string, flags ...string) testkit.Outcome {
	args := slices.Concat([]string{"tune", "--exec", "--runs=2", "--samples=2"}, flags, []string{"--", "sh", "-c", script, tu.file})
	return runMain(ctx, tu.pod, args...)
}

// tunedProbes returns the probes that the pod has under the policy for slowStarter.
func (tu tuning) tunedProbes(flags ...string) (startup, liveness testkit.Explained) {
	t := tu.t
	out := tu.run(t.Context(), slowStarter, flags...)
	testkit.Contains(t, out.Stdout+out.Stderr, "the slowest of 2 starts took", "margin 3x", "CPU limit", "liveness  run 2  #")
	policy := testkit.Write(t, t.TempDir()+"/policy.yaml", out.Stdout)
	rows := testkit.Decode[testkit.Explanation](t, run(t, tu.pod, "explain", "-p", policy, "-o", "json").Stdout).Probes
	return rows[0], rows[1]
}

// awaitEndOfChild waits for the process whose ID the script has written.
func (tu tuning) awaitEndOfChild() {
	pid := strings.TrimSpace(testkit.Read(tu.t, tu.file+".pid"))
	testkit.Eventually(tu.t, "the end of the child", func() (string, bool) {
		isAlive := testkit.Try(tu.t, "", "sh", "-c", `kill -0 "$0" && ! grep -qs zombie "/proc/$0/status"`, pid).Code == 0
		return pid, !isAlive
	})
}

// checkFailure wants an exit code and a reason, and no result.
func checkFailure(t *testing.T, out testkit.Outcome, code int, reason string) {
	t.Helper()
	testkit.Equal(t, reason, testkit.Outcome{Stderr: out.Stderr, Code: code}, out)
	testkit.Contains(t, out.Stderr, reason)
}

func TestTuneKeepsWhatIsGenerousAndEndsTheProgramsChildren(t *testing.T) {
	t.Parallel()
	tu := newTuning(t)
	startup, liveness := tu.tunedProbes()
	testkit.Equal(t, "the time to start", 100, startup.Timing.SafeStartSeconds)
	testkit.Equal(t, "the timeout", 50, liveness.Effective.TimeoutSeconds)
	testkit.Equal(t, "the failures, which were too few", 3, liveness.Effective.FailureThreshold)
	tu.awaitEndOfChild()
}

func TestTuneTightensWhenAsked(t *testing.T) {
	t.Parallel()
	startup, liveness := newTuning(t).tunedProbes("--tighten")
	if startup.Timing.SafeStartSeconds >= 100 || liveness.Effective.TimeoutSeconds >= 50 {
		t.Errorf("--tighten gives %+v and %+v", startup, liveness)
	}
}

func TestTuneSaysWhyItCannotMeasure(t *testing.T) {
	t.Parallel()
	tu := newTuning(t)
	const lastWords = "with code 7\n  hint: the program must stay in the foreground; its last output was: no config"
	checkFailure(t, tu.run(t.Context(), "echo no config; exit 7"), 1, lastWords)
	checkFailure(t, tu.run(t.Context(), "sleep 999", "--timeout=200ms"), 1, "never turned healthy")

	onPort := podWith("livenessProbe: {tcpSocket: {port: 80}}")
	checkFailure(t, run(t, onPort, "tune", serve(t, http.NotFound), "--", "true"), 1, "port 80 already answers")

	for args, reason := range map[string]string{
		"-- true":                      "none of the container's probes can be run",
		"--exec":                       "give the program to start after --",
		"--exec --runs=0 -- true":      "must be at least 1",
		"--exec --probe=live -- true":  "--probe takes liveness",
		"--exec -c other -- true":      "tune takes one container with a probe, and there are 0",
		"--exec --workload=db -- true": `no workload "db"`,
		"--exec absent.yaml -- true":   "absent.yaml",
		"--exec -- ./testdata/no-such": "cannot start the program",
	} {
		checkFailure(t, run(t, tu.pod, strings.Fields("tune "+args)...), 2, reason)
	}
}

func TestTuneWarnsIfPatchWouldRefuseItsPolicy(t *testing.T) {
	t.Parallel()
	tu := newTuning(t)
	tu.pod = strings.Replace(tu.pod, "{name: p}", "{name: p, annotations: {probesmith.dev/lock: all}}", 1)
	out := tu.run(t.Context(), slowStarter, "--runs=1")
	testkit.Equal(t, "the exit code", 1, out.Code)
	testkit.Contains(t, out.Stdout, "kind: ProbePolicy")
	testkit.Contains(t, out.Stderr, "The measurements are valid, but patch would refuse the policy")
}

func TestAnInterruptEndsEvenAProgramThatIgnoresSIGTERM(t *testing.T) {
	t.Parallel()
	tu := newTuning(t)
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		defer interrupt()
		for ctx.Err() == nil {
			pid, _ := os.ReadFile(tu.file + ".pid")
			if len(pid) > 0 {
				return
			}
			time.Sleep(10 * time.Millisecond)
		}
	}()
	checkFailure(t, tu.run(ctx, `trap '' TERM; sleep 999 & echo $! > "$0.pid"; wait`), 2, "interrupted")
	tu.awaitEndOfChild()
}
