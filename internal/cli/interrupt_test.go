//go:build unix

package cli_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

func TestAnInterruptWhileWritingChangesAllFilesOrNone(t *testing.T) {
	const files = 1000
	folder, before := t.TempDir(), podWith("livenessProbe: {grpc: {port: 1}}")
	for i := range files {
		testkit.Write(t, fmt.Sprintf("%s/%d.yaml", folder, i), before)
	}
	var said strings.Builder
	command := exec.CommandContext(t.Context(), "probesmith", "patch", "-w", "--set=liveness.timeoutSeconds=5", folder)
	command.Stderr = &said
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	running, ended := context.WithCancel(t.Context())
	go func() {
		_ = command.Wait()
		ended()
	}()
	// The signal goes once the first new file is there.
	for names := []string(nil); len(names) <= files && running.Err() == nil; {
		names, _ = filepath.Glob(folder + "/*")
	}
	_ = command.Process.Signal(os.Interrupt)
	<-running.Done()

	names, _ := filepath.Glob(folder + "/*")
	contents := map[string]int{}
	for _, name := range names {
		contents[testkit.Read(t, name)]++
	}
	want := podWith("livenessProbe: {grpc: {port: 1}, timeoutSeconds: 5}")
	if strings.Contains(said.String(), "no file was changed") {
		want = before
	}
	t.Log(&said)
	testkit.Equal(t, "the files", map[string]int{want: files}, contents)
}
