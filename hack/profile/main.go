// Command profile OUTPUT INPUT... runs the commands that read files on each input, and
// writes their CPU profile. The compiler reads it as cmd/probesmith/default.pgo.
package main

import (
	"context"
	"io"
	"log"
	"os"
	"runtime/pprof"
	"strings"

	"github.com/probesmith/probesmith/internal/cli"
)

func main() {
	out, err := os.Create(os.Args[1])
	if err == nil {
		err = pprof.StartCPUProfile(out)
	}
	if err != nil {
		log.Fatal(err)
	}
	for range 3 {
		for _, input := range os.Args[2:] {
			for _, command := range []string{"lint", "explain", "patch --set=liveness.timeoutSeconds=5"} {
				if cli.Main(context.Background(), append(strings.Fields(command), input), cli.Streams{Out: io.Discard, Err: io.Discard}) > 1 {
					log.Fatal(command, " cannot read ", input)
				}
			}
		}
	}
	pprof.StopCPUProfile()
	if err := out.Close(); err != nil {
		log.Fatal(err)
	}
}
