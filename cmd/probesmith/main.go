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

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent(os.Args[1:]))
	}
	ballast := make([]byte, ballastBytes)
	streams := cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Program: filepath.Base(os.Args[0])}
	code := cli.Main(context.Background(), os.Args[1:], streams)
	runtime.KeepAlive(ballast)
	os.Exit(code)
}
