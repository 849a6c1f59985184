// Command profile OUTPUT INPUT... runs the commands that read files on each input, and
// writes their CPU profile. The compiler reads it as cmd/probesmith/default.pgo.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"runtime/pprof"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/cli"
)

func main() {
	if err := writeProfile(os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func writeProfile(path string, inputs []string) error {
	out, err := os.Create(path)
	if err != nil {
		return err
	}
	if err := pprof.StartCPUProfile(out); err != nil {
		return errors.Join(err, out.Close())
	}
	err = runCommands(inputs)
	pprof.StopCPUProfile()
	return errors.Join(err, out.Close())
}

func runCommands(inputs []string) error {
	const rounds = 3
	silent := cli.Streams{Out: io.Discard, Err: io.Discard}
	for _, input := range slices.Repeat(inputs, rounds) {
		for _, command := range []string{"lint", "explain", "patch --set=liveness.timeoutSeconds=5"} {
			code := cli.Main(context.Background(), append(strings.Fields(command), input), silent)
			if code > 1 {
				return fmt.Errorf("%s cannot read %s", command, input)
			}
		}
	}
	return nil
}
