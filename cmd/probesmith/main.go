// Command probesmith overrides, explains, checks and tests container health probes.
package main

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"

	"github.com/probesmith/probesmith/internal/cli"
)

// Parsing makes much short-lived garbage beside a small live heap, so the
// collector would run all the time. Memory that is never touched costs no
// pages, and spaces the collections out without growing with the input.
const ballastBytes = 16 << 20

// gcPercent trades a quarter more memory for fewer collections on large input.
// diagnose mostly waits for a cluster, so it makes the opposite trade.
func gcPercent(args []string) int {
	if len(args) > 0 && args[0] == "diagnose" {
		return 50
	}
	return 150
}

// The collector lets the heap grow by a share of all that is live, which includes the input's text.
// From largeInput bytes on the share falls, so that the garbage does not grow with the text.
const (
	largeInput     = 24 << 20
	leastGCPercent = 20
)

func main() {
	streams := cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Program: filepath.Base(os.Args[0])}
	if os.Getenv("GOGC") == "" {
		percent := gcPercent(os.Args[1:])
		debug.SetGCPercent(percent)
		streams.Loaded = func(bytes int) {
			if bytes > largeInput {
				debug.SetGCPercent(max(leastGCPercent, int(int64(percent)*largeInput/int64(bytes))))
			}
		}
	}
	ballast := make([]byte, ballastBytes)
	code := cli.Main(context.Background(), os.Args[1:], streams)
	runtime.KeepAlive(ballast)
	os.Exit(code)
}
