//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// operatorsSuite repeats the resources that the real operators were given, and times the profiles where no operator is met.
func operatorsSuite(in inputs) {
	recordings, err := filepath.Glob("internal/format/operator/testdata/recorded/*/*.yaml")
	check(err)
	var stream strings.Builder
	for i := range 1000 {
		text, err := os.ReadFile(recordings[i%len(recordings)])
		check(err)
		resource, _, _ := strings.Cut(string(text), "---\n")
		stream.WriteString(strings.Replace(resource, "name: demo", fmt.Sprint("name: demo", i), 1) + "---\n")
	}
	resources := write(in.made+"/resources.yaml", stream.String())

	header("Operators", "Input", "probesmith lint", "Peer", "Ratio")
	costs := measure(15, []string{"probesmith", "lint", resources}, []string{"bare-parse", resources})
	row("1,000 resources", costs[0].String(), "bare parse: "+costs[1].String(), costs[0].times(costs[1]))
	costs = measure(201, []string{"probesmith", "lint", in.stream(1)}, []string{"probesmith", "lint", "--no-profiles", in.stream(1)})
	row("1 Deployment, wall time", costs[0].wallTime(), "`--no-profiles`: "+costs[1].wallTime(), costs[0].times(costs[1]))
}
