package testkit

import (
	"context"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// Outcome is how a program ended.
type Outcome struct {
	Stdout, Stderr string
	Code           int
}

// Try runs a program to its end, whatever its exit code. It also works in a test's clean-up.
func Try(t testing.TB, stdin, program string, args ...string) Outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	command := exec.CommandContext(context.WithoutCancel(t.Context()), program, args...)
	command.Stdin = strings.NewReader(stdin)
	command.Stdout = &stdout
	command.Stderr = &stderr
	err := command.Run()
	if command.ProcessState == nil {
		t.Fatal(err)
	}
	return Outcome{Stdout: stdout.String(), Stderr: stderr.String(), Code: command.ProcessState.ExitCode()}
}

// Run returns the output of a program that must succeed.
func Run(t testing.TB, stdin, program string, args ...string) string {
	t.Helper()
	outcome := Try(t, stdin, program, args...)
	if outcome.Code != 0 {
		t.Fatalf("%s %q: exit code %d\n%s%s", program, args, outcome.Code, outcome.Stdout, outcome.Stderr)
	}
	return outcome.Stdout
}

// Contains fails the test unless text holds each of the parts.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// Eventually waits until a check holds. If it never does, the test fails with what the check last saw.
func Eventually(t testing.TB, what string, check func() (saw string, holds bool)) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		saw, holds := check()
		if holds {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s:\n%s", what, saw)
		}
	}
}
