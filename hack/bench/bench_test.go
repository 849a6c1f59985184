//go:build linux

package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/probesmith/probesmith/internal/cli"
	"github.com/probesmith/probesmith/internal/testkit"
)

// A shape that probesmith passed over would be timed as very fast.
func TestProbesmithReadsAllOfEachShape(t *testing.T) {
	t.Chdir(testkit.Root())
	const things = 20
	for _, s := range shapes {
		folder := t.TempDir() + "/input"
		args := append([]string{"explain", "-o", "json", folder}, s.write(folder, things)...)
		var out, errs strings.Builder
		code := cli.Main(t.Context(), args, cli.Streams{Out: &out, Err: &errs})
		testkit.Equal(t, s.name+": "+errs.String(), 0, code)
		containers := map[string]bool{}
		for _, row := range testkit.Decode[testkit.Explanation](t, out.String()).Probes {
			containers[row.Workload.Name+" "+row.Container] = true
		}
		testkit.Equal(t, s.name+": has a container for each thing", true, len(containers) >= things)
	}
}

func TestEveryTimedCommandTakesItsShape(t *testing.T) {
	t.Chdir(testkit.Root())
	for _, s := range shapes {
		folder := t.TempDir() + "/input"
		flags := s.write(folder, 20)
		for _, command := range s.commands(flags != nil) {
			var errs strings.Builder
			args := slices.Concat(strings.Fields(command), flags, []string{folder})
			code := cli.Main(t.Context(), args, cli.Streams{Out: io.Discard, Err: &errs})
			if code > 1 || (code == 1 && args[0] == "patch") {
				t.Errorf("%s, %s: exit code %d\n%s", s.name, command, code, &errs)
			}
		}
	}
}

func TestAShapeGetsOnlyTheCommandsThatCanTakeIt(t *testing.T) {
	commands := func(s shape, hasPolicies bool) string { return strings.Join(s.commands(hasPolicies), "; ") }
	testkit.Equal(t, "a plain shape", everyOutput, shape{}.commands(false))
	testkit.Equal(t, "--emit", false, strings.Contains(commands(shape{cannotEmit: true}, false), "kustomize"))
	testkit.Equal(t, "lint with policies", false, strings.Contains(commands(shape{}, true), "lint"))
}

func TestMeasureRunsTheCommandsInTurn(t *testing.T) {
	log := t.TempDir() + "/log"
	note := func(word string) []string { return []string{"sh", "-c", `printf "$0" >>"$1"`, word, log} }
	costs := measure(3, note("a"), note("b"))
	testkit.Equal(t, "the order", "ababab", testkit.Read(t, log))
	testkit.Equal(t, "costs", 2, len(costs))
}

func TestACostIsPrintedInAUnitThatFits(t *testing.T) {
	quick := cost{cpu: 500 * time.Millisecond, wall: 1500 * time.Microsecond, peakMiB: 12}
	slow := cost{cpu: 2 * time.Second, wall: 2500 * time.Millisecond}
	got := fmt.Sprint(quick, "; ", quick.wallTime(), "; ", slow.wallTime(), "; ", slow.times(quick))
	testkit.Equal(t, "cells", "0.500 s, 12 MiB; 1.5 ms; 2.50 s; 4.00x", got)
}

func TestCopiesOfAStreamAreSeparateDocuments(t *testing.T) {
	folder := t.TempDir()
	repeat(folder+"/twice", write(folder+"/once", "a: 1\n"), 2)
	testkit.Equal(t, "the stream", "a: 1\n---\na: 1\n---\n", testkit.Read(t, folder+"/twice"))
}

func TestAListHasEachDocumentOfItsStream(t *testing.T) {
	folder := t.TempDir()
	stream := write(folder+"/stream", "a: 1\n---\nb: [2]\n---\n")
	testkit.Equal(t, "YAML", listYAML+"- a: 1\n- b:\n  - 2\n", testkit.Read(t, yamlList.write(folder+"/yaml", stream)))
	testkit.Contains(t, testkit.Read(t, jsonList.write(folder+"/json", stream)), `"items":[{"a":1},`+"\n"+`{"b":[2]}]}`)
}
