package tune_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"github.com/probesmith/probesmith/internal/command/tune"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/prober"
	"github.com/probesmith/probesmith/internal/testkit"
)

// experiment returns one whose exec probe ends with each of some codes in turn, and from then on with the last.
// The first attempt is made before the program starts.
func experiment(t *testing.T, program []string, codes ...int) *tune.Experiment {
	attempts := 0
	at := &prober.Target{Exec: func(context.Context, []string, []string) (int, string, error) {
		code := codes[min(attempts, len(codes)-1)]
		attempts++
		return code, "", nil
	}}
	probes := containersIn(t, pod("livenessProbe: {exec: {command: [redis-cli, -a, hunter2]}}"), at)[0].Probes
	return &tune.Experiment{Command: program, Probes: probes, Samples: 2, MaxWait: time.Minute}
}

var idleProgram = []string{"sleep", "600"}

func TestFailuresAfterTheFirstSuccessAreAnOutage(t *testing.T) {
	for name, tt := range map[string]struct {
		codes     []int
		hasOutage bool
	}{
		"a slow start":     {codes: []int{1, 1, 1, 0}},
		"a fall after one": {codes: []int{1, 0, 1, 0}, hasOutage: true},
	} {
		measurements, err := experiment(t, idleProgram, tt.codes...).Run(t.Context(), true)
		if err != nil {
			t.Fatal(err)
		}
		testkit.Equal(t, name+": has started", true, measurements[0].Start > 0)
		testkit.Equal(t, name+": answers that passed", 2, measurements[0].Answers.Passed())
		testkit.Equal(t, name+": has an outage", tt.hasOutage, measurements[0].Outage > 0)
	}
}

func TestOnlyALaterRunWaitsForTheLastProgramToGo(t *testing.T) {
	_, err := experiment(t, idleProgram, 0, 1, 0).Run(t.Context(), true)
	testkit.Equal(t, "the first run", "the liveness probe already passes before the program is started", fmt.Sprint(err))

	_, err = experiment(t, idleProgram, 0, 1, 0).Run(t.Context(), false)
	testkit.Equal(t, "a later run", "<nil>", fmt.Sprint(err))
}

func TestAPortThatAlreadyAnswersStopsTheRun(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	at := prober.At("127.0.0.1", map[int]int{80: server.Listener.Addr().(*net.TCPAddr).Port}, false)
	e := tune.Experiment{Command: idleProgram, Probes: containersIn(t, pod("livenessProbe: {httpGet: {port: 80}}"), at)[0].Probes}

	_, err := e.Run(t.Context(), true)
	testkit.Equal(t, "the error", "port 80 already answers before the program is started", fmt.Sprint(err))
}

func TestAProgramThatExitsIsQuotedWithNoSecret(t *testing.T) {
	_, err := experiment(t, []string{"sh", "-c", "echo wrong password hunter2; exit 7"}, 1).Run(t.Context(), true)
	failure := model.FindingFromError(err)
	testkit.Contains(t, failure.Message, "the program exited", "with code 7")
	testkit.Equal(t, "the hint", "the program must stay in the foreground; its last output was: wrong password ***", failure.Hint)
}

func TestAProgramThatNeverTurnsHealthyIsGivenUp(t *testing.T) {
	e := experiment(t, idleProgram, 1)
	e.MaxWait = time.Millisecond
	_, err := e.Run(t.Context(), true)
	testkit.Contains(t, fmt.Sprint(err), "the program never turned healthy", "the liveness probe still gives failure")
}

func TestAProgramThatCannotStartHasItsOwnError(t *testing.T) {
	_, err := experiment(t, []string{filepath.Join(t.TempDir(), "absent")}, 1).Run(t.Context(), true)
	testkit.Equal(t, "is ErrCannotStart", true, errors.Is(err, tune.ErrCannotStart))
}
