//go:build unix

package process_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/probesmith/probesmith/internal/support/process"
	"github.com/probesmith/probesmith/internal/testkit"
)

func startScript(t *testing.T, script string, environment ...string) *process.Process {
	t.Helper()
	p, err := process.Start([]string{"sh", "-c", script}, append(os.Environ(), environment...))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestTheCodeAndBothStreamsAreKept(t *testing.T) {
	p := startScript(t, `echo "$WORD"; echo err >&2; exit 3`, "WORD=out")
	<-p.Exited
	testkit.Equal(t, "code", 3, p.Code())
	testkit.Equal(t, "output", "out\nerr\n", p.Output())
}

func TestAMissingProgramIsAnError(t *testing.T) {
	_, err := process.Start([]string{filepath.Join(t.TempDir(), "absent")}, nil)
	testkit.Equal(t, "does not exist", true, os.IsNotExist(err))
}

func TestStopAsksBeforeItKills(t *testing.T) {
	for name, tt := range map[string]struct {
		trap  string
		grace time.Duration
		code  int
	}{
		"a program that ends when asked": {"exit 7", time.Minute, 7},
		"a program that does not":        {"", 10 * time.Millisecond, -1},
		"no grace":                       {"exit 7", 0, -1},
	} {
		p := startScript(t, "trap '"+tt.trap+"' TERM; echo ready; while :; do sleep 1; done")
		testkit.Eventually(t, "the trap", func() (string, bool) { return p.Output(), p.Output() != "" })
		p.Stop(tt.grace)
		testkit.Equal(t, name, tt.code, p.Code())
	}
}

func TestStopEndsAChildThatWasLeftBehind(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	p := startScript(t, `exec 3>"$PIPE"; (sleep 60; echo survived >&3) &`, "PIPE="+path)
	pipe, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	<-p.Exited
	p.Stop(0)
	written, err := io.ReadAll(pipe) // returns once the child no longer holds the pipe
	if err != nil {
		t.Fatal(err)
	}
	testkit.Equal(t, "what the child wrote", "", string(written))
}

func TestTailKeepsOnlyTheEnd(t *testing.T) {
	var tail process.Tail
	for _, text := range []string{"start", strings.Repeat("x", 1<<20), "end"} {
		if _, err := io.WriteString(&tail, text); err != nil {
			t.Fatal(err)
		}
	}
	testkit.Equal(t, "kept", strings.Repeat("x", 10<<10)+"end", tail.String())
}
