//go:build linux

package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// cost is the median of some runs of a command.
type cost struct {
	cpu, wall time.Duration
	peakMiB   int64
}

func (c cost) String() string { return fmt.Sprintf("%.3f s, %d MiB", c.cpu.Seconds(), c.peakMiB) }

func (c cost) wallTime() string {
	if c.wall < time.Second {
		return fmt.Sprintf("%.1f ms", c.wall.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", c.wall.Seconds())
}

// times returns how many times the other's CPU time this is.
func (c cost) times(other cost) string {
	return fmt.Sprintf("%.2fx", c.cpu.Seconds()/other.cpu.Seconds())
}

// measure runs the commands in turn, again and again, so that a busy spell hits them alike.
func measure(runs int, commands ...[]string) []cost {
	samples := make([][]cost, len(commands))
	for range runs {
		for i, words := range commands {
			samples[i] = append(samples[i], runOnce(words))
		}
	}
	medians := make([]cost, len(commands))
	for i, s := range samples {
		slices.SortFunc(s, func(a, b cost) int { return cmp.Compare(a.cpu, b.cpu) })
		medians[i] = s[len(s)/2]
	}
	return medians
}

func runOnce(words []string) cost {
	command := exec.CommandContext(context.Background(), words[0], words[1:]...)
	var stderr strings.Builder
	command.Stderr = &stderr
	start := time.Now()
	err := command.Run()
	wall := time.Since(start)
	state := command.ProcessState
	// Exit code 1 means findings, but for patch, which would then have done less work.
	isChecker := words[0] == "kube-linter" || (words[0] == "probesmith" && words[1] != "patch")
	hasFindings := isChecker && state.ExitCode() == 1
	if err != nil && !hasFindings {
		log.Fatalf("%v: %v\n%s", words, err, &stderr)
	}
	return cost{
		cpu:     state.UserTime() + state.SystemTime(),
		wall:    wall,
		peakMiB: state.SysUsage().(*syscall.Rusage).Maxrss / 1024,
	}
}

func header(title string, columns ...string) {
	fmt.Printf("\n## %s\n\n", title)
	row(columns...)
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }
