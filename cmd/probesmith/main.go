// Command probesmith overrides, explains, checks and tests container health probes.
package main

import (
	"context"
	"os"
	"path/filepath"

	"github.com/probesmith/probesmith/internal/cli"
	_ "github.com/probesmith/probesmith/internal/support/heap" // paces the garbage collector
)

func main() {
	streams := cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Program: filepath.Base(os.Args[0])}
	os.Exit(cli.Main(context.Background(), os.Args[1:], streams))
}
